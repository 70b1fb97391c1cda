import { join } from "node:path";
import { expect, test } from "vitest";
import { script } from "../../agents/supervisor/scripted.ts";
import { pushFromElsewhere, reply, shopOnGithub } from "../remote/host.ts";

const REPO = "/repos/acme/shop";

/** A protected base, on a host that really squashes into the bare repository once `state.approved`. */
async function protectedShop() {
  const { project, host } = await shopOnGithub({ [`GET ${REPO}/branches/main`]: { protected: true } });
  const state = { approved: true, pulls: [], answer: { merged: true }, beforeMerge: () => {} };
  const cwd = join(project.folder, "host");
  project.git("clone", "-q", project.bare, cwd);
  Object.assign(host.routes, {
    [`GET ${REPO}/pulls`]: ({ query }) => state.pulls.filter(({ head }) => query.head === `acme:${head}`),
    [`GET ${REPO}/pulls/1`]: { state: "open", merged: false, head: { sha: "" } },
    ...Object.fromEntries(
      ["pulls/1/reviews", "pulls/1/comments", "issues/1/comments"].map((path) => [`GET ${REPO}/${path}`, []]),
    ),
    [`PATCH ${REPO}/pulls/1`]: ({ body }) => Object.assign(state.pulls[0], body),
    [`POST ${REPO}/pulls`]: ({ body }) =>
      reply(201, state.pulls[state.pulls.push({ ...body, number: 1, html_url: "pull/1" }) - 1]),
    [`PUT ${REPO}/pulls/1/merge`]: ({ body }) => {
      if (!state.approved) return reply(405, { message: "At least 1 approving review is required." });
      if (body.sha !== project.remoteGit("rev-parse", state.pulls.at(-1).head))
        return reply(409, { message: "Head branch was modified." });
      state.beforeMerge();
      project.git("pull", "-q", { cwd });
      project.git("merge", "--squash", body.sha, { cwd });
      project.git(
        "commit",
        "-qm",
        body.commit_title,
        "-m",
        body.commit_message,
        "--author=Host <host@example.invalid>",
        { cwd },
      );
      project.git("push", "-q", { cwd });
      return state.answer;
    },
  });
  return { project, host, state };
}

test("on a protected base, work lands by the host's squash of the reviewed commit, and the local base follows", async () => {
  const { project, host, state } = await protectedShop();
  const task = await project.submit({ "a.txt": "a" });
  expect((await project.ok("pr", "open", task.id, "--push")).hosted).toMatchObject({ number: 1, url: "pull/1" });
  expect(project.remoteGit("rev-parse", task.branch)).toBe(project.git("rev-parse", task.branch));

  state.approved = false;
  const reviewed = `GET ${REPO}/commits/${project.git("rev-parse", task.branch)}`;
  host.routes[`${reviewed}/check-runs`] = { check_runs: [{ id: 1, name: "unit", status: "queued" }] };
  host.routes[`${reviewed}/status`] = { statuses: [] };
  const theirs = pushFromElsewhere(project, { "theirs.txt": "" });
  expect((await project.pass(task, { exit: 1 })).error).toMatchObject({
    code: "landing-waits",
    message: expect.stringContaining("1 approving review is required. CI: unit pending."),
  });
  expect(project.git("rev-parse", "main")).toBe(theirs);

  state.approved = true;
  const { mergeCommit } = (await project.ok("pr", "merge", "--task", task.id)).task;
  expect([project.git("rev-parse", "main"), project.remoteGit("rev-parse", "main")]).toEqual([
    mergeCommit,
    mergeCommit,
  ]);
  expect(project.git("rev-parse", "origin/main")).toBe(mergeCommit);
  expect(project.git("log", "-1", "--format=%an %P %(trailers:key=Teamwork-Task)")).toBe(
    `Host ${theirs} Teamwork-Task: ${task.id}`,
  );
  expect([project.read("a.txt"), state.pulls.length, project.remoteGit("branch", "--list", "teamwork/*")]).toEqual([
    "a",
    1,
    "",
  ]);
  expect((await project.ok("ledger", "verify")).intact).toBe(true);
});

test("the team commits no export on a protected base, where it would hold up every later task", async () => {
  const { project } = await protectedShop();
  project.configure({ Export: true, Remote: { ...project.remote, Landing: "host" } });
  await script(project).supervise(0, "Make it");
  expect(project.git("rev-parse", "main")).toBe(project.remoteGit("rev-parse", "main"));
  expect((await project.refused("ledger", "export", "--commit")).code).toBe("base-protected");

  expect((await project.land({ "next.txt": "" })).mergeCommit).toBe(project.remoteGit("rev-parse", "main"));
});

test("a merge whose answer is lost, and which the checkout cannot take yet, is finished later and only once", async () => {
  const { project, host, state } = await protectedShop();
  project.configure({ Remote: { ...project.remote, Landing: "host" } });
  const task = await project.submit({ "README.md": "# New\n" });
  project.write("README.md", "mine");
  state.answer = reply(502);
  expect((await project.pass(task, { exit: 1 })).error.code).toBe("landing-unfinished");
  expect(project.read("README.md")).toBe("mine");
  project.git("checkout", "README.md");
  expect((await project.ok("pr", "merge", "--task", task.id)).task.mergeCommit).toBe(
    project.remoteGit("rev-parse", "main"),
  );
  expect(host.requests.filter(({ route }) => route.startsWith("PUT")).length).toBe(1);
});

