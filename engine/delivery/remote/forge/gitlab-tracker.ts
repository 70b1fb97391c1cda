import * as z from "zod/mini";
import type { Account, Remark } from "../../../team/tracker/feedback.ts";
import type { Issue } from "../../../team/tracker/issues.ts";
import { type ForgeClient, maybe, text, unless, yesOrNo } from "./client.ts";
import { NOBODY, type Tracker } from "./tracker.ts";

const DEVELOPER = 30;

const user = maybe(z.object({ id: z.number(), username: z.string() }));
const described = z.object({ iid: z.number(), description: text, web_url: z.string(), state: z.string() });
const issue = z.extend(described, { title: z.string(), author: user });
const labelEvent = z.object({ id: z.number(), action: z.string(), user, label: maybe(z.object({ name: z.string() })) });
const mergeRequest = z.object({ state: z.string(), sha: text, merge_commit_sha: text, squash_commit_sha: text });
const line = maybe(z.number());
const note = z.object({
  id: z.number(),
  body: z.string(),
  author: user,
  system: z.boolean(),
  resolved: yesOrNo,
  position: maybe(z.object({ new_path: text, old_path: text, new_line: line, old_line: line })),
});
const discussion = z.object({ id: z.string(), individual_note: z.boolean(), notes: z.array(note) });

function accountOf(given: z.infer<typeof user>): Account {
  return given ? { name: given.username, id: given.id } : NOBODY;
}

function issueOf({ iid, title, description, author, web_url, state }: z.infer<typeof issue>): Issue {
  return {
    number: iid,
    title,
    body: description ?? "",
    author: accountOf(author),
    url: web_url,
    isOpen: state === "opened",
  };
}

export function gitlabTracker(client: ForgeClient, project: string): Tracker {
  const request = (number: number): string => `${project}/merge_requests/${number}`;
  return {
    async issues(labels) {
      const query = new URLSearchParams({ state: "opened", labels, sort: "asc" });
      return (await client.list(`${project}/issues?${query}`, issue)).map(issueOf);
    },
    issue: async (number) => issueOf(await client.get(`${project}/issues/${number}`, issue)),
    async labeller(number, label) {
      const events = await client.list(`${project}/issues/${number}/resource_label_events`, labelEvent);
      const last = events
        .sort((a, b) => a.id - b.id)
        .findLast((each) => each.action === "add" && each.label?.name === label);
      return last && accountOf(last.user);
    },
    async mayWrite({ id }) {
      const member =
        id &&
        (await unless([403, 404], client.get(`${project}/members/all/${id}`, z.object({ access_level: z.number() }))));
      return member ? member.access_level >= DEVELOPER : false;
    },
    async pull(number) {
      const { state, sha, merge_commit_sha, squash_commit_sha } = await client.get(request(number), mergeRequest);
      const head = sha ?? "";
      // One that was fast-forwarded has no commit of its own. `locked` is the moment of merging.
      if (state === "merged") return { state, head, mergeCommit: merge_commit_sha ?? squash_commit_sha ?? head };
      return { state: state === "closed" ? state : "open", head };
    },
    async endedPulls(head) {
      const all = await client.list(
        `${project}/merge_requests?${new URLSearchParams({ source_branch: head })}`,
        described,
      );
      return all.flatMap(({ iid, web_url, description, state }) =>
        state === "opened" ? [] : { number: iid, url: web_url, body: description ?? "" },
      );
    },
    describe: async (number, description) =>
      void (await client.send("PUT", request(number), { description }, z.unknown())),
    async remarks({ number, url }) {
      const discussions = await client.list(`${request(number)}/discussions`, discussion);
      const reviewers = await unless(
        [404],
        client.list(`${request(number)}/reviewers`, z.object({ user, state: z.string() })),
      );
      // A request for changes has no text of its own: its summary is a plain comment.
      const requesting = (reviewers ?? [])
        .filter(({ state }) => state === "requested_changes")
        .map((each) => each.user?.id);
      return discussions.flatMap(({ id: thread, individual_note, notes }) =>
        notes
          .filter(({ system }) => !system)
          .map(
            ({ id, body, author, resolved, position }): Remark => ({
              id: `note-${id}`,
              thread,
              kind: position ? "line" : !individual_note || requesting.includes(author?.id) ? "request" : "comment",
              author: accountOf(author),
              text: body,
              url: `${url}#note_${id}`,
              path: position?.new_path ?? position?.old_path ?? undefined,
              line: position?.new_line ?? position?.old_line ?? undefined,
              isSettled: resolved ?? false,
            }),
          ),
      );
    },
    async reply(number, { thread }, body) {
      await client.send(
        "POST",
        `${request(number)}/discussions/${encodeURIComponent(thread)}/notes`,
        { body },
        z.unknown(),
      );
    },
  };
}
