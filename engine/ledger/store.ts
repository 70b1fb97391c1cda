import type { TeamEvent } from "../team/events.ts";
import type { Batch } from "./chain.ts";
import type { Head, LedgerRecord } from "./record.ts";

/** Where a team's records are kept. All safety among writers comes from `append`. */
export interface Store {
  /** The file on this machine that holds the lines that were read. */
  readonly file: string;

  /** The checked records after `head`. Throws `LedgerDamage` at a bad line, or where known records are gone. */
  read(after: Head): AsyncIterable<Batch>;

  /** Up to `count` records that end at `head`, oldest first. */
  last(head: Head, count: number): Promise<LedgerRecord[]>;

  /** Whether the chain passes through this head. */
  holds(head: Head): Promise<boolean>;

  /** Throws `LedgerDamage` if the chain was changed by anything but an append. Cheap unless it may have been. */
  requireUntouched(): Promise<void>;

  /** Deals with whatever a dead writer left after `head`. Events that it returns must be the next record. */
  repair(head: Head): Promise<TeamEvent[]>;

  /** Appends the line, durably, only if `after` is still the head. False means that another writer came first. */
  append(after: Head, line: Buffer): Promise<boolean>;

  /** The time that records carry and leases are measured by, which is the same for every writer. */
  now(): number;

  /** Calls back whenever there may be new records, until the function that it returns is called. */
  watch(onChange: () => void): () => void;

  close(): void;
}
