import { chmodSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { cannotAnswer } from "../../failure.ts";
import { unlessMissing } from "../../system/files/read.ts";
import { inFolderOf, temporaryName } from "../../system/files/write.ts";

/** A file that will be written back, so its byte-order mark is kept and bytes that would not survive are refused. */
export function readUserFile(path: string): string | undefined {
  const bytes = unlessMissing(() => readFileSync(path));
  const text = bytes?.toString();
  if (text === undefined || (bytes?.equals(Buffer.from(text)) && !text.includes("\0"))) return text;
  throw cannotAnswer("unreadable-file", `${path} is not UTF-8 text.`, "Save it as UTF-8, then run this again.");
}

/** Replaces the file whole, through a symbolic link and with its permissions, since settings can hold secrets. */
export function writeUserFile(path: string, content: string | Uint8Array, newMode = 0o666): void {
  const real = unlessMissing(() => realpathSync(path)) ?? path;
  const mode = statSync(real, { throwIfNoEntry: false })?.mode;
  const temporary = temporaryName(real);
  inFolderOf(real, () => writeFileSync(temporary, content, { flag: "wx", mode: mode ?? newMode }));
  if (mode !== undefined) chmodSync(temporary, mode);
  renameSync(temporary, real);
}

export function newlineOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}
