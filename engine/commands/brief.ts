import { badInput } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { detail } from "../project/text/tasks.ts";
import { decideCloseBrief } from "../team/briefs/closing.ts";
import { findBrief } from "../team/briefs/lookup.ts";
import { branchOn } from "../team/briefs/scope.ts";
import { count, indent, lines } from "../text.ts";
import { command, f } from "./core/command.ts";
import { briefLine, briefRows, rowOf } from "./parts/brief-rows.ts";
import { listCommand } from "./parts/list.ts";

command({
  name: "brief add",
  summary: "Record what the user asked for; each brief needs criteria of its own",
  access: { effect: "records", who: "person", from: "mcp" },
  args: ["text"],
  input: () => ({
    text: f.text("the user's words"),
    branch: f.optional(f.title("cut this branch from the team's base for its work; no checkout is touched")),
    quick: f.limited(
      { effect: "runs" },
      f.flag("for a small change: no plan, but one task, which is started for a developer and printed"),
    ),
  }),
  slow: ({ quick }) => quick === true,
  async run({ text, branch, quick }, session) {
    const { addBrief } = await import("../delivery/briefs/add.ts");
    const brief = await addBrief(session, { text, branch, isQuick: quick });
    const task = brief.quick;
    const assignment = task && (await (await import("../agents/packets/next.ts")).startQuick(session, task));
    return { brief: rowOf(session.turn(), brief), task: task && detail(session, task), assignment };
  },
  text: ({ brief: { number, base, from }, assignment }) =>
    lines(
      `Recorded brief ${number}. Its work lands on ${base}${from ? `, cut from ${from}` : ""}.`,
      assignment ?? `Next: teamwork criteria add --text "<what must be true>" --check "<command>" --brief ${number}`,
    ),
});

listCommand("briefs", {
  name: "brief list",
  summary: "Show the briefs, each with its branch, its pull request and how it stands",
  access: { effect: "reads", who: "anyone", from: "box" },
  run: async (_, session) => ({ briefs: await briefRows(session) }),
  text: ({ briefs }) => lines(briefs.map((brief) => `${briefLine(brief)}:\n${indent(brief.text)}`)) || "No brief yet.",
});

function onlyOpenBrief({ state }: Session): number {
  const open = state.briefs.list.filter(({ closed }) => !closed);
  if (open[0] && open.length === 1) return open[0].number;
  throw badInput(
    `No brief was named, and the team has ${count(open.length, "open one")}.`,
    "Give its number; `teamwork brief list` has them.",
  );
}

function ending(verb: "close" | "drop", summary: string): void {
  command({
    name: `brief ${verb}`,
    summary,
    access: { effect: "changes", who: "person", from: "mcp" },
    onBoard: ["brief", "reason"],
    args: ["brief"],
    input: () => ({ brief: f.brief("its number (default: the only open one)"), reason: f.optional(f.text("why")) }),
    async run({ brief: given, reason }, session) {
      const { closeBriefs, recordMerges } = await import("../delivery/briefs/close.ts");
      const number = given ?? onlyOpenBrief(session);
      const wasOpen = !findBrief(session.state, number).closed;
      await recordMerges(session);
      const { closed, base, landings, reverted = [] } = findBrief(session.state, number);
      const pull = branchOn({ state: session.state, base: base ?? "" })?.pull;
      const end = { how: verb === "drop" ? "dropped" : "closed", into: base ?? session.settings.Base, reason } as const;
      // One that turns out to be merged has just been closed as that.
      const { events = [], notes = [] } =
        wasOpen && closed ? {} : await closeBriefs(session, (turn) => decideCloseBrief(turn, number, end));
      const dropped = events.flatMap((event) => (event.type === "task.closed" ? event.task : []));
      const [other] = branchOn({ state: session.state, base: base ?? "" })?.briefs ?? [];
      const ofPull = other
        ? `stays brief ${other}'s, and \`teamwork run\` brings it up to date`
        : "is no longer followed, and is yours to merge or close";
      const isLeft = landings > reverted.length && !closed;
      return {
        brief: rowOf(session.turn(), findBrief(session.state, number)),
        dropped,
        notes: [
          ...notes,
          ...(isLeft
            ? [`What it landed stays on ${end.into}. \`teamwork task revert <task> --reason "<why>"\` takes one out.`]
            : []),
          ...(pull ? [`Its pull request ${ofPull}: ${pull.url}`] : []),
        ],
      };
    },
    text: ({ brief, dropped, notes }) =>
      lines(`${briefLine(brief)}.`, dropped.length > 0 && `Dropped with it: ${dropped.join(", ")}.`, notes),
  });
}

ending("close", "End a brief; its criteria that passed stay, as regression checks wherever its work went");
ending("drop", "Give up a brief with its open tasks and its criteria; its branch and commits are kept");
