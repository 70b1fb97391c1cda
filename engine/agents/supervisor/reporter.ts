import { loopVerdict } from "../../commands/loop.ts";
import type { Failure } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import type { LoopVerdict } from "../../team/loop/verdict.ts";
import { USER } from "../../team/person/state.ts";
import type { Outfit } from "../hosts/choice.ts";
import type { Person } from "./notifier.ts";
import type { Fleet } from "./peers.ts";
import type { Written } from "./report.ts";

export interface Outcome {
  kind: "stop" | "cap" | "wait" | "stopped";
  why: string;
}

export interface Ending extends Written, LoopVerdict {
  outcome: Outcome["kind"];
  why: string;
}

/** The report, the note and the word to the person, with which a run ends. */
export class Endings {
  private readonly session: Session;
  private readonly person: Person;
  private readonly outfit: Outfit;
  private readonly fleet: Fleet;
  private announced?: string;

  constructor(session: Session, person: Person, outfit: Outfit, fleet: Fleet) {
    this.session = session;
    this.person = person;
    this.outfit = outfit;
    this.fleet = fleet;
  }

  private keyOf(fingerprint: string | undefined): string {
    return `${this.session.state.criteria.briefs.length} ${fingerprint}`;
  }

  /** A supervisor that stays reports each STOP once. */
  isNews(fingerprint: string | undefined): boolean {
    return this.announced !== this.keyOf(fingerprint);
  }

  async announceStop(fingerprint: string | undefined): Promise<undefined> {
    this.announced = this.keyOf(fingerprint);
    const { path } = await this.write({ kind: "stop", why: "" }, []);
    this.person.say(`STOP. The report is in ${path}`);
  }

  async conclude(outcome: Outcome): Promise<Ending> {
    const { session } = this;
    const { kind, why } = outcome;
    await session.commit(() => [{ type: "supervisor.ended", outcome: kind, note: why }]);
    await this.person.follow();
    const { verdict, reasons } =
      kind === "stop" ? ({ verdict: "STOP", reasons: [] } satisfies LoopVerdict) : await loopVerdict(session);
    const yoursFirst = reasons.toSorted((a, b) => Number(b.lane === USER) - Number(a.lane === USER));
    // `loop` still gives an agent a reason that has gone to the person.
    return {
      outcome: kind,
      why,
      verdict: kind === "wait" ? "WAIT" : verdict,
      reasons,
      ...(await this.write(outcome, yoursFirst)),
    };
  }

  /** For an error that ends the supervisor, which may well be that nothing can be recorded. */
  async lament({ message, hint }: Failure): Promise<void> {
    const text = `The supervisor has ended on an error, with all work kept: ${message} ${hint}`;
    this.person.say(text);
    await this.person.notify("wait", text).catch(() => {});
  }

  private async write({ kind, why }: Outcome, reasons: LoopVerdict["reasons"]): Promise<Written> {
    const { session, person } = this;
    const { pauseNote, stopReport } = await import("./report.ts");
    const since = session.state.criteria.briefs.at(-1)?.at ?? "";
    const exports = kind === "stop" && this.fleet.leads;
    const written =
      kind === "stop"
        ? await stopReport(session, since, this.outfit.notes(), exports)
        : pauseNote(session, why, reasons, since);
    if (exports) await this.fleet.share();
    // An open question has had its own notice, and whoever stopped the run knows.
    const told =
      kind === "stopped" || (kind === "wait" && reasons.length > 0 && reasons.every(({ lane }) => lane === USER));
    if (!told) await person.notify(kind, written.report);
    return written;
  }
}
