import type { Session } from "../../project/session.ts";
import type { SharedTeam } from "../../project/shared/machine.ts";
import { swapBase } from "../shared/base.ts";
import { follow } from "../shared/follow.ts";
import { hasRemote } from "../shared/remote.ts";
import { type Base, directBase } from "./base.ts";
import { moveBranch } from "./move-branch.ts";

/** It moves on the remote, and this clone follows as any other does. With no remote, it is this clone's alone. */
export function sharedBase(session: Session, team: SharedTeam): Base {
  const swap = async (from: string, to: string) =>
    (await hasRemote(team))
      ? swapBase(team, session.base, from, to)
      : moveBranch(team.project, session.base.name, from, to);
  return {
    ...directBase(session, swap),
    catchUp: () => follow(team).then(() => ({ outcome: "moved" })),
    afterLanding: () => team.machine.followIfDue(team),
  };
}
