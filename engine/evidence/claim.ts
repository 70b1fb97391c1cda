import { refusal } from "../failure.ts";
import { findRevision } from "../git/revisions.ts";
import { oneLine, short } from "../text.ts";

/** A command, and what its caller says of it. */
export interface Evidence {
  command: string;
  rev?: string;
  claimed?: string;
}

/** Reads a bare command, or the form `<cmd> @<rev> -> <result>`. */
export function parseEvidence(text: string): Evidence {
  const match = /\s@(\S+)\s+(?:->|→)(?:\s|$)/.exec(text);
  if (!match) return { command: text };
  return {
    command: text.slice(0, match.index).trim(),
    rev: match[1],
    claimed: text.slice(match.index + match[0].length).trim(),
  };
}

/** A revision named in evidence must be the one under test. `HEAD` always means that one. */
export async function requireRevision(cwd: string, { rev }: Evidence, commit: string | undefined): Promise<void> {
  if (rev === undefined || rev === "HEAD" || commit === undefined) return;
  if ((await findRevision(cwd, rev))?.commit === commit) return;
  const message = `The evidence names ${oneLine(rev, 60)}, but the revision under test is ${short(commit)}.`;
  throw refusal("wrong-revision", message, "Give the command alone; the engine records the revision.");
}
