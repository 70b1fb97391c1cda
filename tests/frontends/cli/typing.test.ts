import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { constitution, withBlock } from "../../../engine/agents/install/agents-md.ts";
import { ROLE_NAMES, ROLES, roleOf } from "../../../engine/team/roster/roles.ts";
import { tierInstances } from "../../../engine/team/roster/staffing.ts";
import { REPOSITORY } from "../../support/project.ts";

const read = (path) => readFileSync(join(REPOSITORY, path), "utf8");
const charter = (role) => read(`roles/${role}.md`);

describe("charters", () => {
  test("there is one for each role, and no other", () => {
    expect(readdirSync(join(REPOSITORY, "roles"))).toEqual(ROLE_NAMES.map((role) => `${role}.md`).sort());
  });

  test.each(ROLE_NAMES)("%s agrees with the engine's table", (role) => {
    const { parent = "the user", layer, tier } = ROLES[role];
    const text = charter(role);

    expect(text).toContain(`Reports to: ${parent}. Test layer: ${layer}.`);
    expect(text.match(/(?<=^## ).*/gm)).toEqual(["Delivers", "Decides", "Tests", "Hand-offs", "Red lines"]);
    for (const [, named] of text.matchAll(/--layer (\w+)/g)) expect(named).toBe(layer);
    expect(read("references/Roles.md")).toMatch(
      new RegExp(`^\\| ${role}(-N)? +\\| ${parent} +\\| ${layer} +\\| ${tier}`, "m"),
    );
  });
});

describe("what a team reads before any work", () => {
  test.each([
    ["slim", 36_000],
    ["full", 90_000],
  ])("a %s roster stays within %i bytes", (tier, most) => {
    const block = withBlock("", constitution(), "AGENTS.md");
    const all = tierInstances(tier).map((instance) => block + charter(roleOf(instance)));

    expect(Buffer.byteLength(all.join(""))).toBeLessThanOrEqual(most);
  });

  test("SKILL.md stays within 12,000 bytes, and meets the Agent Skills specification", () => {
    const text = read("SKILL.md");
    const { name, description, compatibility } = parse(/^---\n(.*?)\n---\n/s.exec(text)[1]);

    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(12_000);
    expect(name).toBe("teamwork");
    expect(description).toMatch(/^.{1,1024}$/);
    expect(compatibility).toMatch(/^.{1,500}$/);
  });
});
