import { examineBase } from "../../delivery/checks/day-one.ts";
import type { Session } from "../../project/session.ts";
import type { BackgroundWork } from "../../system/background-work.ts";
import { missingClasses } from "../../team/audit/gate-classes.ts";
import { basesInPlay } from "../../team/briefs/scope.ts";
import { dayOneOf } from "../../team/gates/day-one.ts";
import { setupTerms } from "../../team/gates/reuse.ts";
import type { Notifier } from "./notifier.ts";

/** Gates each base before its work begins. While the person has not answered, it looks again whenever they may have mended it. */
export class Examiner {
  /** By base: how things stood at the last look. */
  private readonly seen = new Map<string, string>();

  constructor(
    private readonly session: Session,
    private readonly background: BackgroundWork,
    private readonly notifier: Notifier,
  ) {}

  isAt(base: string): boolean {
    return this.background.has(`examine ${base}`);
  }

  async startDue(): Promise<void> {
    for (const base of basesInPlay(this.session)) {
      const own = this.session.on(base);
      const { stage } = dayOneOf(own.turn()) ?? {};
      if (!stage || stage === "repairing" || this.isAt(base)) continue;
      const { list } = own.state.gates;
      const mark = JSON.stringify([(await own.base.tip()).commit, list, setupTerms(own)]);
      if (stage === "asked" && this.seen.get(base) === mark) continue;
      this.seen.set(base, mark);
      if (list.length > 0)
        this.notifier.say(
          `Before any agent starts, ${base} must pass ${list.map(({ command }) => command).join("; ")}`,
        );
      if (list.length > 0 && missingClasses(list).includes("tests"))
        this.notifier.say('No gate runs tests. If the project has some: teamwork gates add test --command "<command>"');
      this.background.start(`examine ${base}`, () => examineBase(own));
    }
  }
}
