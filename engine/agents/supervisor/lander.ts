import { landBatch } from "../../delivery/landing/batch.ts";
import { land } from "../../delivery/landing/land.ts";
import { Exit, Failure, failureText } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { gatherUntil } from "../../team/landing/gathering.ts";
import { landable } from "../../team/lanes/next-work.ts";
import type { Task } from "../../team/tasks/task.ts";
import type { Notifier } from "./notifier.ts";

const FIRST_RETRY_MS = 5000;
const LONGEST_RETRY_MS = 10 * 60_000;

/** Lands what is approved. A landing that must wait is tried again when the base moves, and otherwise ever less often. */
export class Lander {
  private readonly waits = new Map<string, { base?: string; tries: number; retryAt: number }>();
  /** When each wait for other tasks to land with ends. */
  private gathering: number[] = [];

  constructor(
    private readonly session: Session,
    private readonly notifier: Notifier,
  ) {}

  /** Keyed by approval, so that work which comes round again starts afresh. */
  private keyOf(id: string): string {
    return `${id} ${this.session.state.tasks.get(id)?.approval?.seq}`;
  }

  async due(): Promise<string[]> {
    const due: Task[] = [];
    for (const task of landable(this.session.turn())) {
      const wait = this.waits.get(this.keyOf(task.id));
      if (!wait || wait.retryAt <= Date.now() || wait.base !== (await this.tipUnder(task.id))) due.push(task);
    }
    const bases = [...new Set(due.map(({ base }) => base))].map((base) => {
      const [turn, ready] = [this.session.on(base).turn(), due.filter((task) => task.base === base)];
      return { ready, waitMs: gatherUntil(turn, ready) - turn.now };
    });
    this.gathering = bases.flatMap(({ waitMs }) => (waitMs > 0 ? Date.now() + waitMs : []));
    return bases.flatMap(({ ready, waitMs }) => (waitMs > 0 ? [] : ready.map(({ id }) => id)));
  }

  get isGathering(): boolean {
    return this.gathering.length > 0;
  }

  nextRetry(): number[] {
    const retries = landable(this.session.turn()).flatMap(({ id }) => this.waits.get(this.keyOf(id))?.retryAt ?? []);
    return this.isGathering ? [...this.gathering, ...retries.filter((at) => at > Date.now())] : retries;
  }

  /** Lands those of one base. The others are still due after that. */
  async land(due: readonly string[]): Promise<void> {
    const session = this.session.forTask(due[0] ?? "");
    const ids = due.filter((id) => this.session.forTask(id).base.name === session.base.name);
    const alone =
      ids.length > 1
        ? await landBatch(session, ids).catch((error) => (error instanceof Failure ? ids : Promise.reject(error)))
        : ids;
    for (const id of alone) {
      const key = this.keyOf(id);
      try {
        await land(this.session, id);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        // A refusal is on record, with its reason: the task went back, or waits.
        if (error.exit !== Exit.no) this.notifier.say(`${id} could not land: ${failureText(error)}`);
        const tries = (this.waits.get(key)?.tries ?? 0) + 1;
        this.waits.set(key, {
          base: await this.tipUnder(id),
          tries,
          retryAt: Date.now() + Math.min(FIRST_RETRY_MS * 2 ** (tries - 1), LONGEST_RETRY_MS),
        });
      }
    }
  }

  private async tipUnder(id: string): Promise<string | undefined> {
    return (await this.session.forTask(id).base.findTip())?.commit;
  }
}
