import { type Conversation, keysIn, note, readNotes } from "../../agents/hosts/conversations.ts";
import { sha256 } from "../../digest.ts";
import type { Session } from "../../project/session.ts";
import { isLane, isSupervised } from "../../project/supervision.ts";
import { expandHome } from "../../system/files/home.ts";
import { tryGit } from "../../system/git/git.ts";
import { blockerOf, stepOf, tasksAwaitingPerson } from "../../team/loop/blockers.ts";
import type { Reason } from "../../team/loop/reason.ts";
import { USER } from "../../team/person/state.ts";
import { planPulse } from "../../team/pulse/plan.ts";
import { backlogOf } from "../../team/tasks/backlog.ts";
import { workerOn } from "../../team/tasks/task.ts";
import { lines, oneLine } from "../../text.ts";
import type { Reply } from "./event.ts";

const MOST_TRIES = 3;
const MOST_REASONS = 5;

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

/** The lanes that are working in other conversations. One whose conversation has ended is for the CEO to restart. */
function busyLanes(conversation: Conversation, session: Session): Set<string> {
  const { paths } = session.team;
  const others = keysIn(paths).flatMap((key) => (key === conversation.key ? [] : (readNotes(paths, key) ?? [])));
  const isBusy = (lane: string): boolean => {
    const theirs = others.filter(({ agents }) => agents.includes(lane));
    return theirs.length > 0 ? theirs.some(({ stoppedAt }) => !stoppedAt) : !conversation.notes.agents.includes(lane);
  };
  const workers = backlogOf(session.turn()).held.flatMap((task) => workerOn(task) ?? []);
  return new Set(workers.filter(isBusy));
}

async function ceoStopBlock(conversation: Conversation, session: Session): Promise<StopBlock | undefined> {
  const { verdict, reasons } = await (await import("../../delivery/loop/verdict.ts")).loopVerdict(session);
  if (verdict !== "CONTINUE") return undefined;
  const busy = busyLanes(conversation, session);
  // Proofs and queued tasks cannot move until the work that is under way has finished.
  const comesLater = ({ code, subject }: Reason): boolean =>
    subject === "tasks" || /^(criterion-|test-|waits-for-dependency|paths-overlap)/.test(code);
  const due = reasons
    .filter((reason) => reason.lane !== USER && !busy.has(reason.lane) && !(busy.size > 0 && comesLater(reason)))
    .map(({ message, fix }) => `- ${oneLine(message, 300)}\n  ${fix}`);
  const idle = planPulse(session.turn()).assignments.some(({ agent }) => !busy.has(agent));
  if (idle) due.unshift("- Ready work waits for an idle lane.\n  teamwork pulse --commit");
  if (due.length === 0) return undefined;
  return {
    why: "`teamwork loop` says CONTINUE",
    steps: [
      ...due.slice(0, MOST_REASONS),
      'If only the person can move it on, run `teamwork ask "<question>"`. If they told you to stop, run `teamwork hook --leave`.',
    ],
    fingerprint: reasons,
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
      notice: `teamwork let this agent stop after ${MOST_TRIES} tries without progress, although ${block.why}.`,
    };
  }
  note(conversation, { held: { digest, tries: tries + 1 } });
  return { refuse: lines(`teamwork: do not stop yet; ${block.why}.`, block.steps) };
}

export async function onStop(conversation: Conversation, session: Session): Promise<Reply> {
  const { agents } = conversation.notes;
  // A supervisor starts the CEO whenever there is something for it to do.
  const leads = agents.includes("ceo") && !isLane(session.caller.env) && !isSupervised(session.team.paths);
  const block = await (leads ? ceoStopBlock(conversation, session) : laneStopBlock(agents, session));
  return blockOrAllowStop(conversation, block);
}
