import * as z from "zod/mini";
import type { RunTrace } from "../../automation/workflows/report.ts";
import type { RunRow, RunStatus } from "../../automation/workflows/rows.ts";
import { Exit, type ExitCode } from "../../failure.ts";
import { moreRows } from "../../project/text/tasks.ts";
import { duration } from "../../team/lanes/usage.ts";
import type { TrailEntry } from "../../team/workflows/trail.ts";
import { commandLine, indent, lines, oneLine, table } from "../../text.ts";
import { f } from "../core/command.ts";

export function runId(help = "the run"): z.ZodMiniString<string> {
  const expected = "expected a run id of up to 64 letters, digits, dots, hyphens and underscores";
  return f.about(z.string().check(z.regex(/^[A-Za-z\d][\w.-]{0,63}$/, expected)), help);
}

export const STATUS_EXITS: Record<RunStatus, ExitCode> = {
  ...{ done: Exit.yes, failed: Exit.no, cancelled: Exit.no },
  ...{ waiting: Exit.waiting, running: Exit.running, lost: Exit.running },
};

function remark({ kind, status, waitingFor, note = "", runId: id }: RunRow): string {
  if (status === "lost" && kind === "workflow") return `teamwork workflow continue ${id}`;
  return status === "waiting" ? `waits for ${waitingFor.join(", ")}` : oneLine(note, 100);
}

export function runTable(rows: readonly RunRow[]): string[] {
  const cells = rows.map((row) => [
    ...[row.runId, row.name, oneLine(row.owner ?? "-", 20), oneLine(row.label ?? "-", 30)],
    ...[row.status, row.state, duration(row.seconds * 1000), remark(row)],
  ]);
  return rows.length === 0 ? [] : table([["run", "what", "owner", "label", "status", "state", "for", ""], ...cells]);
}

function visitText({ at, state, iteration, trigger, actions }: TrailEntry): string {
  return lines(
    `${at.slice(0, 19)}Z ${state}${iteration > 1 ? ` (${iteration})` : ""}${trigger ? `, on ${oneLine(trigger, 80)}` : ""}`,
    actions.map(({ slot, kind, status, text = "", command, run, tail }) => {
      const guard = slot.startsWith("guard");
      const what = command === undefined ? oneLine(text, 300) : `${commandLine(command, 120)} (${run}, ${text})`;
      const end = tail && !guard ? indent(tail.split("\n").slice(-5).join("\n"), "    | ") : undefined;
      return lines(`  ${guard ? "guard" : kind} ${status}: ${what}`, end);
    }),
  );
}

export function traceText({ runId: id, workflow, status, finalState, note, next, trail, total }: RunTrace): string {
  return lines(
    moreRows(trail.length, total),
    trail.map(visitText),
    `${id} (${workflow}) is ${status} in ${finalState}.${note ? ` ${oneLine(note, 300)}` : ""}`,
    status !== "failed" && next && `Next: ${next}`,
  );
}
