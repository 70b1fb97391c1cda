import { statSync } from "node:fs";
import { join } from "node:path";
import { refusal } from "../failure.ts";
import { tryLock } from "../files/lock.ts";
import { readText } from "../files/read.ts";
import { removeFile, replaceFile } from "../files/write.ts";
import type { TeamPaths } from "../project/paths.ts";
import { lastHeartbeat, pinnedSettings, SUPERVISOR_STALE_MS, stopRequest } from "../project/supervision.ts";
import { sleep } from "../sleep.ts";

/** Being the team's one supervisor on this machine, and holding its settings still meanwhile. */
export class Post {
  private readonly paths: TeamPaths;
  private readonly release: () => void;
  /** Another supervisor took over while this one was suspended. */
  usurped = false;

  private constructor(paths: TeamPaths, release: () => void) {
    this.paths = paths;
    this.release = release;
  }

  /** A lock that is no longer being touched is waited out, by which time its holder's lanes have been ended too. */
  static async take(paths: TeamPaths): Promise<Post> {
    const seen = lastHeartbeat(paths);
    let post: Post | undefined;
    const onLost = (): void => {
      if (post) post.usurped = true;
    };
    for (;;) {
      const release = tryLock(join(paths.supervisor, "Lock"), SUPERVISOR_STALE_MS, { update: 1000, onLost });
      if (release) {
        post = new Post(paths, release);
        post.pin(seen);
        return post;
      }
      if (lastHeartbeat(paths) > seen) {
        throw refusal(
          "supervisor-running",
          "This team already has a supervisor on this machine.",
          'See it with `teamwork status`, give it more with `teamwork brief add "<text>"`, or end it with `teamwork down`.',
        );
      }
      await sleep(100);
    }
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
