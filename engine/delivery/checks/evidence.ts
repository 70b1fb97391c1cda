import { badInput, refusal } from "../../failure.ts";
import { findRevision } from "../../system/git/revisions.ts";
import type { Check } from "../../team/checks/run.ts";
import { oneLine, short } from "../../text.ts";

/** A command, and what its caller says of it. */
export interface Evidence extends Check {
  rev?: string;
  claimed?: string;
}

/** The claim's arrow with its revision, or else a stretch in which the shell would not see an arrow as a word. */
const ARROW_OR_QUOTED = /(?:^|\s)(?:@ ?(\S+)\s+)?(->|→)(?=\s|$)|\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#[^\n]*/gs;

/** Reads a bare command, or `<cmd> @<rev> -> <result>`. Left to the shell, a bare arrow would overwrite a file. */
export function parseEvidence(text: string): Evidence {
  const match = [...text.matchAll(ARROW_OR_QUOTED)].find(([, , arrow]) => arrow);
  if (!match) return { command: text };
  const command = text.slice(0, match.index).trim();
  if (command === "") throw badInput("The evidence claims a result, and has no command.", "Give the command to run.");
  return { command, rev: match[1], claimed: text.slice(match.index + match[0].length).trim() };
}

/** A revision named in evidence must be the one under test. `HEAD` always means that one. */
export async function requireRevision(cwd: string, { rev }: Evidence, commit: string | undefined): Promise<void> {
  if (rev === undefined || rev === "HEAD" || commit === undefined) return;
  if ((await findRevision(cwd, rev))?.commit === commit) return;
  const message = `The evidence names ${oneLine(rev, 60)}, but the revision under test is ${short(commit)}.`;
  throw refusal("wrong-revision", message, "Give the command alone; the engine records the revision.");
}
