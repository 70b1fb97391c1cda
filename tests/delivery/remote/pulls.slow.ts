import { expect, test } from "vitest";
import { script } from "../../agents/supervisor/scripted.ts";
import { pushFromElsewhere, reply } from "./host.ts";
import { by, hub, REPO } from "./hub.ts";

test("a run whose host is rate-limiting ends with its work kept, and a pull request that was closed unseen stays closed", async () => {
  const { project, host, state } = await hub();
  const open = host.routes[`POST ${REPO}/pulls`];
  host.routes[`POST ${REPO}/pulls`] = (request) => open(request) && reply(403, {}, { "retry-after": "900" });

  expect((await project.supervise(4, "Add cart", "--pr")).why).toContain("rate limit");
  state.pulls[0].state = "closed";
  expect((await project.exits(4, "run")).why).toBe("Brief 1 was dropped. pull/1 was closed.");

  expect(state.pulls).toHaveLength(1);
  expect((await project.ok("brief", "list")).briefs).toMatchObject([{ status: "dropped" }]);
});

test("`pr open` proposes a finished brief, and only a finished one", async () => {
  const { project, state } = await hub();
  await project.ok("brief", "add", "Add cart");
  expect((await project.refused("pr", "open")).code).toBe("not-finished");
  await project.supervise(0);

  const { pull } = await project.ok("pr", "open");

  expect(pull).toMatchObject({ number: 1, head: "teamwork/brief-add-cart", base: "main" });
  expect(project.remoteGit("diff", "--name-only", "main", pull.head)).toBe("cart");
  expect((await project.ok("pr", "open")).pull).toEqual(pull);
  expect(state.pulls).toHaveLength(1);
});

test("what a person force-pushes out of the branch is never pushed again", async () => {
  const { project, state } = await hub();
  const [{ branch }] = (await project.supervise(0, "Add cart", "--pr")).pulls;
  const clean = project.remoteGit("rev-parse", branch);
  pushFromElsewhere(project, { "dump.csv": "" }, branch);
  await project.exits(0, "run");
  expect(project.git("ls-tree", "--name-only", branch)).toContain("dump.csv");

  project.remoteGit("update-ref", `refs/heads/${branch}`, clean);
  await project.exits(0, "run");

  expect([project.git("rev-parse", branch), project.remoteGit("rev-parse", branch)]).toEqual([clean, clean]);
  expect(state.pulls[0].body).not.toContain("dump.csv");
});

test("an issue that is edited is planned again, and one that is closed before its pull request is dropped", async () => {
  const { project, host, state } = await hub();
  const issue = (number, title) => ({ number, title, html_url: "", state: "open", ...by("peer") });
  const [first, second] = [issue(7, "Add cart"), issue(8, "Add till")];
  Object.assign(host.routes, { [`GET ${REPO}/issues/7`]: first, [`GET ${REPO}/issues/8`]: second });
  await project.supervise(0, "--issue", "7");

  first.title = "Add trolley";
  await project.exits(0, "run");
  expect(state.pulls[0].body).toMatch(/Closes #7.*> Add trolley.*`trolley` added/s);

  await project.exits(4, "run", "--issue", "8", "--plan");
  second.state = "closed";
  await project.exits(0, "run");
  expect((await project.ok("brief", "list")).briefs.map(({ status }) => status)).toEqual(["finished", "dropped"]);
});

test("a run says which comments it left alone, and is not finished while it cannot read them", async () => {
  const { project, host, state } = await hub();
  await project.supervise(0, `Add a cart to the shop: ${"with much more to it, ".repeat(9)}Add cart`, "--pr");
  expect(state.pulls[0].title).toBe("Add a cart to the shop");
  const comment = { id: 5, body: "Also take coupons.", html_url: "", ...by("peer") };

  host.routes[`GET ${REPO}/issues/1/comments`] = [comment];
  expect((await project.run("run")).stdout).toMatch(/pull\/1\n {2}The team left 1 comment alone.*@teamwork/);

  host.routes[`GET ${REPO}/issues/1/comments`] = () => reply(403, {}, { "retry-after": "900" });
  expect((await project.exits(4, "run")).why).toContain("not in step with the git host");
});

test("a revert reaches the pull request with the next run, and a merge that came first is said to lack it", async () => {
  const { project, state } = await hub();
  const [{ branch }] = (await project.supervise(0, "Add cart", "--pr")).pulls;
  script(project, { work: "touch $task; submit 'ls T-0002'", review: "pass 'cat T-0002'" });
  await project.supervise(0, "--quick", "Add till", "--branch", branch);
  const files = () => project.remoteGit("ls-tree", "--name-only", branch);
  expect(files()).toContain("T-0002");

  const { notes } = await project.ok("task", "revert", "T-0002", "--reason", "No.");
  expect(notes.join()).toMatch(/Brief 2 .* is dropped.*still has T-0002, so do not merge/);
  expect((await project.exits(0, "run")).pulls).toMatchObject([{ unpushed: [] }]);
  expect(files()).not.toContain("T-0002");

  await project.ok("task", "revert", "T-0001", "--reason", "No.");
  expect((await project.run("run")).stdout).toContain("It lacks T-0004 until the next STOP");
  project.remoteGit("update-ref", "refs/heads/main", branch);
  Object.assign(state.pulls[0], { state: "closed", merged: true });
  expect((await project.exits(0, "run")).report).toMatch(/merged into main.* lacked T-0004.*`git cherry-pick \w+`/);
  expect((await project.ok("remove")).kept).toMatchObject([{ reason: expect.stringContaining("its merge lacked") }]);
});
