import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shop } from "../../delivery/briefs/shop.ts";

test("`remove` shows first, then takes out all that is the team's, and keeps unlanded work and the ledger", async () => {
  const project = await shop();
  await project.ok("install", "claude");
  await project.land({ "a.txt": "" });
  const committed = await project.submit({ "b.txt": "" });
  const drafted = await project.begin();
  project.write(join(drafted.worktree, "draft.txt"), "mine");
  const ledger = project.read(project.tree("Ledger.jsonl"));

  const shown = await project.ok("remove");
  expect(shown.folders.filter((path) => existsSync(path))).toContain(project.tree());
  expect(project.read(project.tree("Ledger.jsonl"))).toBe(ledger);

  const done = await project.ok("remove", "--yes");

  expect(done.kept.map(({ what }) => what)).toEqual([drafted.worktree, committed.branch, drafted.branch]);
  expect(project.read(done.ledger)).toBe(ledger);
  expect(readdirSync(project.root).sort()).toEqual([".git", "README.md", "a.txt"]);
  expect(existsSync(join(project.root, ".git/Teamwork"))).toBe(false);
  expect(project.git("worktree", "list").split("\n")).toHaveLength(2);
  expect([project.git("show", `${committed.branch}:b.txt`), project.read(join(drafted.worktree, "draft.txt"))]).toEqual(
    ["", "mine"],
  );
  await project.ok("ledger", "verify", "--file", done.ledger);
  expect((await project.exits(2, "loop")).error.code).toBe("no-team");
});

test("`clean` frees the idle checkouts", async () => {
  const project = await shop();
  await project.finish("a.txt");
  expect(project.git("worktree", "list")).toContain("Checkouts");

  await project.ok("clean");

  expect(project.git("worktree", "list")).not.toContain("Checkouts");
  await project.land({ "b.txt": "" });
});
