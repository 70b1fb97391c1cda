import { sha256 } from "../digest.ts";
import type { Note } from "../team/edits/state.ts";
import { short } from "../text.ts";

/**
 * What every view carries below its title: people's notes, then a seal. The seal is a digest of the rest, which tells
 * a file that the engine wrote, however long ago, from an edited one. It also names the record of the newest note.
 */

const SEAL = "\n<!-- seal ";

function sealOf(above: Buffer, below: Buffer): string {
  return short(sha256(sha256(above) + sha256(below)));
}

export function frame(body: Buffer, notes: readonly Note[]): Buffer[] {
  const titleEnd = body.indexOf("\n") + 1;
  const noted = Buffer.from(notes.map(({ text }) => `\n${text}\n`).join(""));
  const [above, below] = [Buffer.concat([body.subarray(0, titleEnd), noted]), body.subarray(titleEnd)];
  const newest = notes.length > 0 ? ` notes ${notes.at(-1)?.seq}` : "";
  return [above, Buffer.from(`${SEAL}${sealOf(above, below)}${newest} -->\n`), below];
}

function partsOf(file: Buffer): { above: Buffer; seal: string; below: Buffer } | undefined {
  const start = file.lastIndexOf(SEAL);
  if (start < 0) return undefined;
  const end = file.indexOf("\n", start + 1) + 1;
  return { above: file.subarray(0, start), seal: file.toString("utf8", start, end), below: file.subarray(end) };
}

export function isUnedited(file: Buffer): boolean {
  const parts = partsOf(file);
  return !!parts && parts.seal.startsWith(SEAL + sealOf(parts.above, parts.below));
}

/** The body that an unedited file was made from. */
export function unframe(file: Buffer): Buffer | undefined {
  const parts = partsOf(file);
  return parts && Buffer.concat([file.subarray(0, file.indexOf("\n") + 1), parts.below]);
}
