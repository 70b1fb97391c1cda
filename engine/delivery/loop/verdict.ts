import type { Session } from "../../project/session.ts";
import { checksOn } from "../../team/briefs/scope.ts";
import { judge, judgeAll, type LoopVerdict } from "../../team/loop/verdict.ts";
import { type LoweredBar, loweredBars } from "../../team/report/lowered.ts";
import { type ProofFacts, proofFacts } from "../../team/report/proofs.ts";
import { ENGINE } from "../../team/turn.ts";
import type { BaseFacts } from "./facts.ts";
import { type Asked, type Surveyed, survey } from "./survey.ts";

/** `fingerprint` and `commit` are of the first base that was judged. */
export type Judged = LoopVerdict & Pick<BaseFacts, "fingerprint" | "commit">;

function judged(all: readonly Surveyed[], ledgerProblems: string[]): Judged {
  const { fingerprint, commit } = all[0]?.facts ?? {};
  return { ...judgeAll(all.map(({ turn, facts }) => judge(turn, { ...facts, ledgerProblems }))), fingerprint, commit };
}

/** By the cheap checks alone, so its STOP is not yet proved. */
export async function quickVerdict(session: Session, asked?: Asked): Promise<Judged> {
  const [all] = await Promise.all([survey(session, asked), session.team.store.requireUntouched()]);
  return judged(all, []);
}

/** STOP is said only after the ledger is rehashed and git is asked afresh. */
export async function loopVerdict(session: Session, asked?: Asked): Promise<Judged> {
  const { team } = session;
  const quick = await quickVerdict(session, asked);
  if (quick.verdict !== "STOP") return quick;
  const { problems } = await (await import("./integrity.ts")).verifyLedger(team);
  await team.refresh();
  return judged(await survey(session, { ...asked, fresh: true }), problems);
}

/** What the person should know beside the verdict. Git's part is asked for only at STOP. */
export interface StopFacts {
  lowered: LoweredBar[];
  proofs: ProofFacts[];
}

export async function stopFacts(session: Session, isStop: boolean, asked?: Asked): Promise<StopFacts> {
  const { briefs, briefBranches } = session.state;
  // Most teams have one base and have closed no brief, and git has nothing to add to which checks count.
  const isPlain = !isStop && briefBranches.length === 0 && !briefs.list.some(({ closed }) => closed);
  const all = isPlain ? [{ turn: session.turn(ENGINE), facts: { holds: [] } }] : await survey(session, asked);
  const lowered = new Map<string, LoweredBar>();
  const proofs: ProofFacts[] = [];
  for (const { turn, facts } of all) {
    const inGit = isStop ? await (await import("./lowered.ts")).loweredInGit(session.team, turn) : [];
    for (const each of [...inGit, ...loweredBars(turn)]) lowered.set(`${each.message}\0${each.command}`, each);
    proofs.push(...proofFacts(turn, checksOn(turn, facts.holds)));
  }
  return { lowered: [...lowered.values()], proofs };
}
