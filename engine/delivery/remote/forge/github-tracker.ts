import * as z from "zod/mini";
import { type ForgeClient, maybe, text } from "./client.ts";
import {
  accountOf,
  comment,
  endedPull,
  endedPullOf,
  hubTracker,
  isSameLabel,
  remarkOf,
  review,
  user,
} from "./hub-tracker.ts";
import { isWithdrawn, type Tracker } from "./tracker.ts";

const event = z.object({ event: z.string(), actor: user, label: maybe(z.object({ name: text })) });
const number = maybe(z.number());
const lineComment = z.extend(comment, {
  path: z.string(),
  line: number,
  original_line: number,
  in_reply_to_id: number,
  pull_request_review_id: number,
});

export function githubTracker(client: ForgeClient, repo: string): Tracker {
  return {
    ...hubTracker(client, repo),
    async labeller(issue, label) {
      const events = await client.list(`${repo}/issues/${issue}/events`, event);
      const last = events.findLast((each) => each.event === "labeled" && isSameLabel(each.label?.name, label));
      return last && accountOf(last.actor);
    },
    async endedPulls(head) {
      const query = new URLSearchParams({
        state: "closed",
        head: `${client.address.repository.split("/")[0]}:${head}`,
      });
      return (await client.list(`${repo}/pulls?${query}`, endedPull)).map(endedPullOf);
    },
    async remarks({ number: pull }) {
      const reviews = await client.list(`${repo}/pulls/${pull}/reviews`, review);
      const onLines = await client.list(`${repo}/pulls/${pull}/comments`, lineComment);
      const talk = await client.list(`${repo}/issues/${pull}/comments`, comment);
      // The token's own user is shown the review that they are still writing.
      const drafts = reviews.filter(({ state }) => state === "PENDING").map(({ id }) => id);
      return [
        ...reviews
          .filter(({ id }) => !drafts.includes(id))
          .map((each) => {
            const isRequest = each.state === "CHANGES_REQUESTED";
            return {
              ...remarkOf(isRequest ? "request" : "comment", "review", each),
              isSettled: isRequest && isWithdrawn(reviews, each),
            };
          }),
        ...onLines
          .filter((each) => !drafts.includes(each.pull_request_review_id ?? 0))
          .map((each) => ({
            ...remarkOf("line", "line", each),
            thread: `line-${each.in_reply_to_id ?? each.id}`,
            path: each.path,
            line: each.line ?? each.original_line ?? undefined,
          })),
        ...talk.map((each) => remarkOf("comment", "comment", each)),
      ];
    },
    async reply(pull, { kind, thread }, body) {
      const path =
        kind === "line" ? `pulls/${pull}/comments/${thread.slice("line-".length)}/replies` : `issues/${pull}/comments`;
      await client.send("POST", `${repo}/${path}`, { body }, z.unknown());
    },
  };
}
