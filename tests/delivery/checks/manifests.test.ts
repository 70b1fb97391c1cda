import { join } from "node:path";
import { expect, test } from "vitest";
import { manifestsIn } from "../../../engine/delivery/checks/manifests.ts";
import { repository } from "../../support/project.ts";

test("a tree that git once failed to list is listed again", async () => {
  const shop = repository({ files: { "package.json": '{"name":"listed-again"}' } });
  const tree = shop.git("rev-parse", "HEAD^{tree}");
  await expect(manifestsIn(join(shop.root, "away"), tree)).rejects.toThrow();
  expect((await manifestsIn(shop.root, tree)).has("package.json")).toBe(true);
});
