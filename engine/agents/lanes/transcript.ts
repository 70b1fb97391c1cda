import { join } from "node:path";
import glob from "fast-glob";
import { MIB } from "../../limits.ts";
import { readInside } from "../../system/files/inside.ts";
import { bestEffort, replaceFile } from "../../system/files/write.ts";
import type { Entry } from "../../system/process/box.ts";
import { startOwned } from "../../system/process/own.ts";
import type { Host } from "../hosts/host.ts";

/** The one file that holds a conversation, and all that goes from one run to the next. */
export interface Transcript {
  id: string;
  /** From the folder of its run. */
  path: string;
  text: string;
}

/** Where one run's host keeps its conversation. */
export interface TranscriptPlace {
  host: Host;
  checkout: string;
  /** A box's home; or with no box, a folder that is the run's own. */
  folder: string;
  box?: Entry;
  stopped: AbortSignal;
}

const MOST_BYTES = 32 * MIB;
const COMMAND_MS = 30_000;
/** An id comes from a lane's output, and becomes an argument and part of a pattern. */
const ID = /^\w[\w-]{0,99}$/;

/** The script has the host as `$0` and the id as `$1`. One that fails leaves no conversation, which shows soon enough. */
async function runInBox(
  { host, box, stopped }: TranscriptPlace,
  script: string | undefined,
  id: string,
): Promise<void> {
  if (!box || !script || stopped.aborted) return;
  const words = [...box.words, "/bin/sh", "-c", script, host.path, id];
  const { exit, endTree } = startOwned(words, { env: box.env, stdio: "ignore" }, { withDaemons: true });
  const timer = setTimeout(endTree, COMMAND_MS);
  stopped.addEventListener("abort", endTree);
  await exit.catch(() => {});
  clearTimeout(timer);
  stopped.removeEventListener("abort", endTree);
}

/** For a run whose processes have all ended. Its lane could write the folder, so no link is followed. */
export async function takeTranscript(place: TranscriptPlace, id: string): Promise<Transcript | undefined> {
  const { host, folder } = place;
  if (!host.resuming || !ID.test(id) || host.resuming.hasSteadyPrompt?.(place.checkout) === false) return undefined;
  await runInBox(place, host.resuming.save, id);
  const options = { cwd: folder, followSymbolicLinks: false, suppressErrors: true };
  const [path, ...others] = await glob(host.resuming.transcript(id), options);
  const bytes = path && others.length === 0 ? readInside(folder, join(folder, path), MOST_BYTES) : undefined;
  return path && bytes?.length && bytes.length < MOST_BYTES ? { id, path, text: bytes.toString() } : undefined;
}

/** For a run that has not begun. Where this fails the host finds no conversation, and a fresh run follows. */
export async function placeTranscript(place: TranscriptPlace, { id, path, text }: Transcript): Promise<void> {
  bestEffort(() => replaceFile(join(place.folder, path), text, { secret: true }));
  await runInBox(place, place.host.resuming?.load, id);
}
