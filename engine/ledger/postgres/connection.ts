import { Queue } from "../../system/queue.ts";
import "./navigator.ts";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { cannotAnswer, Exit, errorCode, errorMessage, Failure } from "../../failure.ts";
import type { DatabaseAddress } from "./address.ts";
import { ANSWER_MS, connect, isUnreachable, socketOf } from "./connect.ts";

const RETRY_MS = 250;

/** SQLSTATEs of a server that is starting, stopping, full or read-only, or that has ended a stalled session. */
const TRANSIENT_STATE = /^(08|57P0[1-35]|53300|25P03|25006)/;

/** An answer must mean that the record is on disk, whatever the server's default. */
const DURABLE = `SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`;

type Client = pg.Client & { ref(): void; unref(): void };

interface QueryLimits {
  /** How long the socket may be silent. It is no limit on the total time, which a large record may need. */
  answerMs?: number;
  /** How long to keep trying once the database is unreachable. */
  persistMs?: number;
}

export const literal = pg.escapeLiteral;

export function bytesLiteral(bytes: Buffer): string {
  return `decode('${bytes.toString("base64")}', 'base64')`;
}

function hintFor(code: string, message: string): string {
  if (code === "28P01" || /^(SASL|it asks for a password)/.test(message))
    return "No password is ever stored: put the whole address in TEAMWORK_STORE, or the password in PGPASSWORD or ~/.pgpass.";
  if (/sslkey|sslcert|client certificate|decrypt|alert/.test(message))
    return "Check `sslcert`, `sslkey` and `sslpassword`, and that the server trusts the certificate's authority.";
  if (message.includes("does not support SSL"))
    return "Turn TLS on in the server. On a network that you trust, put `sslmode=disable` in the address's query.";
  if (message.includes("certificate"))
    return "Put `sslrootcert=<its authority's file>` in the address's query, or `sslmode=require` to encrypt with no check.";
  return "Check the address, its `sslmode` and the user's rights; references/ManyMachines.md lists what is needed.";
}

export class StoreAway extends Failure {
  constructor({ shown }: DatabaseAddress, cause: unknown) {
    const message = `The database at ${shown} is away: ${errorMessage(cause) || errorCode(cause)}.`;
    super(Exit.unanswered, "store-away", message, "Run this again once it is back.");
  }
}

/** Lets a long-running process wait out an outage. */
interface RetryPolicy {
  /** Asked after each failed try: whether to try again. */
  away(failure: StoreAway): boolean;
  back(): void;
}

/**
 * One connection, made when it is first needed and again when it breaks. A statement whose answer was lost is sent
 * again, so every statement must be safe to repeat. While idle it does not keep the process alive.
 */
export class Connection {
  retryPolicy?: RetryPolicy;
  onNotice?: () => void;
  private client?: Client;
  private readonly queue = new Queue();

  constructor(
    readonly address: DatabaseAddress,
    private readonly greeting = DURABLE,
  ) {}

  /** Sends the statements in one round trip, and gives the rows of the last that has columns. */
  query<Row>(sql: string, limits: QueryLimits = {}): Promise<Row[]> {
    return this.queue.add(() => this.persist<Row>(sql, limits));
  }

  /** Ends an open transaction. One on a broken connection has ended with it. */
  async rollBack(): Promise<void> {
    await this.queue.add(async () => this.client && this.send("ROLLBACK")).catch(() => {});
  }

  close(): void {
    this.client?.end().catch(() => {});
    this.client = undefined;
  }

  private async persist<Row>(sql: string, { answerMs, persistMs = 0 }: QueryLimits): Promise<Row[]> {
    for (let giveUpAt: number | undefined; ; ) {
      // A connection may have broken long ago, which says nothing of the server now.
      const wasConnected = this.client !== undefined;
      try {
        const rows = await this.send<Row>(sql, answerMs);
        this.retryPolicy?.back();
        return rows;
      } catch (error) {
        const failure = this.explain(error);
        if (!(failure instanceof StoreAway)) throw failure;
        giveUpAt ??= Date.now() + persistMs;
        if (wasConnected) continue;
        if (!this.retryPolicy?.away(failure) && Date.now() >= giveUpAt) throw failure;
        await sleep(RETRY_MS);
      }
    }
  }

  private async send<Row>(text: string, answerMs = ANSWER_MS): Promise<Row[]> {
    const client = this.client ?? (await this.connect());
    try {
      client.ref();
      socketOf(client).setTimeout(answerMs);
      const results: pg.QueryResult[] = [await client.query(text)].flat();
      return results.findLast(({ fields }) => fields.length > 0)?.rows ?? [];
    } catch (error) {
      this.close();
      throw error;
    } finally {
      socketOf(client).setTimeout(0);
      client.unref();
    }
  }

  private async connect(): Promise<Client> {
    const client = (await connect(this.address.given)) as Client;
    client.on("notification", () => this.onNotice?.());
    try {
      await client.query(this.greeting);
    } catch (error) {
      socketOf(client).destroy();
      throw error;
    }
    this.client = client;
    this.onNotice?.();
    return client;
  }

  private explain(error: unknown): Failure {
    if (error instanceof Failure) return error;
    const [code = "", message] = [errorCode(error), errorMessage(error)];
    const away = error instanceof pg.DatabaseError ? TRANSIENT_STATE.test(code) : isUnreachable(error);
    if (away) return new StoreAway(this.address, error);
    const hint = hintFor(code, message);
    return cannotAnswer("store-refused", `Cannot use the database at ${this.address.shown}: ${message}.`, hint).with({
      data: { sqlState: code },
    });
  }
}
