import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

test("one call starts a bug and one commits, reproduces and submits it, with nothing said twice", async () => {
  const project = await team({ agents: "ceo,developer,reviewer" });
  await project.ok("task", "add", "developer", "Keep the last cent", "--bug", "--verify", "test -e cent.txt");
  const { task, packet } = await project.ok("task", "next", "developer", "--start");
  expect(packet).toContain(`Work only in ${task.worktree}`);
  expect((await project.ok("task", "next", "developer", "--start")).task.id).toBe(task.id);

  const cwd = task.worktree;
  project.write(join(cwd, "cent.txt"), "");
  // The commit is made before the background job is named, so the same words find that job again.
  const submit = ["selfcheck", "--commit", "--note", "Kept.", "--wait"];
  await project.exits(5, ...submit, "0", { cwd });
  expect((await project.ok(...submit, "60", { cwd })).task).toMatchObject({ status: "review", round: 1 });
  expect(project.git("log", "-1", "--format=%s", { cwd })).toBe("fix: keep the last cent");
  expect(project.events("task.reproduced")).toHaveLength(1);

  expect((await project.ok("task", "next", "reviewer", "--start")).packet).toContain(
    "Author's check: test -e cent.txt",
  );
  await project.ok("review", "--by", "reviewer", "--result", "pass", "--evidence", "ls cent.txt");
  expect((await project.exits(3, "task", "next", "developer", "--start")).error.code).toBe("nothing-ready");
});

test("a conflict's markers are never committed, and its resolution is", async () => {
  const project = await team();
  const task = await project.begin();
  const cwd = task.worktree;
  project.commit({ "README.md": "ours\n" }, { cwd });
  project.commit({ "README.md": "theirs\n" });
  await project.refused("branch", "sync", { cwd });
  const submit = ["selfcheck", "--commit", "--note", "Both.", "--test", "grep ours README.md"];
  expect((await project.refused(...submit, { cwd })).code).toBe("conflict");

  project.write(join(cwd, "README.md"), "ours\n");
  await project.ok(...submit, { cwd });
  expect(project.git("log", "-1", "--format=%P", { cwd }).split(" ")).toHaveLength(2);
});

test("a quick brief takes four calls to STOP, and its check must fail without the change", async () => {
  const project = await team({ agents: "ceo,developer,reviewer" });
  await project.ok("gates", "add", "test", "--command", "test -e README.md");
  const { task } = await project.ok("brief", "add", "--quick", "Say hello. In a file of its own.");
  expect(task).toMatchObject({ title: "Say hello", owner: "developer-1" });
  const cwd = task.worktree;
  project.write(join(cwd, "hello.txt"), "hello");
  const submit = ["selfcheck", "--commit", "--note", "Said.", "--test"];
  expect((await project.refused(...submit, "test -e README.md", { cwd })).code).toBe("passed-before");

  await project.ok(...submit, "grep hello hello.txt", { cwd });
  await project.ok("task", "next", "reviewer", "--start");
  const { notes } = await project.pass(task, { evidence: "test -s hello.txt" });
  expect(notes.at(-1)).toMatch(/^STOP/);
  expect((await project.ok("loop")).proofs[0]).toMatchObject({ id: "AC-1", failedAt: expect.any(String) });
});
