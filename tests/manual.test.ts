import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkLinks } from "../engine/delivery/checks/links.ts";
import { commandsOf, NOUNS } from "../engine/frontends/catalog.ts";
import { generatedPages } from "../scripts/manual.ts";
import { REPOSITORY } from "./support/project.ts";

test("the generated pages are current; `npm run docs` makes them so", async () => {
  for (const [path, text] of Object.entries(await generatedPages())) {
    expect(readFileSync(join(REPOSITORY, path), "utf8"), path).toBe(text);
  }
});

test("every noun that help lists has a command", async () => {
  for (const noun of NOUNS.keys()) expect((await commandsOf(noun)).length, noun).toBeGreaterThan(0);
});

test("the manual has no broken link", async () => {
  expect((await checkLinks(REPOSITORY)).problems).toEqual([]);
});
