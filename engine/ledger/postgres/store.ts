import { cannotAnswer, refusal } from "../../failure.ts";
import { sizeOf } from "../../system/files/read.ts";
import { bestEffort, writeAt } from "../../system/files/write.ts";
import { Queue } from "../../system/queue.ts";
import type { TeamEvent } from "../../team/events.ts";
import type { Heartbeats } from "../../team/shared/machines.ts";
import { shownWord } from "../../text.ts";
import { type Batch, chainHolds, decodeLines } from "../chain.ts";
import type { LedgerPaths } from "../file-store.ts";
import { advanceKnownHead, knownHead } from "../known-head.ts";
import { type Head, headAfter, LedgerDamage, type LedgerRecord } from "../record.ts";
import type { Store } from "../store.ts";
import type { DatabaseAddress } from "./address.ts";
import { bytesLiteral, Connection, literal, StoreAway } from "./connection.ts";
import { heartbeatsOf } from "./heartbeats.ts";
import { LOCK_SPACE } from "./schema.ts";
import { hasRecord, teamsIn } from "./teams.ts";

const PAGE_RECORDS = 4000;
const PAGE_BYTES = 2 * 1024 * 1024;
/** A writer that stalls while it holds the write lock loses it after this long. */
const WRITE_LOCK_MS = 2000;
/** How long a command goes on asking what became of a record that it sent. */
const CONFIRM_MS = 5000;
/** How long to wait for the write lock. Many writers may be queued when nothing is wrong. */
const QUEUE_MS = 30_000;
const LISTENER_CHECK_MS = 2000;

interface RecordPage {
  now: number;
  /** The highest record number that the query saw. If it is past `lines`, there is another page. */
  last: number | null;
  lines: string | null;
  open: boolean;
  movedTo: string | null;
  movedBy: string | null;
  /** Not read in a writer's turn, which others wait for. */
  beats: Heartbeats | null;
}

/** Given to `append`, it closes this store in the same transaction, as the team moves elsewhere. */
export interface MoveAway {
  to: string;
  machine: string;
}

/**
 * The ledger as rows that hold its lines, byte for byte. The primary key lets only one writer win each record number,
 * so the write lock is only for fairness. Every line that is read is also copied to this machine's `Ledger.jsonl`,
 * which is used to detect and restore records that the database has lost.
 */
export class PostgresStore implements Store {
  readonly file: string;
  readonly connection: Connection;
  /** Set on the machine that is moving the team away, which alone may read a store that it has closed. */
  mover?: string;
  /** The heartbeats that came with the last read, and the last record that it saw. */
  heard?: { beats: Heartbeats; seq: number };
  isClosed = false;
  private id?: number;
  private clockOffset = performance.timeOrigin;
  private readonly queue = new Queue();
  private inTransaction = false;

  constructor(
    address: DatabaseAddress,
    private readonly ledgerId: string,
    private readonly paths: LedgerPaths,
  ) {
    this.connection = new Connection(address);
    this.file = paths.ledger;
  }

  /** The team's key in every table. */
  async team(): Promise<number> {
    if (this.id !== undefined) return this.id;
    const known = knownHead(this.paths.knownHead);
    const [row] = await teamsIn(this.connection, this.ledgerId);
    if (!row) {
      const hint = "Check TEAMWORK_STORE. If the database has lost it, run `teamwork ledger restore`.";
      throw new LedgerDamage("ledger-gone", `This team is not in ${this.connection.address.shown}.`, hint);
    }
    if (!(await hasRecord(this.connection, row.id, known))) throw lostRecords(known.seq);
    this.id = row.id;
    return row.id;
  }

  now(): number {
    return Math.round(performance.now() + this.clockOffset);
  }

  read(after: Head): AsyncGenerator<Batch> {
    return this.pages(after, "");
  }

