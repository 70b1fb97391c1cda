import { once } from "node:events";
import { availableParallelism } from "node:os";
import { lastExport, trailersOf, verifyLedger } from "../../delivery/loop/integrity.ts";
import type { Verification } from "../../ledger/verify.ts";
import type { VerifyOrder } from "../../ledger/verify-thread.ts";
import { MIB } from "../../limits.ts";
import type { Team } from "../../project/team.ts";
import { packageFile } from "../../system/package.ts";

/** A shorter ledger is verified in less time than a thread takes to start. */
const LONG_LEDGER_BYTES = 8 * MIB;

interface Verified<T> {
  chain: Verification;
  /** What the work gave or threw. Ask only where the chain is intact. */
  result(): Promise<T>;
}

/**
 * Verifies the ledger for some work that rests on it. On a long ledger each takes a core of its own, so the work may
 * run on a chain that turns out to be broken, and must change nothing.
 */
export async function verifyBeside<T>(team: Team, work: () => Promise<T>): Promise<Verified<T>> {
  if (team.head.size < LONG_LEDGER_BYTES || team.isShared() || availableParallelism() < 2)
    return { chain: await verifyLedger(team), result: work };
  const { Worker } = await import("node:worker_threads");
  // A function cannot be sent to a thread.
  const { lock: _, ...paths } = team.paths;
  const workerData: VerifyOrder = { paths, cited: await trailersOf(team, team.paths), checkpoint: lastExport(team) };
  const thread = new Worker(packageFile("dist", "verify-thread.cjs"), { workerData, execArgv: [] });
  const working = work();
  const [answer] = await Promise.allSettled([once(thread, "message"), working]);
  // A failure loses its code and hint on the way out of a thread, so it is met again here.
  const chain: Verification = answer.status === "fulfilled" ? answer.value[0] : await verifyLedger(team);
  return { chain, result: () => working };
}
