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
import { readText } from "../../system/files/read.ts";
import { removeFile, replaceFile } from "../../system/files/write.ts";
import { beatAlone } from "../../system/process/heartbeat.ts";

/** Held by the team's one supervisor on this machine. While it is held, a pinned copy of the settings is in force. */
export class SupervisorLock {
  private release?: () => void;
  /** Another supervisor, which could not see its pipe, took over while this one was suspended. */
  replaced = false;

  private constructor(
    private readonly paths: TeamPaths,
    /** The last heartbeat of a supervisor that died, or 0. */
    readonly lastAlive: number,
  ) {}

  static async take(paths: TeamPaths): Promise<SupervisorLock> {
    const lock = new SupervisorLock(paths, lastHeartbeat(paths));
    lock.release = await beatAlone(supervisorLock(paths), () => {
      lock.replaced = true;
    });
    if (!lock.release) {
      const hint =
        'See it with `teamwork status`, give it more with `teamwork run "<brief>"`, or end it with `teamwork down`.';
      throw refusal("supervisor-running", "This team already has a supervisor on this machine.", hint);
    }
    lock.pin();
    return lock;
  }

  /** After a crash, an edit to the settings is undone unless it came after every lane had ended. */
  private pin(): void {
    const editedAt = statSync(this.paths.settings, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (editedAt < this.lastAlive + SUPERVISOR_STALE_MS) this.undoEdits();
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
    if (this.replaced) return;
    this.undoEdits();
    removeFile(pinnedSettings(this.paths));
    removeFile(stopRequest(this.paths));
    this.release?.();
  }
}
