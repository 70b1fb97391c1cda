import { type Conversation, note } from "../../agents/hosts/conversations.ts";
import { sha256 } from "../../digest.ts";
import type { Session } from "../../project/session.ts";
import { isLane } from "../../project/supervision.ts";
import { expandHome } from "../../system/files/home.ts";
import { tryGit } from "../../system/git/git.ts";
import { blockerOf, stepOf, tasksAwaitingPerson } from "../../team/loop/blockers.ts";
import { backlogOf } from "../../team/tasks/backlog.ts";
import { workerOn } from "../../team/tasks/task.ts";
import { lines } from "../../text.ts";
import type { HookEvent, Reply } from "./event.ts";

const MOST_TRIES = 3;

/** Why a conversation may not stop. While `fingerprint` stays the same, no progress has been made. */
interface StopBlock {
  why: string;
  steps: string[];
  fingerprint: unknown;
}

export async function laneStopBlock(agents: readonly string[], session: Session): Promise<StopBlock | undefined> {
  const { caller } = session;
  const turn = session.turn();
  const backlog = backlogOf(turn);
  const waiting = tasksAwaitingPerson(turn, backlog);
  const task = backlog.held.find(
    (each) =>
      agents.includes(workerOn(each) ?? "") &&
      each.id === ((isLane(caller.env) && caller.env.TEAMWORK_TASK) || each.id) &&
      !waiting.has(each.id) &&
      !blockerOf(session, each),
  );
  if (!task) return undefined;
  const { id, status, round, worktree } = task;
  const by = workerOn(task);
  const out =
    status === "review"
      ? `teamwork review ${id} --by ${by} --release`
      : `teamwork task handback ${id} --by ${by} --reason "<why>" --recommend "<what to do>"`;
  const files = worktree && (await tryGit(expandHome(worktree), ["status", "--porcelain=v2", "--branch"])).stdout;
  return {
    why: status === "review" ? `${by} has not given its verdict on ${id}` : `${by} has not submitted ${id}`,
    steps: [`Next: ${stepOf(session, task).command}`, `If you cannot finish it: ${out}`],
    fingerprint: [id, status, round, files],
  };
}

/** Blocks a stop up to three times without progress, then allows it until something changes. */
export function blockOrAllowStop(conversation: Conversation, block: StopBlock | undefined): Reply {
  const { held, editedAt } = conversation.notes;
  const stoppedAt = new Date().toISOString();
  if (!block) {
    note(conversation, { held: undefined, stoppedAt });
    return undefined;
  }
  const digest = sha256(JSON.stringify([block.fingerprint, editedAt]));
  const tries = held?.digest === digest ? held.tries : 0;
  if (tries >= MOST_TRIES) {
    note(conversation, { stoppedAt });
    return {
      notice: lines(
        `teamwork let this agent stop after ${MOST_TRIES} tries without progress, although ${block.why}.`,
        block.steps[0],
      ),
    };
  }
  note(conversation, { held: { digest, tries: tries + 1 } });
  return { refuse: lines(`teamwork: do not stop yet; ${block.why}.`, block.steps) };
}

/** A lane that is let go with its work undone tells the CEO, who would otherwise believe its reply. */
async function onLaneStop(conversation: Conversation, session: Session): Promise<Reply> {
  const block = await laneStopBlock(conversation.notes.agents, session);
  const reply = blockOrAllowStop(conversation, block);
  if (block && reply && "notice" in reply && !isLane(session.caller.env)) {
    const { decideTell } = await import("../../team/messages/inbox.ts");
    await session.commit((turn) => decideTell(turn, ["ceo"], `A conversation has ended although ${block.why}.`));
    // A record after its end would be taken for a sign of life.
    note(conversation, { stoppedAt: new Date().toISOString() });
  }
  return reply;
}

export async function onStop(event: HookEvent, conversation: Conversation, session: Session): Promise<Reply> {
  const leads = conversation.notes.agents.includes("ceo") && !isLane(session.caller.env);
  return leads
    ? (await import("./lead.ts")).onLeadStop(event, conversation, session)
    : onLaneStop(conversation, session);
}
