import { join } from "node:path";
import { cannotAnswer } from "../failure.ts";
import { moreRows } from "../project/text/tasks.ts";
import { readText } from "../system/files/read.ts";
import { findRole, parseName } from "../team/roster/names.ts";
import { Subject } from "../team/subjects.ts";
import { closedTasks } from "../team/tasks/lookup.ts";
import { anyRun } from "../team/workflows/lookup.ts";
import { indent, lines, oneLine, short } from "../text.ts";
import { command } from "./core/command.ts";
import * as f from "./core/fields.ts";
import { eventLine } from "./parts/event-text.ts";
import { traceText } from "./parts/workflow-text.ts";

const trace = command({
  name: "trace",
  summary: "Show everything recorded about a task, criterion, test, pull request, run or workflow run",
  effect: "reads",
  args: ["id"],
  input: () => ({
    id: f.title("such as T-0007, AC-1, TS-0001, P-0001, R-0001 or W-0001"),
    limit: f.optional(f.whole("the most events to show, the latest; 0 shows all (default 50)")),
  }),
  async run({ id: typed, limit }, session) {
    const { state, team } = session;
    const [, prefix, id = ""] = /^(?:(.+)[: ](?=T-))?([A-Z]+-[\w.-]+)$/.exec(typed) ?? [];
    if (prefix) parseName(prefix);
    const all = id === "" ? [] : state.past(id);
    if (all.length === 0 && anyRun(state, typed))
      return { id: typed, ...(await import("../automation/workflows/report.ts")).traceOf(session, typed, limit) };
    if (all.length === 0)
      throw cannotAnswer(
        "unknown-id",
        `Nothing is recorded about "${oneLine(typed, 80)}".`,
        "Give an exact id, such as T-0007.",
      );
    const log = id.startsWith("R-") ? readText(join(team.paths.logs, `${id}.log`)) : undefined;
    return { id, events: f.paged(all.toReversed(), limit).reverse(), total: all.length, log };
  },
  text(result) {
    if ("trail" in result) return traceText(result);
    const { events, total, log } = result;
    return lines(
      events.map((happening) => eventLine(happening, happening.event)),
      moreRows(events.length, total),
      log && indent(log.trimEnd()),
    );
  },
});

const archive = command({
  name: "archive",
  summary: "List closed tasks, the latest first: who did each, who passed it, and its commit",
  effect: "reads",
  args: ["agent"],
  input: () => ({ agent: f.optional(f.name("only what this instance, or role, did or reviewed")), limit: f.limit() }),
  run({ agent, limit = 50 }, { state }) {
    const name = agent?.toLowerCase();
    if (name !== undefined && !state.roster.retired.includes(name)) findRole(state.roster, name);
    const involved = (lane = ""): boolean => lane === name || lane.replace(/-\d+$/, "") === name;
    const all = closedTasks(state, (name === undefined && limit) || undefined).filter(
      ({ event }) => name === undefined || involved(event.owner) || event.reviewedBy?.some(involved),
    );
    const tasks = f
      .paged(all.toReversed(), limit)
      .map(({ at, event: { type: _, task: id, stranded: _s, ...rest } }) => ({ id, ...rest, closedAt: at }));
    return { tasks, total: name === undefined ? state.countPast(Subject.closed) : all.length };
  },
  text: ({ tasks, total }) =>
    lines(
      tasks.map(({ id, how, mergeCommit, owner, reviewedBy = [], title, reason }) => {
        const who = [
          owner && `by ${owner}`,
          reviewedBy.length > 0 && `passed by ${reviewedBy.join(" and ")}`,
          reason && oneLine(reason, 80),
        ]
          .filter(Boolean)
          .join(", ");
        return `${id} ${how}${mergeCommit ? ` ${short(mergeCommit)}` : ""}: ${oneLine(title, 80)}${who && ` (${who})`}`;
      }),
      moreRows(tasks.length, total),
    ) || "No closed tasks.",
});

export const commands = [trace, archive];
