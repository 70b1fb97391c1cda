import type { Session } from "../../project/session.ts";
import type { Revision } from "../../system/git/revisions.ts";
import type { CheckRun } from "../../team/checks/run.ts";
import { preparingLandings, recordingLandings, type SquashedTask } from "../../team/landing/rules.ts";
import { landsOnForge } from "../../team/remote/rules.ts";
import { type Move, moveBranch } from "./move-branch.ts";

/** How a session's base branch moves: in this clone, on the remote of a shared team, or by a git host's merge. */
export interface Base {
  /** Whether it can move by several commits at once, of which only the last has passed the gates. */
  takesBatches: boolean;
  /** Brings this clone's branch up to where the base really is. */
  catchUp(): Promise<Move>;
  /** For a commit that is no landing. */
  move(from: string, to: string): Promise<Move>;
  /** Moves it from `onto` to the last of `squashed`, whose tree `runs` have passed, and records the landings. */
  advance(onto: Revision, squashed: readonly SquashedTask[], runs: readonly CheckRun[]): Promise<Move>;
  afterLanding(task: string): Promise<void>;
}

/** A base that the engine moves itself, by `swap`. The record before the move lets a crash after it be settled. */
export function directBase(session: Session, swap: (from: string, to: string) => Promise<Move>): Base {
  return {
    takesBatches: true,
    catchUp: async () => ({ outcome: "moved" }),
    move: swap,
    async advance(onto, squashed, runs) {
      const to = squashed.at(-1)?.commit ?? onto.commit;
      await session.commit(preparingLandings(squashed, runs));
      const move = await swap(onto.commit, to);
      if (move.outcome === "moved") await session.commit(recordingLandings(squashed, to));
      return move;
    },
    afterLanding: async () => {},
  };
}

export async function baseOf(session: Session): Promise<Base> {
  const { team } = session;
  const direct = team.isShared()
    ? (await import("./shared-base.ts")).sharedBase(session, team)
    : directBase(session, (from, to) => moveBranch(team.project, session.base.name, from, to));
  return landsOnForge(session.turn()) ? (await import("./forge-base.ts")).forgeBase(session, direct) : direct;
}
