import { expect, test } from "vitest";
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
