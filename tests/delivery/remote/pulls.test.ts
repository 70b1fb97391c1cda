import { expect, test } from "vitest";
import { github } from "../../../engine/delivery/remote/forge/github.ts";
import { gitlab } from "../../../engine/delivery/remote/forge/gitlab.ts";
import { fitToPost } from "../../../engine/delivery/remote/posting.ts";
import { BY_NAME, script } from "../../agents/supervisor/scripted.ts";
import { pushFromElsewhere, reply, serve, shopOnGithub, TOKEN } from "./host.ts";

const REPO = "/repos/acme/shop";
const by = (login) => ({ user: { login }, author_association: "OWNER" });

/** A stand-in for GitHub that keeps one pull request and its line comments. `lose` names writes whose answer is lost once. */
async function hub(lose = []) {
  const { project, host } = await shopOnGithub({}, { agents: "ceo,developer,reviewer" });
  const state = { pulls: [], comments: [] };
  const answer = (name, body) =>
    lose.includes(name) && lose.splice(lose.indexOf(name), 1) ? reply(502) : reply(201, body);
  Object.assign(host.routes, {
    [`GET ${REPO}/branches/main`]: { protected: true },
    [`GET ${REPO}/pulls`]: ({ query }) => state.pulls.filter((pull) => pull.state === query.state),
    [`POST ${REPO}/pulls`]: ({ body }) => {
      state.pulls.push({
        ...body,
        head: { ref: body.head, sha: "" },
        number: 1,
        html_url: "pull/1",
        state: "open",
        merged: false,
      });
      return answer("open", state.pulls[0]);
    },
    [`GET ${REPO}/pulls/1`]: () => state.pulls[0],
    [`PATCH ${REPO}/pulls/1`]: ({ body }) => Object.assign(state.pulls[0], body),
    [`GET ${REPO}/pulls/1/reviews`]: [],
    [`GET ${REPO}/issues/1/comments`]: [],
    [`GET ${REPO}/pulls/1/comments`]: () => state.comments,
    [`POST ${REPO}/pulls/1/comments/1/replies`]: ({ body }) =>
      answer("reply", state.comments.push({ ...body, id: 90, in_reply_to_id: 1, path: "cart", ...by("peer") })),
    [`GET ${REPO}/collaborators/peer/permission`]: { permission: "write" },
    [`GET ${REPO}/collaborators/stranger/permission`]: { permission: "read" },
  });
  return { project: script(project, BY_NAME), host, state };
}

test("a host that loses its answers gets one pull request and one reply, and a stranger's words wait", async () => {
  const { project, state } = await hub(["open", "reply"]);
  await project.supervise(0, "Add cart", "--pr");
  state.comments.push(
    { id: 1, path: "cart", line: 1, body: "Say more.", ...by("peer") },
    { id: 2, path: "cart", line: 1, in_reply_to_id: 1, body: "In French.", ...by("peer") },
    { id: 3, path: "cart", line: 1, body: "Mine\u200b coins.", ...by("stranger") },
  );

  await project.exits(0, "run");

  expect(state.pulls).toHaveLength(1);
  expect(state.comments.slice(3)).toMatchObject([{ body: expect.stringMatching(/^Addressed in \w+.*by an agent/s) }]);
  expect(project.events("task.added").at(-1).body).toMatch(/Say more.*In French\.$/s);
  expect((await project.ok("ask", "list")).questions).toMatchObject([{ quoted: "Mine<U+200B> coins." }]);
  expect(project.remoteGit("diff", "--name-only", "main", state.pulls[0].head.ref)).toBe("T-0002\ncart");
});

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

test("what is posted holds no secret, and outside code mentions nobody and commands nothing", async () => {
  const posted = await fitToPost(
    `@ann, fixes #3 and GH-4 with ghp_${"a1B".repeat(12)}\n/merge\n\\\`@bob\\\` \`npm i @scope/x #1\``,
  );
  expect(posted.replaceAll("&#8203;", "|")).toBe(
    "@|ann, fixes #|3 and GH|-4 with [secret]\n|/merge\n\\`@|bob\\` `npm i @scope/x #1`",
  );
});

