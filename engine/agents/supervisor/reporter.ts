import {
  noticeOfEnded,
  noticeOfOpen,
  noticeText,
  type RunNotice,
  runsInPlay,
} from "../../automation/workflows/attention.ts";
import { unpushedLandings } from "../../delivery/briefs/unpushed.ts";
import { type Judged, loopVerdict } from "../../delivery/loop/verdict.ts";
import { type Failure, failureText } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import type { Written } from "../../records/report/report.ts";
import { decideStopReported } from "../../team/briefs/rules.ts";
import { basesInPlay, branchOn, briefsOn, namedBase } from "../../team/briefs/scope.ts";
import { leftAfterRun } from "../../team/loop/person-reasons.ts";
import type { LoopVerdict } from "../../team/loop/verdict.ts";
import { USER } from "../../team/person/state.ts";
import type { Pull } from "../../team/remote/state.ts";
import { type EndCause, isLeftAlone } from "../../team/supervisor/ending.ts";
import { endedUnderSupervisor, endOfWorkflows, holdsUpWorkflows } from "../../team/workflows/supervised.ts";
import type { Notifier } from "./notifier.ts";
import type { SupervisorSetup } from "./supervisor.ts";

export interface SupervisorResult extends Written, LoopVerdict {
  outcome: EndCause["kind"];
  why: string;
  /** The open pull requests of briefs. */
  pulls: (Pull & {
    branch: string;
    /** The tasks that have landed on its branch, and are not on it yet. */
    unpushed: string[];
    /** How many of its comments did not address the team. */
    leftAlone?: number;
  })[];
}

const loadReport = () => import("../../records/report/report.ts");

export function pullsOf(session: Session, leftAlone?: ReadonlyMap<string, number>): Promise<SupervisorResult["pulls"]> {
  const pulls = session.state.briefBranches.flatMap(({ name: branch, pull }) => (pull ? { ...pull, branch } : []));
  return Promise.all(
    pulls.map(async (pull) => ({
      ...pull,
      unpushed: (await unpushedLandings(session.on(pull.branch))).map(({ task }) => task),
      leftAlone: leftAlone?.get(pull.branch),
    })),
  );
}

/** Writes the report or note with which a supervisor ends, and notifies the person. */
export class Reporter {
  /** By base: the STOP that was last reported. */
  private readonly announced = new Map<string, Written & { key: string }>();

  constructor(
    private readonly session: Session,
    private readonly notifier: Notifier,
    private readonly setup: SupervisorSetup,
  ) {}

  private keyOf(session: Session, { fingerprint, commit }: Judged): string {
    const turn = session.turn();
    return `${briefsOn(turn).map(({ number }) => number)} ${branchOn(turn) ? commit : fingerprint}`;
  }

  /** Each STOP is reported once. */
  isNews(session: Session, judged: Judged): boolean {
    const isKnown = this.announced.get(session.base.name)?.key === this.keyOf(session, judged);
    return !isKnown || decideStopReported(session.turn(), judged.commit).length > 0;
  }

  async announceStop(session: Session, judged: Judged): Promise<void> {
    // A branch that an earlier supervisor proved is no news to the person.
    const isNews = !branchOn(session.turn()) || decideStopReported(session.turn(), judged.commit).length > 0;
    const written = await this.writeStop(session);
    this.announced.set(session.base.name, { ...written, key: this.keyOf(session, judged) });
    await session.commitIfAny((turn) => decideStopReported(turn, judged.commit));
    if (!isNews) return;
    await this.notifier.notify("stop", written.report);
    this.notifier.say(
      `STOP${namedBase(session.turn()) ? ` on ${session.base.name}` : ""}. The report is in ${written.path}`,
    );
  }

  async conclude(cause: EndCause, leftAlone: ReadonlyMap<string, number>): Promise<SupervisorResult> {
    const { session } = this;
    const open = runsInPlay(session).map(({ runId }) => runId);
    const ofWorkflows = endOfWorkflows(session.state, cause, open);
    const outcome = ofWorkflows ?? cause;
    const { kind, why } = outcome;
    const briefs = basesInPlay(session).flatMap((base) =>
      briefsOn(session.on(base).turn()).map(({ number }) => number),
    );
    await session.commit(() => [
      { type: "supervisor.ended", outcome: kind, note: why, briefs: kind === "stop" ? briefs : undefined },
    ]);
    await this.notifier.follow();
    const isIdle =
      !ofWorkflows &&
      session.state.briefBranches.length === 0 &&
      isLeftAlone(session.turn(), this.setup.issues !== undefined);
    const { verdict, reasons: all }: LoopVerdict =
      kind === "stop" || isIdle ? ({ verdict: "STOP", reasons: [] } satisfies LoopVerdict) : await loopVerdict(session);
    const reasons = ofWorkflows ? all.filter(holdsUpWorkflows) : all;
    // `loop` would say CONTINUE for a reason that agents have given up on and asked the person about.
    return {
      outcome: kind,
      why,
      verdict: kind === "wait" ? "WAIT" : verdict,
      reasons,
      pulls: await pullsOf(session, leftAlone),
      ...(await (kind === "stop" && !outcome.isClosed && !ofWorkflows
        ? this.writeAll()
        : this.writeNote(outcome, reasons, ofWorkflows !== undefined))),
    };
  }

  /** Records nothing, since the error may be that the ledger cannot be written. */
  async reportError(failure: Failure): Promise<void> {
    const text = `The supervisor has ended on an error, with all work kept: ${failureText(failure)}`;
    this.notifier.say(text);
    await this.notifier.notify("wait", text).catch(() => {});
  }

  private async writeStop(session: Session): Promise<Written> {
    const { peers, hostChoice } = this.setup;
    const exported = peers.leads ? await (await import("../../records/audit/export.ts")).exportIfWanted(session) : [];
    const written = await (await loadReport()).stopReport(session, [
      ...this.runNotices().map(noticeText),
      ...exported,
      ...hostChoice.notes(),
    ]);
    if (peers.leads) await peers.share();
    return written;
  }

  /** The reports of every base, the latest brief's last. */
  private async writeAll(): Promise<Written> {
    const all: Written[] = [];
    for (const base of basesInPlay(this.session)) {
      const known = this.announced.get(base);
      const written = known ?? (await this.writeStop(this.session.on(base)));
      if (!known) await this.notifier.notify("stop", written.report);
      all.push(written);
    }
    return { report: all.map(({ report }) => report).join("\n"), path: all.at(-1)?.path ?? "" };
  }

  /** The workflow runs that are not done. */
  private runNotices(): RunNotice[] {
    const { session } = this;
    const failed = endedUnderSupervisor(session.state).filter(({ status }) => status === "failed");
    return [...failed.map(noticeOfEnded), ...runsInPlay(session).map((run) => noticeOfOpen(session, run))];
  }

  private async writeNote(cause: EndCause, reasons: LoopVerdict["reasons"], isOfWorkflows: boolean): Promise<Written> {
    const { kind } = cause;
    const runs = this.runNotices()
      .map(({ runId, message, fix = `teamwork workflow trace ${runId}` }) => ({ message, fix }))
      .filter(({ fix }) => !reasons.some((reason) => reason.fix === fix));
    const written = (await loadReport()).endNote(this.session, cause, [...runs, ...leftAfterRun(reasons)]);
    // An open question and a workflow have had their own notices, and whoever stopped the run knows.
    const told = kind === "wait" && (reasons.length > 0 || isOfWorkflows) && reasons.every(({ lane }) => lane === USER);
    if (kind !== "stopped" && !told) await this.notifier.notify(kind, written.report);
    return written;
  }
}
