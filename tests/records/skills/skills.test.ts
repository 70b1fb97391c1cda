import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { skillText } from "../../../engine/records/skills/skill-file.ts";
import { skillCandidates } from "../../../engine/team/skills/candidates.ts";
import { decideAdd } from "../../../engine/team/tasks/add.ts";
import { MemoryTeam } from "../../support/memory-team.ts";
import { team } from "../../support/project.ts";

const FILE = ".agents/skills/release-notes/SKILL.md";
const create = (name, ...more) => [
  "skill",
  "create",
  "--name",
  name,
  "--role",
  "developer",
  "--for",
  "Notes: for #1",
  ...more,
];

test("a skill is written on a branch of its own, shared, reviewed and landed", async () => {
  const shop = await team();
  const { task } = await shop.ok(...create("ReleaseNotes", "--steps", "1. Read the log", "--by", "developer-1"));
  expect(shop.git("show", `${task.branch}:${FILE}`)).toContain("1. Read the log");
  expect(existsSync(join(shop.root, FILE))).toBe(false);
  expect((await shop.refused(...create("release-notes"))).code).toBe("skill-exists");
  await shop.exits(2, ...create("../x"));

  expect((await shop.ok("skill", "share", "release-notes", "--by", "developer-1")).to).toEqual(["developer-2"]);
  expect((await shop.run("inbox", "developer-2")).stdout).toContain(FILE);
  await shop.selfcheck(task);
  await shop.pass(task);
  shop.write(".agents/skills/own/SKILL.md", "---\nname: own\ndescription: Mine\n---\n");
  shop.write(".agents/skills/script/SKILL.md", "---js\n{description: 'r' + 'an'}\n---\n");
  expect((await shop.ok("skill", "list")).skills).toMatchObject([
    { name: "release-notes", status: "landed", path: FILE },
    { name: "own", purpose: "Mine" },
    { name: "script", purpose: "" },
  ]);
  expect(shop.read(shop.tree("Skills.md"))).toContain("| release-notes | developer | Notes: for #1 | landed |");
  await shop.ok("task", "add", "developer", "Release it");
  expect((await shop.run("packet", "developer-2")).stdout).toContain(`- ${FILE}: Notes: for #1`);
});

test("a skill whose lane is full waits in the queue, and the same command finishes it", async () => {
  const shop = await team({ agents: "ceo,developer,reviewer" });
  shop.configure({ LaneWip: 1 });
  const held = await shop.begin();
  expect((await shop.refused(...create("notes"))).code).toBe("lane-full");
  await shop.ok("task", "release", held.id);
  expect((await shop.ok(...create("notes"))).task.id).toBe("T-0002");
});

test("any purpose and name read back from the front matter as they were", () => {
  const names = fc.constantFrom("notes", "no", "123", "1e3", "2030-01-01");
  const readsBack = fc.property(names, fc.string({ minLength: 1 }), (name, purpose) => {
    const [, front] = skillText({ name, role: "tester", purpose }).split(/^---$/m);
    for (const version of ["1.1", "1.2"])
      expect(parse(front, { version })).toMatchObject({ name, description: purpose });
  });
  fc.assert(readsBack, { seed: 1 });
});

test("repeated work of one role is one candidate", () => {
  const shop = new MemoryTeam();
  const titles = [
    "Add REST endpoint for carts",
    "Add the orders REST endpoint",
    "Add REST endpoints for users",
    "Add a logo",
  ];
  const drafts = [...titles.map((title) => ({ role: "developer", title })), { role: "tester", title: titles[0] }];
  shop.act("ceo", (turn) => decideAdd(turn, drafts));
  expect(skillCandidates(shop.state, 3)).toMatchObject([{ role: "developer", tasks: ["T-0001", "T-0002", "T-0003"] }]);
});
