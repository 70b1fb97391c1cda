import { expect, test } from "vitest";
import { shop } from "./shop.ts";

const statuses = async (project) => (await project.ok("brief", "list")).briefs.map(({ status }) => status);

test("tasks, criteria and failures of one brief do not hold up another", async () => {
  const project = await shop();
  await project.ok("brief", "add", "Add b.txt", "--branch", "b");
  await project.ok("criteria", "add", "b is there", "--owner", "developer", "--check", "test -f b.txt");
  const { task: waiting } = await project.ok("task", "add", "developer", "Make b");
  await project.ok("ask", "Which colour?", "--task", waiting.id);

  await project.finish("a.txt", { branch: "a" });

  await project.ok("loop", "--brief", "2");
  expect(await project.reasons()).toEqual(await project.reasons("--brief", "1"));
  expect(await project.reasons()).toContain("question-open Q-0001");
  expect((await project.ok("criteria", "list", "--brief", "2")).criteria).toMatchObject([
    { id: "AC-2", status: "passed" },
  ]);
  expect((await project.refused("task", "add", "developer", "Both", "--deps", waiting.id)).code).toBe("other-branch");
  expect((await project.exits(2, "loop", "--brief", "3")).error.code).toBe("unknown-brief");

  expect((await project.ok("brief", "drop", "1")).dropped).toEqual([waiting.id]);
  await project.ok("loop");
  expect((await project.ok("criteria", "list")).criteria.map(({ id }) => id)).toEqual(["AC-2"]);
  expect((await project.refused("task", "add", "developer", "Late", "--brief", "1")).code).toBe("brief-closed");
});

const MERGES = {
  "a merge commit": (project) => project.git("merge", "-q", "--no-ff", "a", "-m", "Merge"),
  "a squash with our trailers": (project) => [
    project.git("merge", "-q", "--squash", "a"),
    project.git("commit", "-q", "--no-edit"),
  ],
  "a squash without them": (project) => [
    project.git("merge", "-q", "--squash", "a"),
    project.git("commit", "-qm", "Add a"),
  ],
  "a rebase without them": (project) => {
    for (const commit of project.git("rev-list", "--reverse", "main..a").split("\n")) {
      project.git("cherry-pick", "-n", commit);
      project.git("commit", "-qm", "Part of a");
    }
  },
};

test.each(Object.entries(MERGES))("%s closes a brief, whose criteria then guard where it went", async (_, merge) => {
  const project = await shop();
  await project.finish("a.txt", { branch: "a" });
  await project.land({ "more.txt": "more\n" });
  project.commit({ "theirs.txt": "" });
  expect(await statuses(project)).toEqual(["working"]);

  merge(project);
  project.commit({ "more.txt": "changed since\n" });
  project.git("branch", "-qD", "a");

  const records = project.records().length;
  expect(await statuses(project)).toEqual(["merged"]);
  expect(await project.reasons()).toContain("criterion-stale AC-1");
  expect(project.records()).toHaveLength(records);
  await project.ok("verify");
  await project.ok("loop");

  await project.ok("brief", "add", "Add b.txt", "--branch", "b");
  await project.ok("criteria", "add", "b is there", "--owner", "developer", "--check", "test -f b.txt");
  const task = await project.begin();
  project.git("mv", "a.txt", "b.txt", { cwd: task.worktree });
  project.git("commit", "-qm", "Move", { cwd: task.worktree });
  await project.pass((await project.selfcheck(task)).task);
  await project.exits(1, "verify");
  expect(await project.reasons()).toContain("criterion-failed AC-1");
});

test("a team on a feature branch follows its squash merge, and moves on once that branch is deleted", async () => {
  const project = await shop({ base: "master" });
  project.git("switch", "-qc", "feature");
  await project.ok("init", "--base", "feature");
  await project.finish("a.txt");

  project.git("switch", "-q", "master");
  project.git("merge", "-q", "--squash", "feature");
  project.git("commit", "-qm", "Add a");
  project.git("branch", "-qD", "feature");

  await project.ok("loop");
  expect((await project.finish("b.txt")).mergeCommit).toBe(project.git("rev-parse", "master"));
  expect(await statuses(project)).toEqual(["merged", "working"]);
});

test("landings that come back to the base as a squash are not demanded again, and ones that were thrown away are", async () => {
  const project = await shop();
  const start = project.git("rev-parse", "HEAD");
  await project.finish("a.txt");
  project.git("reset", "-q", "--soft", start);
  project.git("commit", "-qm", "Add a");
  await project.ok("loop");

  await project.finish("b.txt");
  project.git("reset", "-q", "--hard", "HEAD^");
  expect(await project.reasons()).toContain("landing-missing T-0002");
  await project.ok("brief", "close");
  await project.ok("verify");
  await project.ok("loop");
  await project.ok("audit");
});

test("a brief keeps up with the branch that it was cut from, and a conflict becomes a task", async () => {
  const project = await shop({ files: { "README.md": "", "list.txt": "one\n" } });
  await project.finish("a.txt", { branch: "a", files: { "a.txt": "", "list.txt": "one\nours\n" } });
  project.commit({ "theirs.txt": "" });
  expect(await project.reasons()).toEqual(["branch-behind a"]);
  await project.ok("verify");
  await project.ok("loop");

  const theirs = project.commit({ "list.txt": "one\ntheirs\n", "test/new.test.js": "" });
  expect((await project.ok("verify")).notes).toEqual(["a conflicts with main in list.txt; T-0002 is to resolve that."]);
  const { task } = await project.ok("branch", "start", "--agent", "developer-1", "--task", "T-0002");
  expect((await project.selfcheck(task, { exit: 1 })).error.message).toContain("conflict markers in list.txt");
  project.commit({ "list.txt": "one\nours\ntheirs\n" }, { cwd: task.worktree });
  await project.pass((await project.selfcheck(task)).task);

  expect(project.git("rev-parse", "a^2")).toBe(theirs);
  expect(project.git("diff", "--name-only", "main", "a").split("\n")).toEqual(["a.txt", "list.txt"]);
  await project.proveAll(1);
  expect((await project.ok("loop")).lowered).toEqual([]);
});

test("a changed requirement reaches its lane, and voids what was checked under the old one", async () => {
  const project = await shop();
  await project.ok("brief", "add", "Add a.txt");
  await project.ok("criteria", "add", "a is there", "--owner", "developer", "--check", "test -f a.txt");
  const task = await project.submit({ "a.txt": "" });

  expect((await project.ok("task", "set", task.id, "--body", "In French.")).task.status).toBe("doing");
  await project.selfcheck(task);
  await project.ok("criteria", "add", "AC-1", "a is in German", "--owner", "developer", "--check", "grep Ja a.txt");

  expect((await project.ok("task", "show", task.id)).task).toMatchObject({
    status: "doing",
    setback: expect.stringContaining("German"),
  });
  expect((await project.run("inbox", "developer-1")).stdout).toMatch(/In French.*in German/s);
});
