import { resolve } from "node:path";
import { cannotAnswer } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import { readInside } from "../system/files/inside.ts";
import { readInput } from "../system/files/read.ts";
import { oneLine } from "../text.ts";
import type { Caller } from "./session.ts";

/** A file that a caller in a box names: the one that it sent under that name, or else one inside its own checkout. */
export function fileFromBox({ box, cwd }: Caller, name: string): Buffer | undefined {
  const sent = box?.files.get(name);
  return sent ?? (box && readInside(box.checkout, resolve(cwd, name), LIMITS.file.most + 1));
}

/** The text of a file that the caller names, or of its standard input for `-`. */
export function readGiven(caller: Caller, name: string, limit = LIMITS.file): string {
  if (!caller.box) return readInput(name === "-" ? name : resolve(caller.cwd, name), limit);
  const bytes = fileFromBox(caller, name);
  if (bytes) return readInput(name, limit, bytes);
  throw cannotAnswer(
    "unreadable-file",
    `Cannot read ${oneLine(name, 300)}: the sandbox has no such file.`,
    "Name a text file saved as UTF-8.",
  );
}
