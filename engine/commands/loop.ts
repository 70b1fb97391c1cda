import { baseFacts } from "../delivery/loop/facts.ts";
import { Exit } from "../failure.ts";
import { LedgerDamage } from "../ledger/record.ts";
import type { Session } from "../project/session.ts";
import { judge, type LoopVerdict, ledgerReasons } from "../team/loop/verdict.ts";
import { count, lines } from "../text.ts";
import { bareCommand } from "./core/command.ts";
import { withSession } from "./core/execute.ts";
import * as f from "./core/fields.ts";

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
  const { problems } = await (await import("../delivery/loop/integrity.ts")).verifyLedger(team);
  await team.refresh();
  return judge(session.turn(), { ...(await baseFacts(team, { fresh: true })), ledgerProblems: problems });
}

const loop = bareCommand({
  name: "loop",
  summary:
    "Say STOP when everything is proved; otherwise CONTINUE, or WAIT for the person, with every reason and its fix",
  effect: "reads",
  input: () => ({ limit: f.optional(f.whole("the most reasons to print; 0 prints all (default 20)")) }),
  async runBare(input, caller): Promise<LoopVerdict> {
    try {
      return await withSession(loop, input, caller, loopVerdict);
    } catch (error) {
      if (error instanceof LedgerDamage) return { verdict: "CONTINUE", reasons: ledgerReasons([error.message]) };
      throw error;
    }
  },
  exit: ({ verdict }) => ({ STOP: Exit.yes, CONTINUE: Exit.no, WAIT: Exit.waiting })[verdict],
  text: ({ verdict, reasons }, { limit = 20 }) => {
    if (verdict === "STOP") return "STOP: every criterion and test is proved on the base, and no work is open.";
    const shown = f.paged(reasons, limit);
    return lines(
      `${verdict}: ${count(reasons.length, "reason")}${verdict === "WAIT" ? " that only the person can clear" : ""}.`,
      shown.map(({ message, fix }) => `- ${message}\n  ${fix}`),
      reasons.length > shown.length && `${reasons.length - shown.length} more; --limit 0 prints all.`,
    );
  },
});

export const commands = [loop];
