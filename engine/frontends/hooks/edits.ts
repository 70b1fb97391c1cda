import { relative, resolve } from "node:path";
import { type Conversation, note } from "../../agents/hosts/conversations.ts";
import { Failure } from "../../failure.ts";
import { GENERATED_DOCS } from "../../project/paths.ts";
import { Session } from "../../project/session.ts";
import { expandHome } from "../../system/files/home.ts";
import { realPath } from "../../system/files/read.ts";
import { isInside } from "../../system/git/locate.ts";
import type { TeamState } from "../../team/state.ts";
import { findTask } from "../../team/tasks/lookup.ts";
import { selfcheckCommand, widenCommand } from "../../team/tasks/next-step.ts";
import { type Assignment, isBeingWorked, type Task } from "../../team/tasks/task.ts";
import { lines, oneLine, some } from "../../text.ts";
import type { HookEvent, Reply } from "./event.ts";

/** Renewing a lease costs a disk sync, so it waits until this share of the lease has passed. */
const RENEW_AFTER = 0.1;
const MOST_FILES = 20;

async function renewIfOld(conversation: Conversation, { team, caller, state, settings }: Session): Promise<void> {
  const isOld = (at = ""): boolean => !(Date.now() - Date.parse(at) < settings.SlotTtlMinutes * 60_000 * RENEW_AFTER);
  const agent = conversation.notes.agents.at(-1) as string;
  if (!isOld(state.activity[agent]) || !isOld(conversation.notes.renewedAt)) return;
  note(conversation, { renewedAt: new Date().toISOString() });
  const { decideRenew } = await import("../../team/pulse/slots.ts");
  await new Session(team, caller, { actor: agent })
    .commit((turn) => decideRenew(turn, agent))
    .catch((error) => {
      if (!(error instanceof Failure && error.code === "no-lease")) throw error;
    });
}

function passedProofs({ criteria, testing }: TeamState): { id: string; words: string[] }[] {
  return [
    ...Object.values(criteria.byId).map(({ id, proof, check, evidence }) => ({
      id,
      proof,
      run: lines(check, evidence),
    })),
    ...Object.values(testing.byId).map(({ id, proof, command }) => ({ id, proof, run: command })),
  ].flatMap(({ id, proof, run }) => (proof?.passed ? { id, words: run.split(/[\s'"=;&|<>()]+(?:\.\/)?|^\.\//) } : []));
}

async function strayFrom(task: Task & Assignment, path: string): Promise<string | undefined> {
  if (!task.paths?.length && !task.forbid?.length) return undefined;
  const { strayPaths } = await import("../../delivery/branches/stray-paths.ts");
  return strayPaths(task, [path]).length > 0
    ? `${oneLine(path, 200)} is outside the paths of ${task.id}, so another lane may be changing it. Undo the edit, or have them widened: ${widenCommand(task)}`
    : undefined;
}

async function inWorktree(state: TeamState, agents: string[], id: string, path: string): Promise<string | undefined> {
  const task = findTask(state, id);
  const file = oneLine(path, 200);
  if (task.owner !== undefined && !agents.includes(task.owner))
    return `${file} is in the worktree of ${id}, which ${task.owner} holds. Undo the edit, and tell them: teamwork send ${task.owner} "<text>" --by ${agents.at(-1)}`;
  if (task.status === "review")
    return `The runs of ${id} passed before this edit to ${file}, and its review is of that commit. To include the edit, commit it and run: ${selfcheckCommand(task)}`;
  const stray = await strayFrom(task, path);
  if (stray) return stray;
  const proofs = passedProofs(state).flatMap(({ id: proof, words }) => (words.includes(path) ? proof : []));
  return proofs.length > 0
    ? `The passed run of ${some(proofs)} depended on ${file}. Once this lands, it must pass again: teamwork verify`
    : undefined;
}

async function inMainCheckout(state: TeamState, agents: string[], path: string): Promise<string | undefined> {
  if (path.startsWith(".pi/") || GENERATED_DOCS.includes(path)) return undefined;
  const file = oneLine(path, 200);
  const isOwn = (task: Task): boolean => task.owner === agents.at(-1) && isBeingWorked(task);
  const isCeo = agents.at(-1) === "ceo";
  const own = (isCeo ? [] : Object.keys(state.worktrees)).map((id) => findTask(state, id)).find(isOwn);
  if (own)
    return `${file} is in the shared checkout, outside the paths of ${own.id}. Undo the edit, and make it in ${expandHome(own.worktree ?? "")}.`;
  const claimed = (isCeo ? [] : state.tasks.filter(({ owner }) => owner)).find(isOwn);
  const stray = claimed && (await strayFrom(findTask(state, claimed.id), path));
  if (stray) return stray;
  const proofs = passedProofs(state).map(({ id }) => id);
  return proofs.length > 0
    ? `${some(proofs)} passed before this edit to ${file}, and will be stale once it is committed. Then run: teamwork verify`
    : undefined;
}

/** For a file in a worktree it reads only that one task, so a lane's usual edit costs the same in any backlog. */
export async function afterEdit({ files }: HookEvent, conversation: Conversation, session: Session): Promise<Reply> {
  const { state, team, caller } = session;
  const { agents } = conversation.notes;
  note(conversation, { editedAt: new Date().toISOString() });
  await renewIfOld(conversation, session);
  const warnings: string[] = [];
  for (const file of files.slice(0, MOST_FILES).map((each) => realPath(resolve(caller.cwd, each)))) {
    const [id, folder] = Object.entries(state.worktrees).findLast(([, each]) => isInside(expandHome(each), file)) ?? [];
    const { root } = team.project;
    const warning =
      id && folder
        ? await inWorktree(state, agents, id, relative(expandHome(folder), file))
        : isInside(root, file) && (await inMainCheckout(state, agents, relative(root, file)));
    if (warning) warnings.push(`teamwork: ${warning}`);
  }
  return warnings.length > 0 ? { context: lines(warnings.slice(0, 3)) } : undefined;
}
