import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

test("commit takes only its paths, from any folder, and a self-check holds the work to its scope", async () => {
  const project = await team({ files: { "src/old.js": "old\n" } });
  const commit = ["commit", "--task", "T-0001", "--type", "feat", "--deliverable", "rename it"];
  await project.ok("task", "add", "developer", "Rename", "--paths", "src/**", "--verify", "test -f src/checked");
  expect((await project.refused(...commit, "--all")).code).toBe("on-base");
  const { task } = await project.ok("branch", "start", "--agent", "developer-1", "--task", "T-0001", "--worktree");
  const cwd = task.worktree;
  const refusal = async (options) => (await project.selfcheck(task, { exit: 1, ...options })).error;
  expect((await refusal()).code).toBe("no-change");

  project.write(join(cwd, "other.txt"), "other\n");
  project.git("add", "other.txt", { cwd });
  project.git("mv", "src/old.js", "src/new.js", { cwd });
  const made = await project.ok(
    ...commit,
    "--area",
    "core",
    "--why",
    "It reads better.",
    "--paths",
    "src/old.js",
    "src/new.js",
  );
  expect(made.files).toEqual(["src/new.js", "src/old.js"]);
  expect(project.git("log", "-1", "--format=%s|%b", { cwd })).toContain("feat(core): rename it|It reads better.");
  expect(project.git("status", "--porcelain", { cwd })).toBe("A  other.txt");
  expect((await refusal()).code).toBe("dirty-worktree");

  await project.ok(...commit, "--all");
  expect((await refusal()).code).toBe("outside-paths");
  const force = { flags: ["--force", "The scope was too narrow."] };
  expect((await refusal(force)).detail).toContain("test -f src/checked");
  project.commit({ "src/checked": "" }, { cwd });
  expect((await refusal({ ...force, test: "false" })).code).toBe("selfcheck-failed");
  expect((await project.selfcheck(task, force)).task.status).toBe("review");
  expect((await project.ok("pr", "open", "--agent", "developer-1", "--task", task.id)).pr.status).toBe("open");
  expect((await project.ok("pr", "list")).prs).toMatchObject([{ id: "P-0001", task: task.id }]);
  expect((await project.ok("branch", "list")).branches).toMatchObject([{ task: task.id, ahead: 3, behind: 0 }]);
  expect((await project.exits(1, "loop")).reasons.map(({ code }) => code)).toContain("override");
});

test("--here borrows the checkout and gives it back on the base", async () => {
  const project = await team();
  await project.ok("task", "add", "developer", "Here");
  const start = ["branch", "start", "--agent", "developer-1", "--task", "T-0001", "--here"];
  project.write("README.md", "edited\n");
  expect((await project.refused(...start)).code).toBe("dirty-checkout");
  project.git("checkout", "README.md");
  const { task } = await project.ok(...start);
  expect(task.worktree).toBe(project.root);
  project.commit({ "a.txt": "a\n" });
  await project.selfcheck(task);
  await project.pass(task);
  expect(project.git("branch")).toBe("* main");
  expect([project.read("a.txt"), project.git("status", "--porcelain")]).toEqual(["a\n", ""]);
});

test("a task stacked with @review starts from that commit, lands after it, and brings only its own changes", async () => {
  const project = await team();
  const under = await project.submit({ "lib.txt": "first\n", "slip.txt": "" });
  const over = await project.begin({
    lane: "developer-2",
    flags: ["--deps", `${under.id}@review`, "--paths", "app.txt"],
  });
  expect(project.read(join(over.worktree, "lib.txt"))).toBe("first\n");
  project.commit({ "app.txt": "app\n" }, { cwd: over.worktree });
  await project.selfcheck(over);
  expect((await project.pass(over, { exit: 1 })).error.message).toContain(`lands after ${under.id}`);

  await project.ok("review", under.id, "--by", "reviewer-1", "--result", "fail", "--findings", "Take slip.txt out.");
  project.git("rm", "-q", "slip.txt", { cwd: under.worktree });
  project.commit({ "lib.txt": "second\n" }, { cwd: under.worktree });
  project.git("commit", "-qm", "take it out", { cwd: under.worktree });
  await project.selfcheck(under);
  await project.pass(under);

  await project.ok("branch", "sync", { cwd: over.worktree });
  expect(project.git("diff", "--name-only", "main", { cwd: over.worktree })).toBe("app.txt");
  await project.selfcheck(over);
  await project.pass(over);
  expect(project.git("ls-files").split("\n")).toEqual(["README.md", "app.txt", "lib.txt"]);
  expect(project.read("lib.txt")).toBe("second\n");
});

