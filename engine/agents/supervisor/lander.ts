import { landBatch } from "../../delivery/landing/batch.ts";
import { land } from "../../delivery/landing/land.ts";
import { Exit, Failure } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { landable } from "../../team/lanes/next-work.ts";
import type { Notifier } from "./notifier.ts";

const FIRST_RETRY_MS = 5000;
const LONGEST_RETRY_MS = 10 * 60_000;

/** Lands what is approved. A landing that must wait is tried again when the base moves, and otherwise ever less often. */
export class Lander {
  private readonly waits = new Map<string, { base?: string; tries: number; retryAt: number }>();

  constructor(
    private readonly session: Session,
    private readonly notifier: Notifier,
  ) {}

  /** Keyed by approval, so that work which comes round again starts afresh. */
  private keyOf(id: string): string {
    return `${id} ${this.session.state.tasks.get(id)?.approval?.seq}`;
  }

  async due(): Promise<string[]> {
    const ids = landable(this.session.turn()).map(({ id }) => id);
    const base = ids.some((id) => this.waits.has(this.keyOf(id))) ? await this.base() : undefined;
    return ids.filter((id) => {
      const wait = this.waits.get(this.keyOf(id));
      return !wait || wait.base !== base || wait.retryAt <= Date.now();
    });
  }

  nextRetry(): number[] {
    return landable(this.session.turn()).flatMap(({ id }) => this.waits.get(this.keyOf(id))?.retryAt ?? []);
  }

  async land(ids: readonly string[]): Promise<void> {
    const alone =
      ids.length > 1
        ? await landBatch(this.session, ids).catch((error) => (error instanceof Failure ? ids : Promise.reject(error)))
        : ids;
    for (const id of alone) {
      const key = this.keyOf(id);
      try {
        await land(this.session, id);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        // A refusal is on record, with its reason: the task went back, or waits.
        if (error.exit !== Exit.no) this.notifier.say(`${id} could not land: ${error.message} ${error.hint}`);
        const tries = (this.waits.get(key)?.tries ?? 0) + 1;
        this.waits.set(key, {
          base: await this.base(),
          tries,
          retryAt: Date.now() + Math.min(FIRST_RETRY_MS * 2 ** (tries - 1), LONGEST_RETRY_MS),
        });
      }
    }
  }

  private async base(): Promise<string | undefined> {
    return (await this.session.base.findTip())?.commit;
  }
}
