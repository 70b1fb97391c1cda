import { setTimeout as sleep } from "node:timers/promises";
import { loopVerdict } from "../../delivery/loop/verdict.ts";
import type { Session } from "../../project/session.ts";
import { isSupervised } from "../../project/supervision.ts";
import { endNote, stopReport } from "../../records/report/report.ts";
import { baseOfBrief } from "../../team/briefs/scope.ts";
import { leftAfterRun } from "../../team/loop/person-reasons.ts";
import { type Handed, standingOfHanded } from "../../team/supervisor/handed.ts";
import { printable } from "../../text.ts";
import { headline, stamped } from "./narration.ts";
import { pullsOf, type SupervisorResult } from "./reporter.ts";

const LOOK_MS = 300;

/**
 * A second `run` has given its brief to the live supervisor, and follows the ledger until that brief has an outcome.
 * It gives none where the supervisor has gone without one, so that the caller can take over.
 */
export async function awaitBrief(session: Session, handed: Handed): Promise<SupervisorResult | undefined> {
  const { team, caller } = session;
  for (let told = team.head, judged = 0; ; await sleep(LOOK_MS)) {
    const isAlive = isSupervised(team.paths);
    await team.refresh();
    const records = team.head.seq > told.seq ? await team.store.last(team.head, team.head.seq - told.seq) : [];
    told = team.head;
    const events = records.flatMap((record) => record.events);
    for (const { events: own, by, at } of records)
      for (const line of own.flatMap((event) => headline(event, by) ?? []))
        caller.narrate?.(printable(stamped(line, at)));

    const { brief, end } = standingOfHanded(session.turn(), handed, events);
    const own = session.on(baseOfBrief(session, brief ?? 0));
    const pulls = async () => (await pullsOf(session)).filter(({ branch }) => branch === own.base.name);
    if (end?.kind === "stop" && !end.isClosed)
      return { pulls: await pulls(), ...(await stopOutcome(own, end.why, [])) };
    const mayWait = end !== undefined || (judged !== told.seq && Object.keys(team.state.questions).length > 0);
    judged = told.seq;
    const { verdict = end?.kind === "stop" ? "STOP" : "CONTINUE", reasons = [] } =
      mayWait && brief && !end?.isClosed ? await loopVerdict(own, { base: own.base.name }) : {};
    const isLaneOnIt = Object.values(team.state.lanes.running).some((run) => run.brief === brief);
    const cause =
      end ??
      (verdict === "WAIT" && !isLaneOnIt
        ? ({ kind: "wait", why: "Only a person can go on from here." } as const)
        : undefined);
    if (cause)
      return {
        outcome: cause.kind,
        why: cause.why,
        verdict: cause.kind === "wait" ? "WAIT" : verdict,
        reasons,
        pulls: await pulls(),
        ...endNote(own, cause, leftAfterRun(reasons)),
      };
    if (!isAlive) return undefined;
  }
}

/** A run answers for the brief that it was given, though other briefs wait for the person. */
export async function ownOutcome(
  session: Session,
  handed: Handed,
  ending: SupervisorResult,
): Promise<SupervisorResult> {
  const { brief = 0, end } = standingOfHanded(session.turn(), handed, []);
  const own = session.on(baseOfBrief(session, brief));
  if (end?.kind !== "stop" || end.isClosed || (await loopVerdict(own, { base: own.base.name })).verdict !== "STOP")
    return ending;
  return { ...ending, ...(await stopOutcome(own, end.why, [`Other work waits for you: ${ending.path}`])) };
}

async function stopOutcome(own: Session, why: string, notes: string[]): Promise<Omit<SupervisorResult, "pulls">> {
  return { outcome: "stop", why, verdict: "STOP", reasons: [], ...(await stopReport(own, notes)) };
}
