import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

const openTasks = async (project) => (await project.ok("task", "list")).tasks;

test("of two branches that pass alone and fail together, the second goes back and the base stays green", async () => {
  const project = await team();
  await project.ok("gates", "add", "test", "--command", "if [ -f a ] && [ -f b ]; then echo a and b clash; exit 1; fi");
  const first = await project.submit({ a: "", "README.md": "first\n" });
  const second = await project.submit({ b: "" }, { lane: "developer-2" });
  const third = await project.submit({ "README.md": "third\n" });
  const outcomes = await Promise.all([
    project.pass(first),
    project.pass(second, { by: "reviewer-2", flags: ["--no-merge"] }),
  ]);
  const red = await project.exits(1, "pr", "merge", "--pr", second.pr, "--by", "reviewer-2");
  expect(red).toMatchObject({ error: { code: "landing-gate" }, task: { status: "doing", owner: "developer-2" } });
  expect(red.error.detail).toContain("a and b clash");
  expect((await project.pass(third, { exit: 1 })).error.code).toBe("landing-conflict");
  expect(project.git("rev-parse", "main")).toBe(outcomes[0].task.mergeCommit);
  expect(project.events("review.ruled").map(({ result }) => result)).toEqual(["pass", "pass", "pass"]);
  expect((await project.run("task", "next", "developer-2")).stdout).toContain("a and b clash");

  expect((await project.refused("branch", "sync", third.id, "--by", third.owner)).code).toBe("conflict");
  project.write(join(third.worktree, "README.md"), "both\n");
  await project.ok("commit", "--type", "fix", "--deliverable", "merge", "--all", { cwd: third.worktree });
  await project.selfcheck(third);
  await project.pass(third);
  expect([project.read("README.md"), project.git("rev-list", "--count", "main")]).toEqual(["both\n", "3"]);
});

test("a base that is red by itself gets one P0 task, and approved work waits for the repair", async () => {
  const project = await team();
  await project.ok("gates", "add", "test", "--command", "test ! -f broken");
  const waiting = [await project.submit({ a: "" }), await project.submit({ b: "" })];
  project.commit({ broken: "" });
  for (const task of waiting)
    expect((await project.pass(task, { exit: 1 })).task).toMatchObject({ status: "review", approved: true });
  const repairs = (await openTasks(project)).filter(({ priority }) => priority === "P0");
  expect(repairs).toHaveLength(1);

  const { task: repair } = await project.ok("branch", "start", "--agent", "developer-2", "--task", repairs[0].id);
  project.git("rm", "-q", "broken", { cwd: repair.worktree });
  await project.ok("commit", "--task", repair.id, "--type", "fix", "--deliverable", "mend", "--paths", "broken");
  await project.selfcheck(repair);
  await project.pass(repair);
  expect((await project.ok("pr", "merge", "--pr", waiting[0].pr, "--by", "reviewer-1")).task.status).toBe("done");
});

test("a red base is found at a self-check too, and its repair is withdrawn once a person has mended it", async () => {
  const project = await team();
  await project.ok("gates", "add", "test", "--command", "test ! -f broken");
  const own = await project.begin();
  project.commit({ broken: "" }, { cwd: own.worktree });
  await project.selfcheck(own, { exit: 1 });
  expect(await openTasks(project)).toHaveLength(1);

  project.commit({ broken: "" }, { message: "Break the base" });
  for (const _ of [1, 2])
    expect((await project.selfcheck(own, { exit: 1 })).error.hint).toContain("once T-0002 has repaired it");
  expect(await openTasks(project)).toHaveLength(2);
  expect((await project.exits(1, "verify")).checked).toMatchObject([{ id: "gates", passed: false }]);
  project.git("revert", "--no-edit", "HEAD");
  await project.ok("verify");
  expect(await openTasks(project)).toMatchObject([{ id: own.id }]);
});

test("a gate that flips at landing is recorded, and one task is filed however often it does", async () => {
  const project = await team();
  const tasks = [await project.submit({ a: "" }), await project.submit({ b: "" })];
  await project.ok(
    "gates",
    "add",
    "test",
    "--command",
    'echo >> "$HOME/runs"; test $(($(wc -l < "$HOME/runs") % 4)) != 1',
  );
  for (const task of tasks) expect((await project.pass(task)).task.status).toBe("done");
  expect(project.read(join(project.home, "runs"))).toHaveLength(8);
  expect(project.events("gate.flipped")).toHaveLength(2);
  expect((await openTasks(project)).map(({ title }) => title)).toEqual(["Steady the flaky gate test"]);
});

test("a set-up that only the merged tree breaks goes back to its author, also where hooks need it first", async () => {
  const project = await team();
  project.configure({ Worktree: { Setup: "! { test -f a/yarn.lock && test -f b/yarn.lock; }" } });
  const task = await project.submit({ "a/yarn.lock": "" });
  project.commit({ "b/yarn.lock": "" });
  project.write(".git/hooks/pre-commit", "#!/bin/sh\n", { mode: 0o755 });
  expect(await project.pass(task, { exit: 1 })).toMatchObject({
    error: { code: "landing-gate" },
    task: { status: "doing" },
  });
});

test("a pass is not reused once an earlier gate has changed", async () => {
  const project = await team();
  await project.ok("gates", "add", "build", "--command", "echo good > out");
  await project.ok("gates", "add", "test", "--command", "grep -q good out");
  await project.ok("gates", "run");

  await project.ok("gates", "add", "build", "--command", "echo bad > out");

  await project.exits(1, "gates", "run");
});
