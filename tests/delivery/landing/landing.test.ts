import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

const merge = (project, task, exit = 0) => project.exits(exit, "pr", "merge", "--pr", task.pr, "--by", "reviewer-1");

test("on trunk with no remote, in a folder with spaces and accents, the user's changes survive landings", async () => {
  const files = { "staged.txt": "1\n", "edited.txt": "1\n", "shared.txt": "1\n", ".gitignore": "*.local\n" };
  const project = await team({ name: "mon café ü", base: "trunk", files });
  project.write("staged.txt", "2\n");
  project.git("add", "staged.txt");
  project.write("staged.txt", "3\n");
  project.write("edited.txt", "2\n");
  project.write("untracked.txt", "mine\n");
  const users = () => [
    project.git("status", "--porcelain"),
    project.git("diff"),
    project.git("diff", "--cached"),
    project.read("untracked.txt"),
    project.read(".git/config"),
  ];
  const before = users();

  const first = await project.submit({ "né w.txt": "new\n" });
  const { task: landed } = await project.pass(first);
  expect(landed).toMatchObject({ status: "done", mergeCommit: project.git("rev-parse", "trunk") });
  expect(project.git("log", "-1", "--format=%(trailers)")).toMatch(
    /Teamwork-Ledger: record \d+\n team [\da-f]{64}\n hash [\da-f]{64}/,
  );
  expect(project.read("né w.txt")).toBe("new\n");
  expect(users()).toEqual(before);
  expect(existsSync(first.worktree)).toBe(false);
  expect(project.git("branch", "--format=%(refname:short)")).toBe("trunk");

  const second = await project.begin();
  project.write(join(second.worktree, "notes.local"), "theirs\n");
  project.git("add", "-f", "notes.local", { cwd: second.worktree });
  project.commit({ "shared.txt": "theirs\n", "added.txt": "theirs\n" }, { cwd: second.worktree });
  project.git("commit", "-qm", "ignored", { cwd: second.worktree });
  const { task } = await project.selfcheck(second);
  await project.pass(task, { flags: ["--no-merge"] });
  for (const path of ["shared.txt", "added.txt", "notes.local"]) {
    project.write(path, "mine\n");
    const waiting = await merge(project, task, 1);
    expect(waiting.task).toMatchObject({ status: "review", approved: true });
    expect(waiting.error.message + waiting.error.detail).toContain(path);
    expect([project.read(path), project.git("rev-parse", "trunk")]).toEqual(["mine\n", landed.mergeCommit]);
    if (path === "shared.txt") project.write(path, "1\n");
    else rmSync(join(project.root, path));
  }
  expect((await merge(project, task)).task.status).toBe("done");
  expect(users()).toEqual(before);
});

test("a commit hook that rejects a landing is shown, also one under a relative core.hooksPath", async () => {
  const project = await team({ base: "master" });
  const task = await project.submit({ "a.txt": "a\n" });
  project.write(".git/hooks/pre-commit", "#!/bin/sh\necho plain hook says no; exit 1\n", { mode: 0o755 });
  expect((await project.pass(task, { exit: 1 })).error.detail).toContain("plain hook says no");

  project.write("my hooks/commit-msg", "#!/bin/sh\necho relative hook says no; exit 1\n", { mode: 0o755 });
  project.git("config", "core.hooksPath", "my hooks");
  const refused = await merge(project, task, 1);
  expect(refused.error.detail).toContain("relative hook says no");
  expect(refused.task.status).toBe("review");
  expect(project.git("branch", "--list", task.branch)).toContain(task.branch);

  project.write("my hooks/commit-msg", "#!/bin/sh\n");
  expect((await merge(project, task)).task.status).toBe("done");
});

test("whatever did not land is kept, and a dropped task's branch moves to an archive ref", async () => {
  const project = await team();
  const task = await project.submit({ "a.txt": "a\n" });
  project.write(join(task.worktree, "draft.txt"), "draft\n");
  expect((await project.pass(task)).notes.join()).toContain("is kept");
  expect(project.read(join(task.worktree, "draft.txt"))).toBe("draft\n");

  const dropped = await project.begin();
  const commit = project.commit({ "b.txt": "b\n" }, { cwd: dropped.worktree });
  await project.ok("task", "set", dropped.id, "--status", "dropped", "--reason", "Not wanted.");
  expect(project.git("for-each-ref", "--format=%(objectname)", "refs/teamwork/archive")).toBe(commit);
  const { reasons } = await project.exits(1, "loop");
  expect(reasons.filter(({ subject }) => subject.startsWith("T-"))).toEqual([]);
});

