import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Cluster } from "../../support/cluster.ts";
import { team } from "../../support/project.ts";
import { joined, sharedTeam, withRemote } from "./clones.ts";
import { until } from "./machines.ts";

let cluster: Cluster;
beforeAll(async () => {
  cluster = await Cluster.create();
});
afterAll(() => cluster.remove());

async function pair() {
  const first = await sharedTeam(cluster.database());
  return [first, await joined(first)];
}

const onRemote = (project, ...args) => project.git(...args, { cwd: project.remote });
const hook = (project, name, script) =>
  project.write(join(project.remote, "hooks", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

test("work submitted on one machine is reviewed and landed on another, and both follow the remote", async () => {
  const [first, second] = await pair();
  const task = await first.begin();
  first.commit({ "a.txt": "seen-by-the-reviewer\n" }, { cwd: task.worktree });
  await first.selfcheck(task, { test: "cat a.txt" });

  expect(JSON.stringify(await second.ok("trace", "R-0001"))).toContain("seen-by-the-reviewer\\n");
  const { mergeCommit } = (await second.pass(task, { evidence: "test -f a.txt" })).task;
  await first.ok("task", "list");

  expect([first, second].map((each) => each.git("rev-parse", "HEAD"))).toEqual([mergeCommit, mergeCommit]);
  expect(onRemote(first, "for-each-ref", "--format=%(refname) %(objectname)")).toBe(`refs/heads/main ${mergeCommit}`);
  expect(existsSync(task.worktree)).toBe(false);
  expect(first.git("status", "--porcelain")).toBe("");
});

test("an artifact of several parts reaches its reviewer, and work from before the move does too", async () => {
  const url = cluster.database();
  const first = withRemote(await team());
  await first.land({ "early.txt": "x\n" });
  const waiting = await first.submit({ "b.txt": "b\n" });
  await first.ok("store", "migrate", "--to", url);
  first.env.TEAMWORK_STORE = url;
  const second = await joined(first);
  await second.pass(waiting, { evidence: "test -f b.txt && test -f early.txt" });

  await first.ok("task", "add", "architect", "Study");
  const { task } = await first.ok("task", "next", "architect");
  first.write("study.bin", "z".repeat(5_000_000));
  await first.selfcheck(task, { flags: ["--artifact", "study.bin"] });
  await second.pass(task, { evidence: 'test "$(wc -c < study.bin)" -eq 5000000' });
});

test("a task that changes machines takes its branch along, and what stayed behind is archived", async () => {
  const [first, second] = await pair();
  const task = await first.submit({ "a.txt": "a\n" });
  await second.exits(0, "review", task.id, "--by", "reviewer-1", "--result", "fail", "--findings", "More.");
  const unpushed = first.commit({ "left.txt": "x\n" }, { cwd: task.worktree });

  const moved = (await second.ok("branch", "start", "--agent", "developer-1", "--task", task.id)).task;
  expect(second.read(join(moved.worktree, "a.txt"))).toBe("a\n");
  second.commit({ "more.txt": "m\n" }, { cwd: moved.worktree });
  await second.selfcheck(moved);
  await first.pass(moved);

  expect(first.git("ls-files")).toBe("README.md\na.txt\nmore.txt");
  expect(first.git("rev-parse", `refs/teamwork/archive/Shop/${task.id}`)).toBe(unpushed);
});

test("a task that comes back to a machine goes on from its pushed branch, and what it left there is set aside", async () => {
  const [first, second] = await pair();
  const task = await first.begin();
  first.write(join(task.worktree, "a.txt"), "stale\n");
  const take = (project) => project.run("branch", "start", "--agent", "developer-1", "--task", task.id, "--json");
  const moved = (await take(second)).json.task;
  second.write(join(moved.worktree, "a.txt"), "new\n");
  await second.ok("commit", "--type", "feat", "--deliverable", "a", "--all", { cwd: moved.worktree });

  const { exit, stderr } = await take(first);

  expect([exit, first.read(join(task.worktree, "a.txt"))]).toEqual([0, "new\n"]);
  expect(first.read(join(/is kept in (.*)\.$/m.exec(stderr)[1], "a.txt"))).toBe("stale\n");
});

test("a push that stalls until its task has changed machines overwrites nothing", async () => {
  const [first, second] = await pair();
  const task = await first.begin();
  const [stall, stalled, go] = ["stall.sh", "stalled", "go"].map((name) => join(first.folder, name));
  first.write(stall, `touch ${stalled}; until [ -e ${go} ]; do sleep 0.05; done; exec git receive-pack "$@"`);
  first.git("config", "remote.origin.receivepack", `sh ${stall}`);
  first.write(join(task.worktree, "stale.txt"), "");
  const late = first.run("commit", "--type", "feat", "--deliverable", "stale", "--all", { cwd: task.worktree });
  await until(() => existsSync(stalled));

  const moved = (await second.ok("branch", "start", "--agent", "developer-1", "--task", task.id)).task;
  const theirs = second.commit({ "a.txt": "" }, { cwd: moved.worktree });
  await second.selfcheck(moved);
  first.write(go, "");
  await late;

  expect(onRemote(first, "rev-parse", task.branch)).toBe(theirs);
});

test("work stays with its clone through a move to files and back, and the move waits for the remote", async () => {
  const [first, second] = await pair();
  const url = first.env.TEAMWORK_STORE;
  const task = await second.submit({ "a.txt": "a\n" });
  renameSync(first.remote, `${first.remote}.away`);
  expect((await first.exits(2, "store", "migrate", "--to", "file")).error.code).toBe("remote-away");
  renameSync(`${first.remote}.away`, first.remote);
  await first.ok("store", "migrate", "--to", "file");
  delete first.env.TEAMWORK_STORE;
  await first.ok("review", task.id, "--by", "reviewer-1", "--result", "fail", "--findings", "More.");
  const { worktree } = (await first.ok("branch", "start", "--agent", "developer-1", "--task", task.id)).task;

  await first.ok("store", "migrate", "--to", url);
  first.env.TEAMWORK_STORE = url;
  await first.ok("task", "list");

  expect(first.read(join(worktree, "a.txt"))).toBe("a\n");
});

test("a landing never overwrites a base that moved during its gates", async () => {
  const [first, second] = await pair();
  const task = await first.submit({ "a.txt": "a\n" });
  const theirs = second.commit({ "theirs.txt": "t\n" });
  await first.ok(
    "gates",
    "add",
    "race",
    "--command",
    `test -f theirs.txt || git -C ${second.root} push -q origin main`,
  );

  await first.pass(task);

  expect(onRemote(first, "rev-parse", "main~1")).toBe(theirs);
  expect(onRemote(first, "ls-tree", "--name-only", "main")).toBe("README.md\na.txt\ntheirs.txt");
});

test("a machine that dies between the push and the record is settled by another", async () => {
  const [first, second] = await pair();
  const task = await first.submit({ "a.txt": "a\n" });
  const pid = join(first.folder, "pid");
  hook(first, "post-receive", `grep -q refs/heads/main && kill -9 $(cat ${pid})`);
  const { child, done } = first.startPass(task);
  first.write(pid, String(child.pid));
  expect((await done).exit).toBeNull();
  hook(first, "post-receive", "");

  await second.ok("log", "Any write.");

  expect(second.events("task.closed")).toMatchObject([{ mergeCommit: onRemote(first, "rev-parse", "main") }]);
  expect(onRemote(first, "rev-list", "--count", "main")).toBe("2");
});

test("a remote that refuses or is away lands nothing, and the task keeps its approval", async () => {
  const [first] = await pair();
  const task = await first.submit({ "a.txt": "a\n" });
  const before = first.git("rev-parse", "HEAD");
  hook(first, "pre-receive", "echo protected; exit 1");
  expect((await first.pass(task, { exit: 1 })).error.detail).toContain("protected");
  hook(first, "pre-receive", "");
  renameSync(first.remote, `${first.remote}.away`);
  expect((await first.exits(2, "pr", "merge", "--pr", "P-0001", "--by", "reviewer-1")).error.code).toBe("remote-away");
  await first.ok("task", "add", "developer", "Needs no code");
  expect(first.git("rev-parse", "HEAD")).toBe(before);

  renameSync(`${first.remote}.away`, first.remote);
  await first.ok("pr", "merge", "--pr", "P-0001", "--by", "reviewer-1");
  expect(first.read("a.txt")).toBe("a\n");
});

test("the team's own commits on a base are replayed on the remote's, and a person's are left alone", async () => {
  const [first, second] = await pair();
  second.commit({ "docs/Team/Plan.md": "# Plan\n" });
  await first.land({ "a.txt": "a\n" });
  await second.ok("task", "list");
  expect(second.git("ls-files")).toBe("README.md\na.txt\ndocs/Team/Plan.md");

  const mine = second.commit({ "mine.txt": "m\n" });
  await first.land({ "b.txt": "b\n" });
  expect((await second.run("task", "list")).stderr).toContain("git pull --rebase origin main");
  expect(second.git("rev-parse", "HEAD")).toBe(mine);
});

test("a secret is not pushed, and its task stays with its holder", async () => {
  const [first, second] = await pair();
  const task = await first.begin();
  first.commit({ "config.txt": `token = ghp_${"aB3dE6gH9".repeat(4)}\n` }, { cwd: task.worktree });

  expect((await first.selfcheck(task, { exit: 1 })).error.code).toBe("secret-found");

  expect(onRemote(first, "for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
  expect((await second.ok("task", "show", task.id)).task.status).toBe("doing");
});

test("a brief's own branch is cut on one machine, and worked on and landed on the others", async () => {
  const [first, second] = await pair();
  const main = first.git("rev-parse", "main");
  renameSync(first.remote, `${first.remote}.away`);
  await first.exits(2, "brief", "add", "Add a", "--branch", "feature/a");
  expect([first.events("brief.added"), first.git("branch", "--list", "feature/a")]).toEqual([[], ""]);
  renameSync(`${first.remote}.away`, first.remote);
  await first.ok("brief", "add", "Add a", "--branch", "feature/a");

  const { mergeCommit } = (await first.pass(await second.submit({ "a.txt": "" }))).task;
  await second.ok("task", "list");

  const tips = (name) => [
    first.git("rev-parse", name),
    second.git("rev-parse", name),
    onRemote(first, "rev-parse", name),
  ];
  expect([tips("feature/a"), tips("main")]).toEqual([Array(3).fill(mergeCommit), Array(3).fill(main)]);
});
