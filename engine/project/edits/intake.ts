import { basename, join } from "node:path";
import { sha256 } from "../../digest.ts";
import { failureText } from "../../failure.ts";
import { replaceFile } from "../../system/files/write.ts";
import type { TeamEvent } from "../../team/events.ts";
import type { Decide } from "../../team/turn.ts";
import { oneLine, short } from "../../text.ts";
import type { View } from "../markdown/view.ts";
import type { Team } from "../team.ts";
import { findEdits } from "./find.ts";
import { type Edit, isRejection } from "./listing.ts";

/** Decides on fresh state and appends the events as one record. */
export type Recorder = (decide: Decide) => Promise<TeamEvent[]>;

interface Refused {
  edit: Edit;
  why: string;
}

const MOST_NAMED = 20;

/**
 * Records a file's edits, each on its own, so that the rules see the ones before it and a bad one spoils no other.
 * Doing it twice for the same file records nothing new, which makes a crash halfway harmless.
 */
export async function takeIn(team: Team, view: View, file: Buffer, record: Recorder): Promise<void> {
  const edits = await findEdits(view, file, { state: team.state, settings: team.settings, seq: team.head.seq });
  // An edit may need one further down the file, as when a dependency is turned round.
  const postponed = (await attempt(edits, record)).map(({ edit }) => edit);
  const refused = (await attempt(postponed, record)).sort((a, b) => a.edit.line.number - b.edit.line.number);
  if (refused.length === 0) return;

  const name = `${view.path.replace(/\/|\.md$/g, "")}${short(sha256(file))}.md`;
  replaceFile(join(team.paths.setAside, name), [file], { sync: true });
  const keptAt = `${basename(team.paths.setAside)}/${name}`;
  const more = refused.length - MOST_NAMED;
  const events = refused.slice(0, MOST_NAMED).map(({ edit: { line }, why }, at) => ({
    type: "edit.rejected" as const,
    view: view.path,
    keptAt,
    line: line.number,
    // Cut between words: half of a secret would no longer be recognised and masked.
    text: line.text.length > 300 ? `${line.text.slice(0, 300).replace(/\S*$/, "")}…` : oneLine(line.text),
    why: at === MOST_NAMED - 1 && more > 0 ? `${why} ${more} more below it were rejected too.` : why,
  }));
  await record(({ state }) => (state.edits.rejected.some((edit) => edit.keptAt === keptAt) ? [] : events));
}

async function attempt(edits: readonly Edit[], record: Recorder): Promise<Refused[]> {
  const refused: Refused[] = [];
  for (const edit of edits) {
    await record((turn) => {
      try {
        return edit.decide(turn);
      } catch (error) {
        if (!isRejection(error)) throw error;
        refused.push({ edit, why: failureText(error) });
        return [];
      }
    });
  }
  return refused;
}
