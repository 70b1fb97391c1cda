import { statSync } from "node:fs";
import { join } from "node:path";
import { refusal } from "../../failure.ts";
import type { TeamPaths } from "../../project/paths.ts";
import {
  lastHeartbeat,
  pinnedSettings,
  SUPERVISOR_STALE_MS,
  stopRequest,
  supervisorLock,
} from "../../project/supervision.ts";
import { tryLock } from "../../system/files/lock.ts";
import { readText } from "../../system/files/read.ts";
import { removeFile, replaceFile } from "../../system/files/write.ts";
import { provesAlive } from "../../system/process/alive.ts";
import { BEAT_MS, holdPipe } from "../../system/process/heartbeat.ts";
import { sleep } from "../../system/sleep.ts";

/** Being the team's one supervisor on this machine, and holding its settings still meanwhile. */
export class SupervisorLock {
  private readonly paths: TeamPaths;
  private readonly release: () => void;
  /** Another supervisor, which could not see its pipe, took over while this one was suspended. */
  usurped = false;

  private constructor(paths: TeamPaths, release: () => void) {
    this.paths = paths;
    this.release = release;
  }

  /** The lock of a dead supervisor is waited out, by which time its holder's lanes have been ended too. */
  static async take(paths: TeamPaths): Promise<SupervisorLock> {
    const seen = lastHeartbeat(paths);
    let heldLock: SupervisorLock | undefined;
    const onLost = (): void => {
      if (heldLock) heldLock.usurped = true;
    };
    const lock = supervisorLock(paths);
    for (; !(await provesAlive(lock)); await sleep(100)) {
      const unlock = tryLock(lock, SUPERVISOR_STALE_MS, { update: BEAT_MS, onLost });
      if (!unlock) continue;
      const letGo = holdPipe(lock);
      heldLock = new SupervisorLock(paths, () => {
        letGo();
        unlock();
      });
      heldLock.pin(seen);
      return heldLock;
    }
    throw refusal(
      "supervisor-running",
      "This team already has a supervisor on this machine.",
      'See it with `teamwork status`, give it more with `teamwork brief add "<text>"`, or end it with `teamwork down`.',
    );
  }

  /** After a crash the old pin still holds, unless the file was edited once every lane had ended. */
  private pin(lastAlive: number): void {
    const editedAt = statSync(this.paths.settings, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (editedAt < lastAlive + SUPERVISOR_STALE_MS) this.undoEdits();
    removeFile(stopRequest(this.paths));
    replaceFile(pinnedSettings(this.paths), readText(this.paths.settings) ?? readText(this.paths.settingsCopy) ?? "");
  }

  /** Puts the pinned settings back, and returns where the edited file is kept. A lane's edit looks like a person's. */
  undoEdits(): string | undefined {
    const [pinned, edited] = [readText(pinnedSettings(this.paths)), readText(this.paths.settings)];
    if (pinned === undefined || edited === pinned) return undefined;
    const kept = join(this.paths.setAside, `Settings${Date.now()}.json`);
    replaceFile(kept, edited ?? "");
    replaceFile(this.paths.settings, pinned);
    return kept;
  }

  leave(): void {
    if (this.usurped) return;
    this.undoEdits();
    removeFile(pinnedSettings(this.paths));
    removeFile(stopRequest(this.paths));
    this.release();
  }
}
