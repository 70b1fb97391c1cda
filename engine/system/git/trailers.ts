import type { Citation } from "../../team/tasks/task.ts";

export const LEDGER_TRAILER = "Teamwork-Ledger";
export const TASK_TRAILER = "Teamwork-Task";

/** A commit that says it is a landing, and the approval that it cites. */
export interface Cited extends Citation {
  commit: string;
  ledgerId: string;
  task?: string;
}

/** It is folded, as git allows, to keep within 72 columns. */
export function ledgerTrailer(ledgerId: string, { seq, hash }: Citation): string {
  return `${LEDGER_TRAILER}: record ${seq}\n team ${ledgerId}\n hash ${hash}`;
}

const HASH = "([\\da-f]{64})";

/** Format 1 has it all on one line. */
const CITATION = new RegExp(
  `^[ \\t]*(?:${TASK_TRAILER}: (\\S+)\\s+)?${LEDGER_TRAILER}: (?:record (\\d+)\\s+team ${HASH}\\s+hash ${HASH}|${HASH} (\\d+) sha256:${HASH})[ \\t]*$`,
  "gm",
);

/** One commit can cite several approvals, where a person has squashed landings together. */
export function citationsIn(commit: string, message: string): Cited[] {
  return [...message.matchAll(CITATION)].map(([, task, seq, id, hash, oldId = "", oldSeq, oldHash = ""]) => ({
    commit,
    task,
    ledgerId: id ?? oldId,
    seq: Number(seq ?? oldSeq),
    hash: hash ?? oldHash,
  }));
}
