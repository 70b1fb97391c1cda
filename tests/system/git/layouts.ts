import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

export const FILES = { "src/a.txt": "a\n", "api/a.txt": "a\n" };

/** Starts a team, lands a file from inside its worktree and exports the records. `gate` must see every file. */
export async function expectWholeLanding(project, gate = "grep a api/a.txt") {
  await project.ok("init", "--agents", "ceo,developer,reviewer");
  await project.ok("gates", "add", "test", "--command", gate);
  const task = await project.begin();
  const cwd = task.worktree;
  project.write(join(cwd, "src/b.txt"), "b\n");
  await project.ok("selfcheck", "--commit", "--note", "Done.", "--test", gate, { cwd });
  await project.pass(task, { evidence: "grep b src/b.txt" });
  expect(project.git("show", "--name-status", "--format=", "main")).toBe("A\tsrc/b.txt");
  expect((await project.ok("ledger", "export", "--commit")).committed).toHaveLength(5);

  expect([project.git("status", "--short"), project.read("src/b.txt"), existsSync(cwd)]).toEqual(["", "b\n", false]);
  expect(project.git("for-each-ref", "refs/heads/teamwork")).toBe("");
}
