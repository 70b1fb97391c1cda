import { join } from "node:path";
import { cannotAnswer } from "../failure.ts";
import { moreRows } from "../project/text/tasks.ts";
import { readText } from "../system/files/read.ts";
import { parseName } from "../team/roster/names.ts";
import { anyRun } from "../team/workflows/lookup.ts";
import { indent, lines, oneLine } from "../text.ts";
import { command, f } from "./core/command.ts";
import { eventLine } from "./parts/event-text.ts";
import { traceText } from "./parts/workflow-text.ts";

command({
  name: "trace",
  summary: "Show everything recorded about a task, criterion, test, pull request, run or workflow run",
  access: { effect: "reads", who: "anyone", from: "box" },
  args: ["id"],
  input: () => ({
    id: f.title("such as T-0007, AC-1, TS-0001, P-0001, R-0001 or W-0001"),
    limit: f.optional(f.whole("the most events to show, the latest; 0 shows all (default 50)").check(f.LONG_PAGE)),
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
      events.map((recorded) => eventLine(recorded, recorded.event)),
      moreRows(events.length, total),
      log && indent(log.trimEnd()),
    );
  },
});
