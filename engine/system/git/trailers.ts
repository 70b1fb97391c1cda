import type { Citation } from "../../team/tasks/task.ts";

export const LEDGER_TRAILER = "Teamwork-Ledger";
export const TASK_TRAILER = "Teamwork-Task";

/** A commit that says it is a landing, and the approval that it cites. */
export interface Cited extends Citation {
  commit: string;
  ledgerId: string;
  task?: string;
}

export function ledgerTrailer(ledgerId: string, { seq, hash }: Citation): string {
  return `${LEDGER_TRAILER}: ${ledgerId} ${seq} sha256:${hash}`;
}

/** One commit can cite several approvals, where a person has squashed landings together. */
export function citationsIn(commit: string, message: string): Cited[] {
  const pattern = new RegExp(
    `^[ \\t]*(?:${TASK_TRAILER}: (\\S+)\\s+)?${LEDGER_TRAILER}: ([\\da-f]{64}) (\\d+) sha256:([\\da-f]{64})[ \\t]*$`,
    "gm",
  );
  return [...message.matchAll(pattern)].map(([, task, ledgerId = "", seq, hash = ""]) => ({
    commit,
    task,
    ledgerId,
    seq: Number(seq),
    hash,
  }));
}
