import { statSync } from "node:fs";
import { join } from "node:path";
import { bestEffort, removeFile, writeAt } from "../files/write.ts";
import type { TeamPaths } from "../project/paths.ts";
import { sleep } from "../sleep.ts";

const BEAT_MS = 250;
const STALE_MS = 5000;

export function heartbeatFolder(paths: TeamPaths): string {
  return join(paths.runtime, "Workflows");
}

function lastBeat(paths: TeamPaths, driver: string): number | undefined {
  return statSync(join(heartbeatFolder(paths), driver), { throwIfNoEntry: false })?.mtimeMs;
}

/** Liveness is a heartbeat, since a sandbox hides process ids. */
export function isBeating(paths: TeamPaths, driver: string | undefined): boolean {
  return driver !== undefined && Date.now() - (lastBeat(paths, driver) ?? 0) < STALE_MS;
}

/** Watches until the driver either beats again or has been silent too long. A deleted file gets a few beats to return. */
export async function provesAlive(paths: TeamPaths, driver: string): Promise<boolean> {
  const seen = lastBeat(paths, driver);
  const deadline = seen === undefined ? Date.now() + 4 * BEAT_MS : Math.min(seen, Date.now()) + STALE_MS;
  while (Date.now() < deadline) {
    await sleep(25);
    const latest = lastBeat(paths, driver);
    if (latest !== seen) return latest !== undefined;
  }
  return false;
}

export class Heartbeat {
  readonly driver: string;
  private readonly path: string;
  private readonly timer: NodeJS.Timeout;
  private last = 0;
  private handedOver = false;

  constructor(paths: TeamPaths, driver = `Driver${Math.random().toString(36).slice(2, 10)}`) {
    this.driver = driver;
    this.path = join(heartbeatFolder(paths), driver);
    this.timer = setInterval(() => this.beat(), BEAT_MS);
    this.beat();
  }

  /** Also called between steps, since steps that never wait leave the timer no turn. */
  beat(): void {
    if (Date.now() - this.last < BEAT_MS / 2) return;
    this.last = Date.now();
    bestEffort(() => writeAt(this.path, 0, Buffer.from("\n")));
  }

  /** Leaves the last beat in place for the process that takes this driver's name. */
  handOver(): void {
    this.handedOver = true;
  }

  stop(): void {
    clearInterval(this.timer);
    if (!this.handedOver) bestEffort(() => removeFile(this.path));
  }
}
