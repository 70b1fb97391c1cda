import type { Cited } from "../system/git/trailers.ts";
import type { Citation } from "../team/tasks/task.ts";
import { short } from "../text.ts";
import type { Batches } from "./chain.ts";
import { EMPTY, LedgerDamage } from "./record.ts";

export interface Verification {
  intact: boolean;
  records: number;
  /** The hash of the last good record. */
  head: string;
  problems: string[];
  ledgerId?: string;
  /** How many commit trailers were checked against the chain. */
  trailers: number;
  /** Losses that a person has accepted. They are part of the record, not problems. */
  gaps: string[];
}

/** A head that was written down somewhere else. */
export interface Checkpoint extends Citation {
  ledgerId: string;
  /** Where it was written down, for the text of a problem. */
  source: string;
}

/**
 * Rehashes a whole chain and checks it against the trailers on the base, which someone who rewrites the ledger cannot
 * change. Read the trailers and checkpoint before the chain, so that it holds every record that they cite.
 */
export async function verifyChain(
  batches: Batches,
  cited: readonly Cited[],
  checkpoint?: Checkpoint,
): Promise<Verification> {
  const problems: string[] = [];
  const gaps: string[] = [];
  const wanted = new Set([...cited.map(({ seq }) => seq), checkpoint?.seq]);
  const commits = new Set(cited.map(({ commit }) => commit));
  const hashes = new Map<number, string>();
  const lost = new Set<string>();
  const ourCommits = new Set<string>();
  let head = EMPTY;
  let ledgerId: string | undefined;
  try {
    for await (const batch of batches) {
      head = batch.head;
      for (const { seq, hash, events } of batch.records) {
        ledgerId ??= hash;
        if (wanted.has(seq)) hashes.set(seq, hash);
        for (const event of events) {
          if (event.type === "task.closed" && event.mergeCommit && commits.has(event.mergeCommit))
            ourCommits.add(event.mergeCommit);
          if (event.type !== "ledger.gap") continue;
          gaps.push(`Records after ${event.after} were lost, up to at least ${event.lastKnown}: ${event.reason}`);
          for (const each of event.cited) lost.add(each);
        }
      }
    }
  } catch (error) {
    if (!(error instanceof LedgerDamage)) throw error;
    problems.push(error.message);
  }
  const unreadable = problems.length > 0;
  // Other teams' landings carry their own ledger's id. One that this ledger claims must carry this one's.
  const ours = cited.filter((each) => each.ledgerId === ledgerId || ourCommits.has(each.commit));
  const checkpoints = [
    ...ours.map((each) => ({ ...each, source: `Commit ${short(each.commit)}` })),
    ...(checkpoint && checkpoint.ledgerId === ledgerId ? [checkpoint] : []),
  ];
  for (const { source, seq, hash } of checkpoints) {
    if (hashes.get(seq) === hash || lost.has(hash) || (unreadable && seq > head.seq)) continue;
    const found = seq > head.seq ? `the ledger ends at record ${head.seq}` : "that record now has another hash";
    problems.push(`${source} cites record ${seq}, but ${found}.`);
  }
  if (head.seq === 0 && !unreadable) problems.push("The ledger is empty.");
  return {
    intact: problems.length === 0,
    records: head.seq,
    head: head.hash,
    problems,
    ledgerId,
    trailers: ours.length,
    gaps,
  };
}
