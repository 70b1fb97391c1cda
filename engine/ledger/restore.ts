import { copyFileSync, fdatasyncSync, mkdirSync, renameSync, rmSync, truncateSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { refusal } from "../failure.ts";
import { listNames, readRange, sizeOf, withFile } from "../system/files/read.ts";
import { inFolderOf, syncFolder, temporaryName, writeAt } from "../system/files/write.ts";
import type { Cited } from "../system/git/trailers.ts";
import type { TeamEvent } from "../team/events.ts";
import { formatId, idNumber } from "../team/ids.ts";
import { chainHolds, readChain } from "./chain.ts";
import { DIVERGED, FileStore, type LedgerPaths } from "./file-store.ts";
import { advanceKnownHead, knownHead } from "./known-head.ts";
import { EMPTY, encodeRecord, type Head, headAfter, LedgerDamage } from "./record.ts";

/** The part of one file that can be trusted. */
interface IntactPart {
  path: string;
  head: Head;
  /** The commit trailers that cite a record of this ledger which the file lacks. */
  unmet: Cited[];
  /** It holds the last acknowledged record, and every record that a commit cites. */
  complete: boolean;
}

export interface Restoration {
  records: number;
  from: string;
  keptAt?: string;
  lost?: number;
}

function intactPartOf(path: string, known: Head, cited: readonly Cited[]): IntactPart {
  let head = EMPTY;
  let ledgerId: string | undefined;
  const answered = new Set<string>();
  const wanted = new Set(cited.map(({ hash }) => hash));
  const unclaimed = new Set(cited.map(({ commit }) => commit));
  try {
    for (const batch of readChain(path, EMPTY)) {
      head = batch.head;
      for (const { hash, events } of batch.records) {
        ledgerId ??= hash;
        if (wanted.has(hash)) answered.add(hash);
        for (const event of events) {
          if (event.type === "ledger.gap") for (const lost of event.cited) answered.add(lost);
          if (event.type === "task.closed") unclaimed.delete(event.mergeCommit ?? "");
        }
      }
    }
  } catch (error) {
    if (!(error instanceof LedgerDamage)) throw error;
  }
  // A rewritten first record gives the ledger another id, but the landings that it claims still cite the old one.
  const ours = cited.filter((each) => each.ledgerId === ledgerId || !unclaimed.has(each.commit));
  const unmet = ours.filter(({ hash }) => !answered.has(hash));
  const holdsKnown = known.seq === 0 || (head.seq >= known.seq && chainHolds(path, known));
  return { path, head, unmet, complete: head.seq > 0 && holdsKnown && unmet.length === 0 };
}

/** A file that a trailer shows to be rewritten ranks below one that is only short. */
function rankOf({ complete, head, unmet }: IntactPart): number {
  if (head.seq === 0) return 0;
  if (unmet.some(({ seq }) => seq <= head.seq)) return 1;
  return complete ? 3 : 2;
}

/**
 * Puts back the best of the ledger and its copy, and records that. `usedIds` are ids seen elsewhere, such as in
 * branch names, which must not be given out again after a loss.
 */
export function restoreLedger(
  paths: LedgerPaths,
  evidence: { cited: readonly Cited[]; usedIds: readonly string[] },
  by: string,
  acceptLoss?: string,
): Restoration {
  const known = knownHead(paths.knownHead);
  // Where both are whole and equally long, the copy wins: it is the one that nobody edits.
  const read = (path: string): IntactPart => intactPartOf(path, known, evidence.cited);
  const [copy, own] = [read(paths.ledgerCopy), read(paths.ledger)];
  const best = [own, ...formerCopies(paths).map(read)].reduce(
    (a, b) => ((rankOf(b) - rankOf(a) || (b === own ? b.head.seq - a.head.seq : 0)) > 0 ? b : a),
    copy,
  );
  if (best.head.seq === 0) {
    const hint =
      "Put a backup of Ledger.jsonl in the team's folder, or start again with `teamwork init --team <NewName>`.";
    throw refusal("ledger-gone", "Neither the ledger nor its copy in git's directory has a readable record.", hint);
  }
  const lastKnown = Math.max(known.seq, best.head.seq, ...best.unmet.map(({ seq }) => seq));
  if (!best.complete && acceptLoss === undefined) {
    throw refusal(
      "records-lost",
      lastKnown > best.head.seq
        ? `Only records 1 to ${best.head.seq} can be read from the ledger or its copy, and the team had reached record ${lastKnown}.`
        : "History was rewritten: neither the ledger nor its copy agrees with both the last known head and the trailers.",
      'Put a backup of Ledger.jsonl in place, or go on without them: `teamwork ledger restore --accept-loss "<why>"`.',
    );
  }

  const lastIds = best.complete ? [] : highestIds([...evidence.usedIds, ...idsAfter(paths, best.head)]);
  const keptAt = keepAside(paths, own, copy, best);
  const events: TeamEvent[] = [{ type: "ledger.restored", records: best.head.seq, keptAt }];
  if (!best.complete) {
    const cited = best.unmet.map(({ hash }) => hash);
    events.push({ type: "ledger.gap", after: best.head.seq, lastKnown, reason: acceptLoss ?? "", cited, lastIds });
  }
  const line = encodeRecord(best.head, by, Date.now(), events);
  rmSync(paths.pending, { recursive: true, force: true });
  install(best.path, paths.ledger, best.head, line);
  install(paths.ledger, paths.ledgerCopy, best.head, line);
  // The known head moves back only here, and only once the gap is on record.
  if (!best.complete) {
    rmSync(paths.knownHead, { recursive: true, force: true });
    syncFolder(dirname(paths.knownHead));
  }
  advanceKnownHead(paths.knownHead, headAfter(best.head, line));
  new FileStore(paths).markTouched();
  const lost = best.complete ? undefined : lastKnown - best.head.seq;
  return { records: best.head.seq, from: best.path, keptAt, lost };
}

/** If the ledger was rewritten and then written to, the true copy is among those set aside as diverged. */
function formerCopies({ ledgerCopy }: LedgerPaths): string[] {
  const folder = dirname(ledgerCopy);
  return listNames(folder).flatMap((name) => (name.endsWith(DIVERGED) ? join(folder, name) : []));
}

/** Keeps each file that is about to lose anything, and names the kept ledger. */
function keepAside(paths: LedgerPaths, own: IntactPart, copy: IntactPart, best: IntactPart): string | undefined {
  const time = new Date().toISOString().replace(/\D/g, "");
  const keep = (part: IntactPart, name: string): string | undefined => {
    const size = sizeOf(part.path);
    if (size === 0 || (size === part.head.size && chainHolds(best.path, part.head))) return undefined;
    const kept = join(paths.setAside, `${name}${time}.jsonl`);
    inFolderOf(kept, () => copyFileSync(part.path, kept));
    withFile(kept, "r+", fdatasyncSync);
    syncFolder(paths.setAside);
    return relative(dirname(paths.ledger), kept);
  };
  const keptCopy = keep(copy, "LedgerCopy");
  return keep(own, "Ledger") ?? keptCopy;
}

function install(from: string, to: string, head: Head, line: Buffer): void {
  const draft = temporaryName(to);
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, draft);
  truncateSync(draft, head.size);
  writeAt(draft, head.size, line, { sync: true });
  renameSync(draft, to);
  syncFolder(dirname(to));
}

function idsAfter(paths: LedgerPaths, head: Head): string[] {
  const unreadable = [paths.ledger, paths.ledgerCopy].map((path) => readRange(path, head.size).toString());
  return unreadable.flatMap((text) => text.match(/(?<=")[A-Z]{1,2}-\d{1,9}(?=")/g) ?? []);
}

function highestIds(ids: readonly string[]): string[] {
  const highest = new Map<string, number>();
  for (const id of ids) {
    const prefix = id.slice(0, id.indexOf("-"));
    highest.set(prefix, Math.max(highest.get(prefix) ?? 0, idNumber(id)));
  }
  return [...highest].map(([prefix, number]) => formatId(prefix, number));
}