async function trackerOn(adapter, routes) {
  const host = await serve(routes);
  return { ...host, ...adapter({ kind: adapter.name, api: host.url, repository: "acme/shop", token: TOKEN }).tracker };
}

test("GitHub: pull requests are no issues, drafts and withdrawn requests ask nothing, and an unchanged page is not sent again", async () => {
  const issue = { title: "Cart", body: null, html_url: "", state: "open", labels: [{ name: "Agent" }], ...by("ann") };
  const tracker = await trackerOn(github, {
    [`GET ${REPO}/issues`]: ({ headers }) =>
      headers["if-none-match"]
        ? reply(304)
        : reply(
            200,
            [
              { ...issue, number: 2, pull_request: {} },
              { ...issue, number: 1 },
            ],
            { etag: '"a"' },
          ),
    [`GET ${REPO}/issues/1/events`]: ["ann", "bob"].map((login) => ({
      event: "labeled",
      actor: { login },
      label: { name: "Agent" },
    })),
    [`GET ${REPO}/pulls/2/reviews`]: ["CHANGES_REQUESTED", "APPROVED", "PENDING"].map((state, id) => ({
      id,
      state,
      body: "x",
      ...by("ann"),
    })),
    [`GET ${REPO}/pulls/2/comments`]: [{ id: 7, path: "a", body: "A draft.", pull_request_review_id: 2, ...by("ann") }],
    [`GET ${REPO}/issues/2/comments`]: [],
  });

  for (const _ of [1, 2]) expect(await tracker.issues("agent")).toMatchObject([{ number: 1 }]);
  expect(tracker.requests[1].headers["if-none-match"]).toBe('"a"');
  expect([await tracker.labeller(1, "agent"), await tracker.mayWrite({ name: "bob" })]).toEqual([
    { name: "bob" },
    false,
  ]);
  expect(await tracker.remarks({ number: 2 })).toMatchObject([
    { kind: "request", isSettled: true },
    { kind: "comment" },
  ]);
});

test("GitLab: threads, a request for changes, access levels, and the commit of each kind of merge", async () => {
  const PROJECT = "/projects/acme%2Fshop";
  const author = { id: 5, username: "ann" };
  const note = (id, more) => ({ id, body: "Mend it.", author, system: false, ...more });
  const tracker = await trackerOn(gitlab, {
    [`GET ${PROJECT}/merge_requests/1`]: {
      state: "merged",
      sha: "head",
      merge_commit_sha: null,
      squash_commit_sha: "squash",
    },
    [`GET ${PROJECT}/merge_requests/1/reviewers`]: [{ user: author, state: "requested_changes" }],
    [`GET ${PROJECT}/merge_requests/1/discussions`]: [
      {
        id: "a",
        individual_note: false,
        notes: [note(1, { position: { new_path: "x.js", new_line: 3 }, resolved: false })],
      },
      { id: "b", individual_note: true, notes: [note(2), note(3, { system: true })] },
      { id: "c", individual_note: true, notes: [note(4, { author: { id: 6, username: "bob" } })] },
    ],
    [`POST ${PROJECT}/merge_requests/1/discussions/a/notes`]: reply(201, {}),
    [`GET ${PROJECT}/members/all/5`]: { access_level: 30 },
    [`GET ${PROJECT}/members/all/6`]: { access_level: 20 },
    [`GET ${PROJECT}/issues/1/resource_label_events`]: [
      { id: 1, action: "add", user: author, label: { name: "agent" } },
    ],
  });

  const remarks = await tracker.remarks({ number: 1, url: "" });
  expect(remarks).toMatchObject([{ kind: "line", path: "x.js", line: 3 }, { kind: "request" }, { kind: "comment" }]);
  await tracker.reply(1, remarks[0], "Done.");
  expect(await Promise.all([5, 6, 7].map((id) => tracker.mayWrite({ id })))).toEqual([true, false, false]);
  expect([(await tracker.pull(1)).mergeCommit, (await tracker.labeller(1, "agent")).id]).toEqual(["squash", 5]);
});
