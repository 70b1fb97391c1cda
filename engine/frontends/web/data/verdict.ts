import { loopVerdict, quickVerdict } from "../../../delivery/loop/verdict.ts";
import type { LoopVerdict } from "../../../team/loop/verdict.ts";
import type { LiveTeam } from "../live.ts";

const provedAt = new WeakMap<LiveTeam, string>();

/** What `loop` would say. Proving a STOP rehashes the whole ledger, so that is done once for each head and base. */
export async function verdictOf(live: LiveTeam): Promise<LoopVerdict & { fingerprint?: string }> {
  const { session } = live;
  const quick = await quickVerdict(session);
  const mark = `${session.team.head.hash} ${quick.fingerprint}`;
  if (quick.verdict !== "STOP" || provedAt.get(live) === mark) return quick;
  const proved = await loopVerdict(session);
  if (proved.verdict === "STOP") provedAt.set(live, mark);
  return { ...quick, ...proved };
}
