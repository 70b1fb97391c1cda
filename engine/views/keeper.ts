import { mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../digest.ts";
import { readCache, unlessMissing } from "../files/read.ts";
import { bestEffort, replaceFile } from "../files/write.ts";
import type { Team } from "../project/team.ts";
import type { TeamEvent } from "../team/events.ts";
import { short } from "../text.ts";
import { viewsOf } from "./catalog.ts";
import type { Scene, View } from "./view.ts";

/** The record that the views were last brought up to, and how each file looked then. */
interface Written {
  seq: number;
  hash: string;
  looks: Record<string, string | undefined>;
}

/** Keeps the Markdown views in step with the ledger, rewriting only those that new records touch. */
export class ViewKeeper {
  private readonly team: Team;
  private readonly memo: string;
  private readonly written?: Written;

  constructor(team: Team) {
    this.team = team;
    this.memo = join(team.paths.runtime, "Views.json");
    this.written = readCache(this.memo);
  }

  /** The record is durable already, so a view that cannot be written is left for the next writer. */
  update(): void {
    const { state, settings, head, replica } = this.team;
    if (head.seq === 0) return;
    const records = this.written && replica.recordsAfter(this.written.seq);
    const follows = (records?.[0]?.prev ?? head.hash) === this.written?.hash;
    const events = follows ? records?.flatMap((record) => record.events) : undefined;
    const scene = { state, settings, seq: head.seq };
    bestEffort(() => {
      const looks = Object.fromEntries(viewsOf(state).map((view) => [view.path, this.bringUp(view, scene, events)]));
      const now = JSON.stringify({ seq: head.seq, hash: head.hash, looks } satisfies Written);
      if (now !== JSON.stringify(this.written)) replaceFile(this.memo, now);
    });
  }

  /** Without `events`, nothing is known of what changed. Returns how the engine's own version of the file looks. */
  private bringUp(view: View, scene: Scene, events: readonly TeamEvent[] | undefined): string | undefined {
    const path = join(this.team.paths.tree, view.path);
    const known = this.written?.looks[view.path];
    const look = lookOf(path);
    if (look && known && events && !events.some((event) => view.touchedBy(event, scene))) return known;

    const before = unlessMissing(() => readFileSync(path));
    const patched = before && events && look === known ? view.patch?.(before, events, scene) : undefined;
    const after = patched ?? Buffer.from(view.render(scene));
    if (before?.equals(after)) return look;
    if (before && known && look !== known) {
      replaceFile(join(this.team.paths.setAside, `${view.path.replace(/\/|\.md$/g, "")}${short(sha256(before))}.md`), [
        before,
      ]);
    }
    for (const folder of before ? [] : (view.folders ?? []))
      mkdirSync(join(dirname(path), folder), { recursive: true });
    replaceFile(path, [after]);
    return lookOf(path);
  }
}

function lookOf(path: string): string | undefined {
  const stat = statSync(path, { throwIfNoEntry: false });
  return stat && `${stat.size} ${stat.mtimeMs}`;
}
