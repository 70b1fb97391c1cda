import { expect, test } from "vitest";
import { github } from "../../../engine/delivery/remote/forge/github.ts";
import { gitlab } from "../../../engine/delivery/remote/forge/gitlab.ts";
import { fitToPost } from "../../../engine/delivery/remote/posting.ts";
import { reply, serve, TOKEN } from "./host.ts";

import { by, hub, REPO } from "./hub.ts";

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
