import { join } from "node:path";
import { readCache } from "../../system/files/read.ts";
import { bestEffort, replaceFile } from "../../system/files/write.ts";
import type { Team } from "../team.ts";

/** The record up to which this clone has fetched the team's code, and the error that stopped it, if any. */
interface Followed {
  seq: number;
  trouble?: { text: string; at: number };
  /** Of one that has passed. */
  lastTroubleAt?: number;
}

const RETRY_MS = 5000;

export function followed({ paths }: Team): Followed {
  return readCache(join(paths.runtime, "Followed.json")) ?? { seq: -1 };
}

export function noteFollowed({ paths }: Team, memo: Followed): void {
  bestEffort(() => replaceFile(join(paths.runtime, "Followed.json"), JSON.stringify(memo)));
}

function isFollowDue(team: Team): boolean {
  const { seq, trouble } = followed(team);
  return trouble ? Date.now() - trouble.at > RETRY_MS : seq < team.state.sharedCode.seq;
}

/** The ledger says when code has moved, so only the first command after that asks the remote. */
export async function followIfDue(team: Team): Promise<void> {
  if (team.isShared() && isFollowDue(team)) await team.upkeep.follow(team, isFollowDue);
}
