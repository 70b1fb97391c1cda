import { type Conversation, keyOf, readNotes } from "../../agents/hosts/conversations.ts";
import { Failure } from "../../failure.ts";
import { Session } from "../../project/session.ts";
import { detail, detailText } from "../../project/text/tasks.ts";
import { stepOf } from "../../team/loop/blockers.ts";
import { decideNextReview } from "../../team/review/claims.ts";
import { roleOf } from "../../team/roster/roles.ts";
import { decideNext } from "../../team/tasks/claims.ts";
import { lines, printable } from "../../text.ts";
import type { HookEvent, Reply } from "./event.ts";
import { blockOrAllowStop, laneStopBlock } from "./stop.ts";

/** A host's own task maps to the team task named in its subject, or else the only one named in its description. */
export function onTaskCompleted({ hostTask }: HookEvent, session: Session): Reply {
  const { state } = session;
  const idsIn = (text: string): string[] => [...new Set(text.match(/\bT-\d{4,9}\b/g))];
  const described = idsIn(hostTask.description);
  const task = state.tasks.get(idsIn(hostTask.subject)[0] ?? (described.length === 1 ? (described[0] as string) : ""));
  // A review that failed the work is complete, although the task has gone back to its author.
  if (!task || task.status === "review" || (task.round && /^review\b/i.test(hostTask.subject))) return undefined;
  return {
    refuse: `teamwork: ${task.id} is ${task.status}, and has not passed its self-check. Next: ${stepOf(session, task).command}`,
  };
}

/** A teammate is the instance that it loaded, or else the one that it is named after. */
export async function onIdle(
  { teammate, session: id, subagent }: HookEvent,
  given: Conversation,
  session: Session,
): Promise<Reply> {
  const { team, caller, state } = session;
  const loaded = given.notes.agents.includes("ceo") ? undefined : given.notes.agents.at(-1);
  const agent = loaded ?? state.roster.instances.find(({ name }) => name === teammate?.toLowerCase())?.name;
  if (agent === undefined || agent === "ceo") return undefined;
  const key = loaded ? given.key : keyOf(id, subagent ?? agent);
  const conversation = { ...given, key, notes: { ...readNotes(team.paths, key), agents: [agent] } };
  const lane = new Session(team, caller, { actor: agent });

  const block = await laneStopBlock([agent], lane);
  if (block) return blockOrAllowStop(conversation, block);
  try {
    const { task } = await lane.decide((turn) =>
      roleOf(agent) === "reviewer" ? decideNextReview(turn) : decideNext(turn, agent),
    );
    const handed = `teamwork: ${agent} now holds ${task.id}. \`teamwork packet ${agent}\` has all that it needs.`;
    return { refuse: printable(lines(handed, detailText({ task: detail(lane, task.id) }))) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return blockOrAllowStop(conversation, undefined);
  }
}