test("a bug needs one command that fails before its fix, with the new test copied back, and passes after", async () => {
  const project = await team({ files: { "sum.txt": "3\n" } });
  const before = project.git("rev-parse", "HEAD");
  const task = await project.begin({ flags: ["--bug"] });
  const after = project.commit(
    { "sum.txt": "4\n", "tests/sum.sh": "grep 4 sum.txt\n", "tests/idle.sh": "true\n" },
    { cwd: task.worktree },
  );
  expect((await project.selfcheck(task, { exit: 1 })).error.code).toBe("repro-needed");
  const repro = (exit, pre, post = pre) =>
    project.exits(
      exit,
      "tests",
      "repro",
      task.id,
      "--pre-rev",
      before,
      "--pre-evidence",
      pre,
      "--post-rev",
      after,
      "--post-evidence",
      post,
    );
  expect((await repro(1, "false", "true")).error.code).toBe("different-commands");
  expect((await repro(1, "sh tests/idle.sh")).error.code).toBe("not-reproduced");
  expect((await repro(1, "false")).error.code).toBe("not-fixed");
  const { runs } = await repro(0, `sh tests/sum.sh @${before} -> fails`, `sh tests/sum.sh @${after} -> passes`);
  expect(runs.map(({ exit }) => exit)).toEqual([1, 0]);
  expect((await project.selfcheck(task)).task.status).toBe("review");
});

test("a task that the CEO exempts lands at its self-check, even from inside the worktree that goes", async () => {
  const project = await team();
  const task = await project.begin();
  project.commit({ "a.txt": "a\n" }, { cwd: task.worktree });
  for (const way of [["--status", "done"], ["--status", "dropped", "--reason", "Hard."], ["--no-review"]])
    await project.refused("task", "set", task.id, ...way, "--by", task.owner);
  await project.ok("task", "set", task.id, "--no-review", "--by", "ceo");
  const options = { cwd: task.worktree, env: { CLAUDECODE: "1" } };
  expect(
    (await project.ok("selfcheck", task.id, "--note", "Done.", "--test", "test -e .git", options)).task.status,
  ).toBe("done");
  expect(existsSync(task.worktree)).toBe(false);
});

test("branch start names a branch that is in its way, and brings back a deleted worktree", async () => {
  const project = await team();
  await project.ok("task", "add", "developer", "Work");
  const start = ["branch", "start", "--agent", "developer-1", "--task", "T-0001"];
  project.git("branch", "teamwork");
  project.git(.../`git (.*)`/.exec((await project.refused(...start)).hint)[1].split(" "));
  const { task } = await project.ok(...start);
  project.commit({ "a.txt": "a\n" }, { cwd: task.worktree });
  rmSync(task.worktree, { recursive: true });
  expect((await project.selfcheck(task, { exit: 1 })).error.code).toBe("no-worktree");
  await project.ok(...start);
  project.commit({ "fix.txt": "" });
  expect((await project.selfcheck(task, { test: "cat a.txt fix.txt", exit: 1 })).error.hint).toContain("branch sync");
  await project.ok("branch", "sync", task.id, "--by", task.owner);
  await project.selfcheck(task, { test: "cat a.txt fix.txt" });
});

test("a worktree is registered once after the whole folder of worktrees was deleted", async () => {
  const project = await team();
  const task = await project.begin();
  rmSync(join(project.home, ".local/state/Teamwork"), { recursive: true });

  await project.ok("branch", "start", task.id, "--agent", task.owner);

  expect(project.git("worktree", "list").match(/Tasks\/T-0001/g)).toHaveLength(1);
});
