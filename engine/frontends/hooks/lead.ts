import { allConversations, type Conversation, keyOf, laneOf, note } from "../../agents/hosts/conversations.ts";
import { presenceIn } from "../../agents/hosts/presence.ts";
import { loopVerdict } from "../../delivery/loop/verdict.ts";
import type { Session } from "../../project/session.ts";
import { isSupervised } from "../../project/supervision.ts";
import { leadSteps, workInHand } from "../../team/lanes/leading.ts";
import type { Reason } from "../../team/loop/reason.ts";
import { USER } from "../../team/person/state.ts";
import { lines, oneLine, some } from "../../text.ts";
import type { HookEvent, Reply } from "./event.ts";
import { blockOrAllowStop, laneStopBlock } from "./stop.ts";

/** The end of the CEO's turn: it is held, or something will wake it, or the person is told what is theirs to do. */

const MOST_STEPS = 5;

/** A host that does not list its subagents may have some that no hook sees, so there a begun task counts as a busy lane. */
function busyLanes({ running }: HookEvent, { notes }: Conversation, session: Session): Set<string> {
  const { busy, gone } = presenceIn(session.team);
  const unseen = (running ? [] : workInHand(session.turn()))
    .filter(({ task }) => session.state.tasks.get(task)?.status !== "todo")
    .flatMap(({ agent }) => (gone.has(agent) || notes.agents.includes(agent) ? [] : agent));
  return new Set([...busy, ...unseen, ...Object.keys(session.state.lanes.running)].filter((lane) => lane !== "ceo"));
}

function noticeOf(reasons: readonly Reason[], busy: ReadonlySet<string>, willWake: boolean): Reply {
  const asked = reasons.filter(
    ({ lane, fix }, at) => lane === USER && reasons.findIndex((each) => each.fix === fix) === at,
  );
  const notice = lines(
    asked.slice(0, MOST_STEPS).map(({ fix, message }) => `${oneLine(message, 300)} Answer here, or run: ${fix}`),
    busy.size > 0 &&
      !willWake &&
      `${some([...busy])} may be at work elsewhere. After that, tell this conversation to go on.`,
  );
  return notice ? { notice: `teamwork: ${notice}` } : undefined;
}

export async function onLeadStop(event: HookEvent, conversation: Conversation, session: Session): Promise<Reply> {
  const { verdict, reasons } = await loopVerdict(session);
  if (verdict === "STOP" && !session.caller.env.TEAMWORK_AGENT) note(conversation, { agents: [], leftAtStop: true });
  // A supervisor starts the CEO whenever there is something for it to do.
  if (verdict === "STOP" || isSupervised(session.team.paths))
    return blockOrAllowStop(conversation, await laneStopBlock(conversation.notes.agents, session));

  const { running = [] } = event;
  const lanes = allConversations(conversation.project, conversation.team, event.session).filter(laneOf);
  // A subagent that has not joined yet may be the very lane that seems to be missing. Its end wakes the CEO either way.
  // This is read first, so that one which joins meanwhile counts as starting, or as busy.
  const isStarting = running.some((id) => lanes.every(({ key }) => key !== keyOf(event.session, id)));
  const busy = busyLanes(event, conversation, session);
  const own = await laneStopBlock(
    conversation.notes.agents.filter((name) => name !== "ceo" && !busy.has(name)),
    session,
  );
  if (own) return blockOrAllowStop(conversation, own);

  const steps = leadSteps(session.turn(), reasons, busy, isStarting);
  if (steps.length === 0)
    return (
      blockOrAllowStop(conversation, undefined) ??
      noticeOf(reasons, busy, running.length > 0 || lanes.some(({ notes }) => !notes.stoppedAt))
    );
  return blockOrAllowStop(conversation, {
    why: "`teamwork loop` says CONTINUE",
    steps: [
      ...steps.slice(0, MOST_STEPS).map(({ why, next }) => `- ${why}\n  ${next}`),
      'If only the person can move it on, run `teamwork ask "<question>"`. If they told you to stop, run `teamwork hook --leave`.',
    ],
    fingerprint: reasons,
  });
}
