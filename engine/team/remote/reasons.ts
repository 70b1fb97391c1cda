import { count, oneLine, short, some } from "../../text.ts";
import { branchOn, isAtRest } from "../briefs/scope.ts";
import { type LoopFacts, READ_CI, type Reason, type ReasonCode, VERIFY } from "../loop/reason.ts";
import { USER } from "../person/state.ts";
import { laneFor } from "../roster/names.ts";
import { taskAbout, taskWithKey } from "../tasks/lookup.ts";
import type { Turn } from "../turn.ts";
import { AUDITOR, alertKey, alertLine, dismissSteps, openAlerts, readerOf, staleScanners } from "./alerts.ts";
import { isCiRequired, RED_CI, shipCommand, shipper } from "./rules.ts";

const MOST_ALERTS = 20;

/** From the ledger alone: `loop` never asks the forge. */
export function ciReasons(turn: Turn, { fingerprint }: LoopFacts): Reason[] {
  // A brief's own branch meets CI in its pull request.
  if (!isCiRequired(turn) || branchOn(turn) || isAtRest(turn)) return [];
  const { ci, shipped } = turn.state.shipping;
  const { base } = turn;
  const about = (code: ReasonCode, message: string, fix: string, lane = shipper(turn)): Reason[] => [
    { code, subject: "ci", message, fix, lane },
  ];
  if (!ci || ci.fingerprint !== fingerprint) {
    return shipped && shipped.fingerprint === fingerprint
      ? about("ci-unread", `CI has not been read for ${short(shipped.commit)}.`, READ_CI)
      : about(
          "ci-unread",
          `CI is required, and ${base} has not been shipped as it is now. A supervisor's lane may not ship, and leaves that to the person.`,
          shipCommand(turn),
        );
  }
  if (ci.result === "green") return [];
  const at = short(ci.commit);
  if (ci.result === "none") return about("ci-unread", `CI had run no job for ${at}.`, READ_CI);
  if (ci.result === "manual")
    return about("ci-unread", `CI for ${at} waits for you to start a job on the host.`, READ_CI, USER);
  if (ci.result !== "red") return about("ci-unread", `CI was still running for ${at}.`, READ_CI);
  const failed = ci.jobs.flatMap(({ name, result }) => (result === "failed" ? oneLine(name, 60) : []));
  const task = taskAbout(turn, RED_CI);
  return about("ci-red", `CI is red at ${at}: ${some(failed)}.`, task ? `teamwork task show ${task.id}` : READ_CI);
}

export function alertReasons(turn: Turn, { fingerprint }: LoopFacts): Reason[] {
  const { state } = turn;
  const lane = laneFor(state.roster, AUDITOR);
  const open = openAlerts(state);
  const reasons = open.slice(0, MOST_ALERTS).map((alert): Reason => {
    const { id } = alert;
    const task = taskWithKey(state, alertKey(id));
    const about = (fix: string, more = ""): Reason => ({
      code: "alert-open",
      subject: id,
      message: `Open alert ${alertLine(alert)}${more}`,
      fix,
      lane,
    });
    if (task === undefined) return about(`${readerOf(id)} --commit`);
    if (state.tasks.get(task)) return about(`teamwork task show ${task}`);
    return about(readerOf(id), ` (${task} is closed; if it is a false alarm: ${dismissSteps(state, id)})`);
  });
  const next = open[MOST_ALERTS];
  if (next) {
    const message = `${count(open.length - MOST_ALERTS, "more open alert")}.`;
    reasons.push({ code: "alert-open", subject: "alerts", message, fix: `${readerOf(next.id)} --commit`, lane });
  }
  const stale = isAtRest(turn) ? [] : staleScanners(turn, fingerprint);
  if (stale.length > 0) {
    const message = `${turn.base}, as it is now, has not been scanned by ${some(stale)}.`;
    reasons.push({ code: "scan-stale", subject: "scan", message, fix: VERIFY, lane });
  }
  return reasons;
}
