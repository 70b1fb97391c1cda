import type { Session } from "../../project/session.ts";
import { decideMerged, supposing } from "../../team/briefs/closing.ts";
import { baseOfBrief, basesInPlay, isAtRest } from "../../team/briefs/scope.ts";
import type { TeamEvent } from "../../team/events.ts";
import type { TeamState } from "../../team/state.ts";
import { ENGINE, type Turn } from "../../team/turn.ts";
import { type BaseFacts, baseFacts } from "./facts.ts";

/** A base as the rules should see it, and what git says of it. */
export interface Surveyed {
  turn: Turn;
  facts: BaseFacts;
}

export interface Asked {
  /** Without one, every base that is in play. */
  brief?: number;
  base?: string;
  fresh?: boolean;
}

/** Where the team's base was deleted after its last brief was merged: the branch that took its place. */
export function successorOf({ turn, facts }: Surveyed): string | undefined {
  const into = turn.state.briefs.list.findLast(({ closed }) => closed?.how === "merged")?.closed?.into;
  return !facts.commit && turn.base === turn.settings.Base && isAtRest(turn) && into !== turn.base ? into : undefined;
}

/** A merge that nobody has recorded yet counts as if it were on record. */
export async function survey(session: Session, { brief, base, fresh }: Asked = {}): Promise<Surveyed[]> {
  const look = async (turn: Turn): Promise<Surveyed> => ({
    turn,
    facts: await baseFacts(session.team, turn, { fresh }),
  });
  for (let now = session.turn(ENGINE); ; ) {
    const named = brief === undefined ? base : baseOfBrief(now, brief);
    const all = await Promise.all((named ? [named] : basesInPlay(now)).map((each) => look({ ...now, base: each })));
    const closings = all.flatMap(({ turn, facts }): TeamEvent[] =>
      facts.merge ? decideMerged(turn, facts.merge) : [],
    );
    const moved = all[0] && successorOf(all[0]);
    if (base !== undefined || (closings.length === 0 && !moved)) return all;
    now = {
      ...now,
      state: supposing(now.state, closings),
      settings: { ...now.settings, Base: moved ?? now.settings.Base },
    };
    if (moved && closings.length === 0) return [await look({ ...now, base: moved }), ...all.slice(1)];
  }
}

/** The team's state, with every brief closed that git shows to be merged. */
export async function surveyedState(session: Session): Promise<TeamState> {
  const { state } = session;
  const mayBeMerged = state.briefs.list.some(({ closed, landings }) => !closed && landings > 0);
  return mayBeMerged ? ((await survey(session))[0]?.turn.state ?? state) : state;
}
