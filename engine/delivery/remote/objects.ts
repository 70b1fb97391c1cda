import { spawn } from "node:child_process";
import { cannotAnswer } from "../../failure.ts";
import { withGitVariables } from "../../system/git/git.ts";

interface Piece {
  object: string;
  bytes: Buffer;
}

const PIECE_BYTES = 1024 * 1024;
const NEWLINE = 10;

/** Reads git objects through one process, in pieces of about 1 MiB that end with a line, so that size costs no memory. */
export async function* readObjects(cwd: string, objects: readonly string[]): AsyncGenerator<Piece> {
  const child = spawn("git", ["-C", cwd, "--no-replace-objects", "cat-file", "--batch", "--buffer"], {
    env: withGitVariables({}),
    stdio: ["pipe", "pipe", "ignore"],
  });
  child.stdin.on("error", () => {}).end(objects.map((object) => `${object}\n`).join(""));
  let held = Buffer.alloc(0);
  let current: { object: string; left: number } | undefined;
  let finished = 0;
  for await (const chunk of child.stdout) {
    held = Buffer.concat([held, chunk]);
    for (;;) {
      if (!current) {
        const end = held.indexOf(NEWLINE);
        if (end < 0) break;
        const [object = "", , size] = held.toString("latin1", 0, end).split(" ");
        held = held.subarray(end + 1);
        if (size === undefined) continue;
        current = { object, left: Number(size) };
      }
      const whole = held.length > current.left;
      if (!whole && held.length < PIECE_BYTES) break;
      const length = whole ? current.left : held.lastIndexOf(NEWLINE) + 1 || held.lastIndexOf(" ") + 1 || held.length;
      yield { object: current.object, bytes: held.subarray(0, length) };
      // Git puts a newline after each object.
      held = held.subarray(whole ? length + 1 : length);
      current.left -= length;
      if (!whole) continue;
      current = undefined;
      finished++;
    }
  }
  if (finished < objects.length)
    throw cannotAnswer(
      "unreadable",
      `unreadable: git gave ${finished} of the ${objects.length} objects to scan.`,
      "Run `git fsck`.",
    );
}
