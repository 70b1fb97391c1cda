import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { isAncestor, landingsOn } from "../../system/git/revisions.ts";
import { decideRewritten } from "../../team/briefs/conflict.ts";
import { replayTask } from "../../team/tasks/lookup.ts";
import { ENGINE } from "../../team/turn.ts";
import { shownWord } from "../../text.ts";
import { moveBranch } from "../landing/move-branch.ts";
import { baseFacts } from "../loop/facts.ts";
import { closeBriefs } from "./close.ts";

/**
 * Someone has force-pushed a brief's branch from `was` to `theirs`, perhaps to take out a leak. Their version wins, and
 * nothing of the old one may be pushed again.
 */
export function followRewrite(session: Session, source: string, was: string, theirs: string): Promise<void> {
  const { team, base } = session;
  const { root } = team.project;
  return withLock([team.paths.lock("Landing")], PATIENT_MS, async () => {
    const { commit: ours } = await base.tip();
    if (await isAncestor(root, was, ours)) {
      const later = await landingsOn(root, base.name, { since: was });
      const unpushed = later.filter(({ task = "" }) => replayTask(session.state, task)?.base === base.name);
      const move = unpushed.length === 0 ? await moveBranch(team.project, base.name, ours, theirs) : undefined;
      if (move?.outcome !== "moved") {
        const message = `${source} was rewritten, and ${base.name} here ${move ? "is checked out" : "has later work"}, so nothing is pushed.`;
        throw refusal(
          "branch-rewritten",
          message,
          `Run \`git rebase --onto ${theirs} ${was} ${shownWord(base.name)}\`.`,
        );
      }
    }
    const { missingLandings } = await baseFacts(team, session.turn(ENGINE));
    await closeBriefs(session, (turn) => decideRewritten(turn, { source, was, theirs }, missingLandings), ENGINE);
  });
}
