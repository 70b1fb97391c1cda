import { mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { StaleCache } from "../../ledger/record.ts";
import { readCache, unlessMissing } from "../../system/files/read.ts";
import { bestEffort, replaceFile } from "../../system/files/write.ts";
import type { RecordedEvent } from "../../team/events.ts";
import type { Recorder } from "../edits/intake.ts";
import type { Team } from "../team.ts";
import { viewsOf } from "./catalog.ts";
import { bodyOf, frame, holdsEdits, reframe } from "./frame.ts";
import type { View, ViewInput } from "./view.ts";

const BUILD = process.env.TEAMWORK_RULES_DIGEST;

/** The record that the views were last updated to, and each file's `statKey` then. */
interface Written {
  /** Another build may word a view differently, and its file would then not match what is compared with it. */
  build?: string;
  seq: number;
  hash: string;
  looks: Record<string, string | undefined>;
}

/** Keeps the Markdown views in step with the ledger, rewriting only those that new records touch. */
export class MarkdownWriter {
  private readonly written?: Written;
  private listed?: { roster: string; views: View[] };
  /** Each unedited file's `statKey` at the start. It is checked again before the file is replaced. */
  private readonly looked = new Map<string, string | undefined>();
  /** The edited files whose edits are on record, and which may therefore be replaced. */
  private readonly takenIn = new Map<string, Buffer>();

  constructor(private readonly team: Team) {
    const written = readCache<Written>(team.paths.viewsMemo);
    if (written?.build === BUILD) this.written = written;
  }

  async takeInEdits(record: Recorder): Promise<void> {
    if (this.team.head.seq === 0) return;
    for (const view of this.views()) {
      const path = this.pathOf(view);
      let file: Buffer | undefined;
      bestEffort(() => {
        const look = statKey(path);
        if (look === this.written?.looks[keyOf(view)]) this.looked.set(keyOf(view), look);
        else file = readFileSync(path);
      });
      if (!file || !holdsEdits(file)) continue;
      await (await import("../edits/intake.ts")).takeIn(this.team, view, file, record);
      this.takenIn.set(view.path, file);
    }
  }

  /** The record is durable already, so a view that cannot be written is left for the next writer. */
  update(): void {
    const { state, settings, head, replica } = this.team;
    if (head.seq === 0) return;
    const records = this.written && replica.recordsAfter(this.written.seq);
    const follows = (records?.[0]?.prev ?? head.hash) === this.written?.hash;
    const news = follows
      ? records?.flatMap(({ events, seq, at, by, hash }) => events.map((event) => ({ seq, at, by, hash, event })))
      : undefined;
    const input = { state, settings, seq: head.seq };
    try {
      const looks: Written["looks"] = {};
      for (const view of this.views()) {
        bestEffort(() => {
          looks[keyOf(view)] = this.updateView(view, input, news);
        });
      }
      const now = JSON.stringify({ build: BUILD, seq: head.seq, hash: head.hash, looks } satisfies Written);
      if (now !== JSON.stringify(this.written)) bestEffort(() => replaceFile(this.team.paths.viewsMemo, now));
    } catch (error) {
      // If it were thrown, the command would be run again, and record twice.
      if (!(error instanceof StaleCache)) throw error;
    }
  }

  /** Without `news`, any record may have changed it. Returns its `statKey`, unless it holds unrecorded edits. */
  private updateView(view: View, input: ViewInput, news: readonly RecordedEvent[] | undefined): string | undefined {
    const path = this.pathOf(view);
    const look = this.looked.get(keyOf(view)) ?? statKey(path);
    const since = look && look === this.written?.looks[keyOf(view)] ? news : undefined;
    const touches = ({ event }: RecordedEvent): boolean =>
      event.type === "note.added" || event.type === "note.removed"
        ? event.view === view.path
        : view.touchedBy(event, input);
    if (since && !since.some(touches)) return look;

    const before = unlessMissing(() => readFileSync(path));
    // Someone edited it during this command, so it is left for the next writer to record.
    if (before && !since && !this.takenIn.get(view.path)?.equals(before) && holdsEdits(before)) return undefined;
    const patched = before && since && reframe(before, (below) => view.patch?.(below, since, input));
    const after = frame(patched ?? bodyOf(view.render(input)), input.state.viewNotes[view.path] ?? [], !!view.listing);
    if (!patched && before?.equals(Buffer.concat(after))) return look;
    if (statKey(path) !== look) return undefined;
    for (const folder of before ? [] : (view.folders ?? []))
      mkdirSync(join(dirname(path), folder), { recursive: true });
    replaceFile(path, after);
    return statKey(path);
  }

  /** Which views there are depends on the roster alone. */
  private views(): View[] {
    const { state } = this.team;
    const roster = JSON.stringify(state.roster);
    if (this.listed?.roster !== roster) this.listed = { roster, views: viewsOf(state) };
    return this.listed.views;
  }

  private pathOf(view: View): string {
    return `${this.team.paths.tree}/${view.path}`;
  }
}

function keyOf({ path, basis }: View): string {
  return basis === undefined ? path : `${path} ${basis}`;
}

function statKey(path: string): string | undefined {
  const stat = statSync(path, { throwIfNoEntry: false });
  return stat && `${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}`;
}
