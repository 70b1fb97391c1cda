import { sha256, sha256OfParts } from "../../digest.ts";
import type { ViewNote } from "../../team/edits/state.ts";
import { short } from "../../text.ts";

/**
 * What every view carries below its title: people's notes, then a seal. The seal is a digest of the rest, which tells
 * a file that the engine wrote, however long ago, from an edited one. It also names the record of the newest note.
 */

const SEAL = "\n<!-- seal ";
const MOST_WORDS_BYTES = 32 * 1024;

/** A view's first line, and the rest in parts, so that a long one is not copied from step to step. */
interface Body {
  title: Buffer;
  below: Buffer[];
}

function sealOf(above: Buffer, ...below: Buffer[]): string {
  return short(sha256(sha256(above) + sha256OfParts(below)));
}

/** A digest of a view's own words, which a formatter leaves as it is. */
export function wordsSealOf(text: string): string {
  return short(sha256(text.replace(/[\s\\*_|#>-]+/g, "").toLowerCase()));
}

export function bodyOf(text: string): Body {
  const bytes = Buffer.from(text);
  const titleEnd = bytes.indexOf("\n") + 1;
  return { title: bytes.subarray(0, titleEnd), below: [bytes.subarray(titleEnd)] };
}

/** A list needs no seal on its words, since its record says what it held. A long view is spared the cost. */
export function frame({ title, below }: Body, notes: readonly ViewNote[], isList = false): Buffer[] {
  const sealsWords = !isList && below.reduce((sum, { length }) => sum + length, 0) <= MOST_WORDS_BYTES;
  const words = sealsWords ? `_${wordsSealOf(Buffer.concat([title, ...below]).toString())}` : "";
  const above = Buffer.concat([title, Buffer.from(notes.map(({ text }) => `\n${text}\n`).join(""))]);
  const newest = notes.length > 0 ? ` notes ${notes.at(-1)?.seq}` : "";
  return [above, Buffer.from(`${SEAL}${sealOf(above, ...below)}${words}${newest} -->\n`), ...below];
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

/** A power cut leaves a file empty or with runs of zeros, and it then counts as a deleted one. */
export function holdsEdits(file: Buffer): boolean {
  return file.length > 0 && !isUnedited(file) && !file.includes("\0\0\0\0");
}

/** The body of an unedited file after `change` to the part below its title; undefined if `change` gives nothing. */
export function reframe(file: Buffer, change: (below: Buffer) => Buffer[] | undefined): Body | undefined {
  const parts = partsOf(file);
  const below = parts && change(parts.below);
  return below && { title: file.subarray(0, file.indexOf("\n") + 1), below };
}
