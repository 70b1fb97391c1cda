import type { Session } from "../../project/session.ts";
import { judge, type LoopVerdict } from "../../team/loop/verdict.ts";
import { type LoweredBar, loweredBars } from "../../team/report/lowered.ts";
import { type ProofFacts, proofFacts } from "../../team/report/proofs.ts";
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

/** What the person should know beside the verdict. Git's part is asked for only at STOP. */
export interface StopFacts {
  lowered: LoweredBar[];
  proofs: ProofFacts[];
}

export async function stopFacts(session: Session, isStop: boolean): Promise<StopFacts> {
  const inGit = isStop ? await (await import("./lowered.ts")).loweredInGit(session) : [];
  return { lowered: [...inGit, ...loweredBars(session.state)], proofs: proofFacts(session.state) };
}
