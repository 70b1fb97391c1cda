import { loopVerdict } from "../../delivery/loop/verdict.ts";
import type { Failure } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import type { LoopVerdict } from "../../team/loop/verdict.ts";
import { USER } from "../../team/person/state.ts";
import type { EndCause } from "../../team/supervisor/ending.ts";
import type { Notifier } from "./notifier.ts";
import type { Written } from "./report.ts";
import type { SupervisorSetup } from "./supervisor.ts";

export interface SupervisorResult extends Written, LoopVerdict {
  outcome: EndCause["kind"];
  why: string;
}

/** Writes the report or note with which a supervisor ends, and notifies the person. */
export class Reporter {
  private announced?: string;

  constructor(
    private readonly session: Session,
    private readonly notifier: Notifier,
    private readonly setup: SupervisorSetup,
  ) {}

  private keyOf(fingerprint: string | undefined): string {
    return `${this.session.state.briefs.list.length} ${fingerprint}`;
  }

  /** A supervisor that stays reports each STOP once. */
  isNews(fingerprint: string | undefined): boolean {
    return this.announced !== this.keyOf(fingerprint);
  }

  async announceStop(fingerprint: string | undefined): Promise<undefined> {
    this.announced = this.keyOf(fingerprint);
    const { path } = await this.write({ kind: "stop", why: "" }, []);
    if (!this.session.state.briefs.list.every(({ finished }) => finished))
      await this.session.commit(() => [{ type: "stop.reported" }]);
    this.notifier.say(`STOP. The report is in ${path}`);
  }

  async conclude(outcome: EndCause): Promise<SupervisorResult> {
    const { session } = this;
    const { kind, why } = outcome;
    await session.commit(() => [{ type: "supervisor.ended", outcome: kind, note: why }]);
    await this.notifier.follow();
    const { verdict, reasons } =
      kind === "stop" ? ({ verdict: "STOP", reasons: [] } satisfies LoopVerdict) : await loopVerdict(session);
    const yoursFirst = reasons.toSorted((a, b) => Number(b.lane === USER) - Number(a.lane === USER));
    // `loop` would say CONTINUE for a reason that agents have given up on and asked the person about.
    return {
      outcome: kind,
      why,
      verdict: kind === "wait" ? "WAIT" : verdict,
      reasons,
      ...(await this.write(outcome, yoursFirst)),
    };
  }

  /** Records nothing, since the error may be that the ledger cannot be written. */
  async reportError({ message, hint }: Failure): Promise<void> {
    const text = `The supervisor has ended on an error, with all work kept: ${message} ${hint}`;
    this.notifier.say(text);
    await this.notifier.notify("wait", text).catch(() => {});
  }

  private async write({ kind, why }: EndCause, reasons: LoopVerdict["reasons"]): Promise<Written> {
    const { session, notifier } = this;
    const { pauseNote, stopReport } = await import("./report.ts");
    const exports = kind === "stop" && this.setup.peers.leads;
    const written =
      kind === "stop"
        ? await stopReport(session, this.setup.hostChoice.notes(), exports)
        : pauseNote(session, why, reasons);
    if (exports) await this.setup.peers.share();
    // An open question has had its own notice, and whoever stopped the run knows.
    const told =
      kind === "stopped" || (kind === "wait" && reasons.length > 0 && reasons.every(({ lane }) => lane === USER));
    if (!told) await notifier.notify(kind, written.report);
    return written;
  }
}
