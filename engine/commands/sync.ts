import { Exit } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { HAND, type RejectedEdit } from "../team/edits/state.ts";
import type { TeamEvent } from "../team/events.ts";
import { requireRight } from "../team/turn.ts";
import { count, lines, oneLine } from "../text.ts";
import { command, f } from "./core/command.ts";

const MOST_SHOWN = 50;

function described(event: TeamEvent): string | undefined {
  switch (event.type) {
    case "task.added":
      return `${event.task} added: ${oneLine(event.title, 100)}`;
    case "task.changed":
      return `${event.task} changed: ${Object.keys(event.changes).join(", ")}`;
    case "memory.saved":
      return `${event.entry.id} ${event.was ? "changed" : "added"}: ${oneLine(event.entry.text, 100)}`;
    case "note.added":
    case "note.removed":
      return `Note ${event.type === "note.added" ? "added to" : "removed from"} ${event.view}: ${oneLine(event.text, 60)}`;
    default:
      return undefined;
  }
}

/** Every commit first takes in hand edits, so an empty commit is enough to sync. */
async function takeIn(session: Session, clear: boolean): Promise<{ typed: TeamEvent[]; cleared: number }> {
  const { head, store, state } = session.team;
  const seen = state.edits.rejected.length;
  const { length: cleared } = await session.commit((turn) => {
    if (!clear || seen === 0) return [];
    requireRight(turn, "dispatch", "clear rejected edits");
    // Clear nothing if this commit rejected more edits, since the user has not seen those yet.
    return turn.state.edits.rejected.length === seen ? [{ type: "edit.cleared" }] : [];
  });
  const typed: TeamEvent[] = [];
  for await (const { records } of store.read(head))
    for (const { by, events } of records) if (by === HAND) typed.push(...events);
  return { typed, cleared: cleared && seen };
}

function rejectedLines({ view, line, text, why, keptAt }: RejectedEdit): string {
  return `Rejected ${view}:${line}: ${oneLine(text, 100)}\n  ${why} Kept at ${keptAt}.`;
}

command({
  name: "sync",
  summary: "Take in hand edits to the Markdown views, and write every view that is missing",
  access: { effect: "records", who: "anyone", from: "mcp" },
  input: () => ({ clear: f.flag("clear the rejected edits that were already reported") }),
  async run({ clear = false }, session) {
    const { typed, cleared } = await takeIn(session, clear);
    return {
      taken: typed.flatMap((event) => described(event) ?? []),
      rejected: session.state.edits.rejected,
      newlyRejected: typed.filter(({ type }) => type === "edit.rejected").length,
      cleared,
    };
  },
  text: ({ taken, rejected, cleared }) =>
    lines(
      taken.length === 0 ? "No edit was taken in." : `Took in ${count(taken.length, "edit")}.`,
      taken.slice(0, MOST_SHOWN).map((each) => `  ${each}`),
      taken.length > MOST_SHOWN && `  and ${taken.length - MOST_SHOWN} more`,
      cleared > 0 && `Cleared ${count(cleared, "rejected edit")}.`,
      rejected.slice(-MOST_SHOWN).map(rejectedLines),
      rejected.length > 0 &&
        `Once you have seen ${count(rejected.length, "rejected edit")}, run \`teamwork sync --clear\`.`,
    ),
  exit: ({ newlyRejected }) => (newlyRejected > 0 ? Exit.no : Exit.yes),
});
