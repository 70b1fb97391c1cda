import * as z from "zod/mini";
import type { Pull } from "../../../team/remote/state.ts";
import type { Account, Remark } from "../../../team/tracker/feedback.ts";
import type { Issue } from "../../../team/tracker/issues.ts";
import { type ForgeClient, maybe, text, unless } from "./client.ts";
import { NOBODY, type Tracker } from "./tracker.ts";

/** What GitHub and Gitea, whose API follows GitHub's, have in common. */

export const user = maybe(z.object({ login: z.string() }));
export const comment = z.object({ id: z.number(), user, body: text, html_url: text });
export const review = z.extend(comment, { state: z.string() });
export const endedPull = z.object({
  number: z.number(),
  html_url: z.string(),
  body: text,
  head: z.object({ ref: z.string() }),
});
const issue = z.object({
  number: z.number(),
  title: z.string(),
  body: text,
  user,
  html_url: z.string(),
  state: z.string(),
  pull_request: z.optional(z.unknown()),
  labels: maybe(z.array(z.union([z.string(), z.object({ name: text })]))),
});
const pull = z.object({
  state: z.string(),
  merged: z.boolean(),
  merge_commit_sha: text,
  head: z.object({ sha: z.string() }),
});

export function accountOf(given: z.infer<typeof user>): Account {
  return given ? { name: given.login } : NOBODY;
}

export function isSameLabel(one: string | null | undefined, other: string): boolean {
  return one?.toLowerCase() === other.toLowerCase();
}

export function remarkOf(
  kind: Remark["kind"],
  name: string,
  { id, user: by, body, html_url }: z.infer<typeof comment>,
): Remark {
  return {
    id: `${name}-${id}`,
    thread: `${name}-${id}`,
    kind,
    author: accountOf(by),
    text: body ?? "",
    url: html_url ?? "",
  };
}

export function endedPullOf({ number, html_url, body }: z.infer<typeof endedPull>): Pull & { body: string } {
  return { number, url: html_url, body: body ?? "" };
}

function issueOf({ number, title, body, user: by, html_url, state, pull_request }: z.infer<typeof issue>): Issue {
  return {
    number,
    title,
    body: body ?? "",
    author: accountOf(by),
    url: html_url,
    isOpen: state === "open" && !pull_request,
  };
}

export function hubTracker(
  client: ForgeClient,
  repo: string,
): Pick<Tracker, "issues" | "issue" | "mayWrite" | "pull" | "describe"> {
  return {
    async issues(label) {
      const listed = await client.list(
        `${repo}/issues?${new URLSearchParams({ state: "open", labels: label })}`,
        issue,
      );
      // Gitea passes over a label that does not exist, and lists every issue.
      const labelled = listed.filter(({ labels }) =>
        labels?.some((each) => isSameLabel(typeof each === "string" ? each : each.name, label)),
      );
      return labelled
        .map(issueOf)
        .filter(({ isOpen }) => isOpen)
        .sort((a, b) => a.number - b.number);
    },
    issue: async (number) => issueOf(await client.get(`${repo}/issues/${number}`, issue)),
    async mayWrite({ name }) {
      const path = `${repo}/collaborators/${encodeURIComponent(name)}/permission`;
      const found =
        name === "" ? undefined : await unless([403, 404], client.get(path, z.object({ permission: z.string() })));
      return ["write", "admin", "owner"].includes(found?.permission ?? "");
    },
    async pull(number) {
      const { state, merged, merge_commit_sha, head } = await client.get(`${repo}/pulls/${number}`, pull);
      if (merged) return { state: "merged", head: head.sha, mergeCommit: merge_commit_sha ?? undefined };
      return { state: state === "open" ? "open" : "closed", head: head.sha };
    },
    describe: async (number, body) =>
      void (await client.send("PATCH", `${repo}/pulls/${number}`, { body }, z.unknown())),
  };
}