  /**
   * Runs one attempt to decide and append. `news` waits for the write lock, which writers get in the order that they
   * asked, and then gives the records after a head. The append releases the lock.
   */
  exclusively<T>(attempt: (news: (after: Head) => AsyncIterable<Batch>) => Promise<T>): Promise<T> {
    return this.queue.add(async () => {
      const waitForLock = `BEGIN ISOLATION LEVEL READ COMMITTED;
        SET LOCAL idle_in_transaction_session_timeout = ${WRITE_LOCK_MS};
        SELECT pg_advisory_xact_lock(${LOCK_SPACE}, ${await this.team()});`;
      this.inTransaction = true;
      try {
        return await attempt((after) => this.pages(after, waitForLock));
      } finally {
        if (this.inTransaction) await this.connection.rollBack();
        this.inTransaction = false;
      }
    });
  }

  async last(head: Head, count: number): Promise<LedgerRecord[]> {
    const rows = await this.connection.query<{ line: Buffer }>(`SELECT line FROM teamwork.records
      WHERE team = ${await this.team()} AND seq > ${head.seq - count} AND seq <= ${head.seq} ORDER BY seq`);
    return rows.map(({ line }) => JSON.parse(line.toString()));
  }

  /** The copy is asked too, so that where it is gone the ledger is read again from the start, which rewrites it. */
  async holds(head: Head): Promise<boolean> {
    return chainHolds(this.paths.ledger, head) && hasRecord(this.connection, await this.team(), head);
  }

  /** Rows carry no sign of having been edited; `ledger verify` rehashes them, as is done before a STOP. */
  async requireUntouched(): Promise<void> {}

  /** A transaction leaves nothing half written. */
  async repair(): Promise<TeamEvent[]> {
    return [];
  }

  /** Safe to send again after a lost answer: the repeat inserts nothing, and finds its own hash in the table. */
  async append(after: Head, line: Buffer, moveAway?: MoveAway): Promise<boolean> {
    const team = await this.team();
    const head = headAfter(after, line);
    const { seq, hash } = head;
    const record = (at: Head): string =>
      `SELECT 1 FROM teamwork.records WHERE team = ${team} AND seq = ${at.seq} AND hash = ${literal(at.hash)}`;
    const closing =
      moveAway &&
      `UPDATE teamwork.teams SET open = false, moved_to = ${literal(moveAway.to)},
       moved_by = ${literal(moveAway.machine)} WHERE id = ${team} AND EXISTS (${record(head)});`;
    const sql = `${this.inTransaction ? "" : "BEGIN ISOLATION LEVEL READ COMMITTED;"}
      INSERT INTO teamwork.records SELECT id, ${seq}, '${hash}', ${head.size}, ${bytesLiteral(line)}
      FROM teamwork.teams WHERE id = ${team} AND open ${after.seq === 0 ? "" : `AND EXISTS (${record(after)})`}
      ON CONFLICT DO NOTHING;
      ${closing ?? ""} ${record(head)}; NOTIFY teamwork_${team}; COMMIT`;
    this.inTransaction = false;
    const found = await this.connection.query(sql, { persistMs: CONFIRM_MS }).catch((error) => {
      throw error instanceof StoreAway ? unconfirmedWrite(error, head) : error;
    });
    if (found.length > 0) this.copy(after, line, head);
    return found.length > 0;
  }

  /** Each new connection counts as a change, which covers whatever was announced while there was none. */
  watch(onChange: () => void): () => void {
    let listener: Connection | undefined;
    let timer: NodeJS.Timeout | undefined;
    let stopped = false;
    const check = async (): Promise<void> => {
      try {
        listener ??= new Connection(this.connection.address, `LISTEN teamwork_${await this.team()}`);
        listener.onNotice = onChange;
        await listener.query("SELECT");
      } catch {
        // Whoever reads next reports it.
      }
      if (stopped) listener?.close();
      else timer = setTimeout(check, LISTENER_CHECK_MS).unref();
    };
    void check();
    return () => {
      stopped = true;
      clearTimeout(timer);
      listener?.close();
    };
  }

