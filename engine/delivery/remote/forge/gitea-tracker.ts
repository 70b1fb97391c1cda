import * as z from "zod/mini";
import type { Remark } from "../../../team/tracker/feedback.ts";
import { type ForgeClient, maybe, text, yesOrNo } from "./client.ts";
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

const event = z.object({ type: z.string(), user, body: text, label: maybe(z.object({ name: text })) });
const ownReview = z.extend(review, { comments_count: z.number(), dismissed: yesOrNo });
/** `position` is a line of the new file. Where it is 0, `original_position` is one of the old. */
const lineComment = z.extend(comment, {
  path: z.string(),
  position: z.number(),
  original_position: z.number(),
  resolver: user,
});

/** Gitea has no thread but a place in the diff: whatever is said of one line is shown together. */
export function giteaTracker(client: ForgeClient, repo: string): Tracker {
  return {
    ...hubTracker(client, repo),
    async labeller(issue, label) {
      // Asked for no page, it gives the whole timeline. Its pages do not say how many there are.
      const events = (await client.get(`${repo}/issues/${issue}/timeline`, maybe(z.array(event)))) ?? [];
      const last = events.findLast(
        (each) => each.type === "label" && each.body === "1" && isSameLabel(each.label?.name, label),
      );
      return last && accountOf(last.user);
    },
    async endedPulls(head) {
      const latest = await client.get(`${repo}/pulls?state=closed&sort=recentupdate&limit=50`, z.array(endedPull));
      return latest.filter((each) => each.head.ref.startsWith("refs/") || each.head.ref === head).map(endedPullOf);
    },
    async remarks({ number: pull }) {
      const reviews = (await client.list(`${repo}/pulls/${pull}/reviews`, ownReview)).filter(
        ({ state }) => state !== "PENDING",
      );
      const onLines: z.infer<typeof lineComment>[] = [];
      for (const { id } of reviews.filter(({ comments_count }) => comments_count > 0))
        onLines.push(...(await client.get(`${repo}/pulls/${pull}/reviews/${id}/comments`, z.array(lineComment))));
      const talk = await client.list(`${repo}/issues/${pull}/comments`, comment);
      const threadOf = ({ position, original_position, path }: (typeof onLines)[number]): string =>
        `${position || -original_position}:${path}`;
      const resolved = onLines.filter(({ resolver }) => resolver).map(threadOf);
      return [
        ...reviews.map((each): Remark => {
          const isRequest = each.state === "REQUEST_CHANGES";
          // A reviewer's newer request dismisses their older one, which is then still to be met.
          const isRenewed = reviews.some(
            ({ id, state, user: by }) => id > each.id && state === each.state && by?.login === each.user?.login,
          );
          const isSettled = isRequest && (isWithdrawn(reviews, each) || (Boolean(each.dismissed) && !isRenewed));
          return { ...remarkOf(isRequest ? "request" : "comment", "review", each), isSettled };
        }),
        ...onLines
          .sort((a, b) => a.id - b.id)
          .map((each) => ({
            ...remarkOf("line", "line", each),
            thread: threadOf(each),
            path: each.path,
            line: each.position || each.original_position,
            isSettled: resolved.includes(threadOf(each)),
          })),
        ...talk.map((each) => remarkOf("comment", "comment", each)),
      ];
    },
    async reply(pull, { kind, thread, path }, body) {
      const line = Number.parseInt(thread, 10);
      const place = line < 0 ? { old_position: -line } : { new_position: line };
      if (kind === "line")
        await client.send(
          "POST",
          `${repo}/pulls/${pull}/reviews`,
          { event: "COMMENT", comments: [{ path, body, ...place }] },
          z.unknown(),
        );
      else await client.send("POST", `${repo}/issues/${pull}/comments`, { body }, z.unknown());
    },
  };
}