test("a task that the host merges into a failing tree is not done until the base passes with it", async () => {
  const { project, host, state } = await protectedShop();
  project.configure({ Remote: { ...project.remote, Landing: "host" } });
  state.beforeMerge = () => pushFromElsewhere(project, { broken: "" });
  const task = await project.submit({ "a.txt": "a" });
  const waiting = await project.pass(task, { exit: 1 });
  expect(waiting).toMatchObject({ error: { code: "landing-waits" }, task: { status: "review", approved: true } });
  const merge = project.remoteGit("rev-parse", "main");
  await project.refused("pr", "merge", "--task", task.id);
  expect(project.events("task.closed")).toEqual([]);
  expect(project.events("task.added").slice(1)).toMatchObject([
    { priority: "P0", title: "Repair main: its gates fail" },
  ]);

  const cwd = join(project.folder, "host");
  project.git("rm", "-q", "broken", { cwd });
  project.git("commit", "-qm", "mend", { cwd });
  project.git("push", "-q", { cwd });
  const done = await project.ok("pr", "merge", "--task", task.id);
  expect(done).toMatchObject({ task: { status: "done", mergeCommit: merge }, runs: [{ exit: 0 }] });
  expect((await project.ok("task", "list")).tasks).toEqual([]);
  expect(host.requests.filter(({ route }) => route.startsWith("PUT")).length).toBe(1);
  expect(project.remoteGit("branch", "--list", "teamwork/*")).toBe("");
  expect((await project.ok("ledger", "verify")).intact).toBe(true);
});

test("a merge into a tree that the gates never saw is not settled as landed after a crash", async () => {
  const { project, state } = await protectedShop();
  project.configure({ Remote: { ...project.remote, Landing: "host" } });
  const task = await project.submit({ "a.txt": "a" });
  const { child, done } = project.startPass(task);
  state.beforeMerge = () => {
    child.kill("SIGKILL");
    pushFromElsewhere(project, { broken: "" });
  };
  await done;
  project.git("pull", "-q", "origin", "main");
  expect(project.read("a.txt")).toBe("a");
  await project.ok(
    "branch",
    "start",
    "--agent",
    "developer-2",
    "--task",
    (await project.ok("task", "add", "developer", "Next")).task.id,
  );
  expect((await project.ok("task", "show", task.id)).task.status).toBe("review");
});

test("a base that moves while the pull request opens, or between two tries, is gated before any merge", async () => {
  const { project, host } = await protectedShop();
  project.configure({ Remote: { ...project.remote, Landing: "host" } });
  const task = await project.submit({ "a.txt": "a" });
  const open = host.routes[`POST ${REPO}/pulls`];
  host.routes[`POST ${REPO}/pulls`] = (request) => {
    pushFromElsewhere(project, { "theirs.txt": "" });
    return open(request);
  };
  const seen = [];
  host.routes[`PUT ${REPO}/pulls/1/merge`] = () => {
    seen.push(project.git("rev-parse", "main") === project.remoteGit("rev-parse", "main"));
    pushFromElsewhere(project, { broken: "" });
    return reply(405, { message: "Base branch was modified. Review and try the merge again." });
  };
  expect((await project.pass(task, { exit: 1 })).error.message).toContain("main fails its gates by itself");
  expect(seen).toEqual([true]);
});

test("commits that nobody reviewed, on the branch there or the base here, make the landing wait", async () => {
  const { project, host } = await protectedShop();
  const task = await project.submit({ "a.txt": "a" });
  await project.ok("pr", "open", task.id, "--push");
  const theirs = pushFromElsewhere(project, { "extra.txt": "" }, task.branch);
  expect((await project.pass(task, { exit: 1 })).error.message).toContain("has commits that were not submitted here");
  expect(project.remoteGit("rev-parse", task.branch)).toBe(theirs);
  project.commit({ "local.txt": "" });
  expect((await project.refused("pr", "merge", "--task", task.id)).message).toContain(
    "main has commits that origin lacks",
  );
  expect(host.requests.filter(({ route }) => route.startsWith("PUT"))).toEqual([]);
});

test("on an open base, work lands here, and shipping it deletes the pushed branch", async () => {
  const { project, host } = await protectedShop();
  Object.assign(host.routes, { [`GET ${REPO}/branches/main`]: { protected: false }, [`GET ${REPO}`]: {} });
  expect(await project.exits(1, "remote", "check")).toMatchObject({
    landsOnForge: false,
    drift: expect.arrayContaining(["protected-base"]),
    unknown: ["squash-only", "protected-tags"],
  });
  expect(project.events("remote.checked")[0].checks).toHaveLength(7);
  const writes = () => host.requests.filter(({ route }) => !route.startsWith("GET")).length;
  const task = await project.submit({ "a.txt": "a" });
  await project.ok("pr", "open", task.id, "--push");
  const asked = writes();
  await project.pass(task);
  await project.ok("ship");
  expect([writes(), project.remoteGit("branch", "--list", "teamwork/*")]).toEqual([asked, ""]);
});

test("a stacked branch that the host would merge into another tree is not sent to it", async () => {
  const { project, host } = await protectedShop();
  const parent = await project.submit({ "draft.txt": "a" });
  const child = await project.begin({ lane: "developer-2", flags: ["--deps", `${parent.id}@review`] });
  project.git("rm", "-q", "draft.txt", { cwd: child.worktree });
  project.commit({ "final.txt": "b" }, { cwd: child.worktree });
  project.git("commit", "-qm", "drop the draft", { cwd: child.worktree });
  await project.selfcheck(child);
  project.configure({ Remote: { ...project.remote, Landing: "host" } });
  await project.pass(parent);
  expect((await project.pass(child, { exit: 1 })).error.message).toContain("a tree that the gates have not seen");
  expect(host.requests.filter(({ route }) => route.startsWith("PUT")).length).toBe(1);
});
