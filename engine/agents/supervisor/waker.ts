import { type FSWatcher, mkdirSync, watch } from "node:fs";

/** Sleeps until something happens. A `ring` that comes between two sleeps ends the next one at once. */
export class Waker {
  private rung = false;
  private wake?: () => void;
  private readonly watchers: FSWatcher[] = [];

  readonly ring = (): void => {
    this.rung = true;
    this.wake?.();
  };

  /** A watcher that fails only costs promptness, since no sleep is long. */
  watch(folder: string, names: RegExp): void {
    mkdirSync(folder, { recursive: true });
    this.watchers.push(watch(folder, (_, name) => names.test(name ?? "") && this.ring()).on("error", () => {}));
  }

  async sleepUntil(time: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      // Even then it yields, so that timers and child processes are not starved.
      timer = setTimeout(resolve, this.rung ? 0 : Math.max(0, time - Date.now()));
    });
    clearTimeout(timer);
    this.rung = false;
  }

  close(): void {
    for (const watcher of this.watchers) watcher.close();
  }
}