  close(): void {
    this.isClosed = true;
    this.connection.close();
  }

  private async *pages(after: Head, prelude: string): AsyncGenerator<Batch> {
    for (let head = after, first = true; ; first = false) {
      const { last, lines } = await this.page(head, first ? prelude : "");
      if ((last ?? 0) < head.seq) throw lostRecords(head.seq);
      const bytes = Buffer.from(lines ?? "", "base64");
      const start = head;
      for (const batch of decodeLines(bytes, start)) {
        head = batch.head;
        this.copy(start, bytes.subarray(0, head.size - start.size), head, after.seq === 0);
        yield batch;
      }
      if (head.seq >= (last ?? 0)) return;
      if (head === start) throw new LedgerDamage("ledger-damaged", `Ledger line ${head.seq + 1} is missing or cut.`);
    }
  }

  private async page({ seq, size }: Head, prelude: string): Promise<RecordPage> {
    const team = await this.team();
    const [page] = await this.connection.query<RecordPage>(
      `${prelude}
      SELECT extract(epoch FROM clock_timestamp())::float8 * 1000 AS now,
        open, moved_to AS "movedTo", moved_by AS "movedBy", last, lines,
        ${prelude === "" ? heartbeatsOf(team) : "NULL"} AS beats
      FROM teamwork.teams, (
        SELECT max(seq)::float8 AS last, encode(string_agg(line, '' ORDER BY seq)
          FILTER (WHERE seq = ${seq + 1} OR seq > ${seq} AND ends_at <= ${size + PAGE_BYTES} AND seq <= ${seq + PAGE_RECORDS}),
          'base64') AS lines
        FROM teamwork.records WHERE team = ${team} AND seq BETWEEN ${seq} AND ${seq + PAGE_RECORDS + 1}) AS page
      WHERE id = ${team}`,
      prelude === "" ? {} : { answerMs: QUEUE_MS },
    );
    if (!page) throw lostRecords(seq);
    this.clockOffset = page.now - performance.now();
    if (page.beats) this.heard = { beats: page.beats, seq: page.last ?? 0 };
    if (page.open || page.movedBy === this.mover) return page;
    throw storeClosed(this.connection.address, page);
  }

  /** Every process writes the same bytes to the same place, and none leaves a hole. */
  private copy(after: Head, bytes: Buffer, head: Head, rewrite = false): void {
    bestEffort(() => {
      const size = sizeOf(this.paths.ledger);
      if (size < after.size || (size >= head.size && !rewrite)) return;
      writeAt(this.paths.ledger, after.size, bytes);
      advanceKnownHead(this.paths.knownHead, head);
    });
  }
}

function lostRecords(seq: number): LedgerDamage {
  return new LedgerDamage("ledger-cut", `The database no longer has record ${seq}, which this machine has seen.`);
}

function unconfirmedWrite({ message }: StoreAway, { seq, hash }: Head): Error {
  const hint = "Run the same command again once it is back: if the record did arrive, it is not repeated.";
  return cannotAnswer("store-unsure", `${message} It went as record ${seq} was being sent.`, hint).with({
    data: { unsure: { seq, hash } },
  });
}

function storeClosed({ shown }: DatabaseAddress, { movedTo, movedBy }: RecordPage): Error {
  if (movedTo === null) {
    const hint = "Run `teamwork store migrate` again where it was begun.";
    return refusal("store-closed", `The team's move to ${shown} is not finished.`, hint);
  }
  const hint =
    movedTo === "file"
      ? `Work on the machine ${movedBy}. If the move was cut short, run \`teamwork store migrate --to file\` there.`
      : `Run \`teamwork join ${shownWord(movedTo)}\`. If the move was cut short, run it again on the machine ${movedBy}.`;
  return refusal("store-closed", `The team has left ${shown} for ${movedTo === "file" ? "files" : movedTo}.`, hint);
}
