import type { Session } from "../../project/session.ts";
import { judge, type LoopVerdict } from "../../team/loop/verdict.ts";
import { baseFacts } from "./facts.ts";

/** By the cheap checks alone, so its STOP is not yet proved. `fingerprint` names the code on the base. */
export async function quickVerdict(session: Session): Promise<LoopVerdict & { fingerprint?: string }> {
  const { team } = session;
  const [facts] = await Promise.all([baseFacts(team), team.store.requireUntouched()]);
  return { ...judge(session.turn(), { ...facts, ledgerProblems: [] }), fingerprint: facts.fingerprint };
}

/** STOP is said only after the ledger is rehashed and git is asked afresh. */
export async function loopVerdict(session: Session): Promise<LoopVerdict> {
  const { team } = session;
  const { fingerprint: _, ...quick } = await quickVerdict(session);
  if (quick.verdict !== "STOP") return quick;
  const { problems } = await (await import("./integrity.ts")).verifyLedger(team);
  await team.refresh();
  return judge(session.turn(), { ...(await baseFacts(team, { fresh: true })), ledgerProblems: problems });
}