test("a commit added or amended after the self-check needs a new one", async () => {
  const project = await team();
  const task = await project.submit({ "a.txt": "a\n" });
  const cwd = task.worktree;
  project.commit({ "late.txt": "late\n" }, { cwd });
  expect(await project.pass(task, { exit: 1 })).toMatchObject({
    error: { code: "branch-moved" },
    task: { status: "doing" },
  });

  await project.selfcheck(task);
  await project.pass(task, { flags: ["--no-merge"] });
  project.git("commit", "--amend", "-qm", "amended", { cwd });
  expect((await merge(project, task, 1)).error.code).toBe("branch-moved");
  expect(project.git("rev-list", "--count", "main")).toBe("1");
});

test("a landing that is killed between moving the base and recording it is settled once", async () => {
  const project = await team();
  const task = await project.submit({ "a.txt": "a\n" });
  const bin = join(project.folder, "bin");
  const killer = `#!/bin/sh\n"${project.env.PATH}/git" "$@" || exit\ncase "$*" in *--ff-only*) kill -9 $PPID;; esac\n`;
  project.write(join(bin, "git"), killer, { mode: 0o755 });
  const env = { PATH: `${bin}:${project.env.PATH}` };
  const killed = await project.run(
    "review",
    task.id,
    "--by",
    "reviewer-1",
    "--result",
    "pass",
    "--evidence",
    "test -e .git",
    {
      env,
    },
  );
  expect(killed.exit).toBeNull();
  expect(project.read("a.txt")).toBe("a\n");
  expect(project.events("task.closed")).toEqual([]);

  await Promise.all(["One", "Two"].map((title) => project.ok("task", "add", "developer", title)));
  expect(project.events("task.closed")).toMatchObject([
    { task: task.id, mergeCommit: project.git("rev-parse", "main") },
  ]);
  expect((await merge(project, task)).task.status).toBe("done");
  expect(project.git("rev-list", "--count", "main")).toBe("2");
  expect(existsSync(task.worktree)).toBe(false);
  expect((await project.ok("ledger", "verify")).intact).toBe(true);
});

test("a commit made on the base during the gates is kept, and a rebased base keeps its landings", async () => {
  const project = await team();
  const start = project.git("rev-parse", "HEAD");
  project.commit({ "mistake.txt": "x\n" });
  const mistake = project.git("rev-parse", "HEAD");
  const first = await project.submit({ "a.txt": "a\n" });
  const second = await project.submit({ "b.txt": "b\n" });
  project.env.SHOP = project.root;
  const once = 'test -f "$SHOP/mine.txt" || (cd "$SHOP" && touch mine.txt && git add mine.txt && git commit -qm mine)';
  await project.ok("gates", "add", "meddle", "--command", once);
  await project.pass(first);
  expect(project.git("log", "-2", "--format=%s")).toBe("work\nmine");

  project.git("rebase", "-q", "--onto", start, mistake);
  await project.pass(second);
  expect(project.git("ls-files").split("\n")).toEqual(["README.md", "a.txt", "b.txt", "mine.txt"]);
  const missing = async () => (await project.exits(1, "loop")).reasons.filter(({ code }) => code === "landing-missing");
  expect(await missing()).toEqual([]);
  expect((await project.ok("ledger", "verify")).intact).toBe(true);

  project.git("reset", "-q", "--hard", "HEAD~");
  const [reason] = await missing();
  expect(reason.subject).toBe(second.id);
  project.git(...reason.fix.split(" ").slice(1));
  expect(await missing()).toEqual([]);

  // The base has only moved forward since `loop` last looked, and still lacks what landed meanwhile.
  const third = await project.submit({ "c.txt": "c" });
  await project.pass(third);
  project.git("reset", "-q", "--hard", "HEAD~");
  project.commit({ "later.txt": "" });
  expect((await missing()).map(({ subject }) => subject)).toEqual([third.id]);
});

test("landings at the same instant, amid other writers, each give one commit and one record", async () => {
  const project = await team();
  project.configure({ LaneWip: 4 });
  const tasks = await Promise.all(["a", "b", "c", "d"].map((name) => project.submit({ [name]: "" })));
  for (const task of tasks) await project.pass(task, { flags: ["--no-merge"] });
  let landing = true;
  const writer = async () => {
    while (landing) await project.ok("task", "add", "tester", "More");
  };
  const landings = Promise.all([...tasks, tasks[0]].map((task) => merge(project, task))).finally(() => {
    landing = false;
  });
  const [results] = await Promise.all([landings, writer(), writer()]);
  expect(results.flatMap(({ notes }) => notes)).toEqual([]);
  expect([project.git("rev-list", "--count", "main"), project.git("branch")]).toEqual(["5", "* main"]);
  expect(project.events("task.closed")).toHaveLength(4);
  expect(project.git("status", "--porcelain")).toBe("");
});
