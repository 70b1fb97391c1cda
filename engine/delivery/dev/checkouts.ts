import { join } from "node:path";
import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { checkoutsFolder } from "../../project/worktrees.ts";
import { findOpenTask, findTask } from "../../team/tasks/lookup.ts";
import { isOwnWorktree } from "../../team/tasks/task.ts";
import { requireSetUp } from "../branches/start.ts";
import { worktreeOf } from "../branches/worktree.ts";
import { CleanCheckout } from "../checks/clean-checkout.ts";

/** A checkout to run in. Call `ready` only after the old command has stopped, since that may be using it. */
interface DevCheckout {
  path: string;
  ready(): Promise<unknown>;
}

export async function taskCheckout(session: Session, id: string): Promise<DevCheckout> {
  const task = findTask(session.state, id);
  if (!session.state.tasks.get(id))
    throw refusal("task-closed", `${id} is ${task.status}, and has no worktree.`, "Run `teamwork dev base`.");
  const path = await worktreeOf(session.team, task);
  return { path, ready: () => requireSetUp(session, id, path) };
}

/** A checkout of its own: the user's may hold edits, and the ones that gates run in are switched at any time. */
export async function baseCheckout(session: Session): Promise<DevCheckout> {
  const tip = await session.base.tip();
  const checkout = new CleanCheckout(session, join(checkoutsFolder(session.team), "Dev"));
  return {
    path: checkout.path,
    async ready() {
      await checkout.switchTo(tip);
      await checkout.requirePrepared();
    },
  };
}

/** Links and sets up a task's worktree, whether or not that looks needed. */
export async function setUpAgain(session: Session, id: string): Promise<void> {
  const { team } = session;
  const path = await worktreeOf(team, findOpenTask(session.state, id));
  if (!isOwnWorktree(path, id)) {
    const message = `${id} is worked on in your own checkout, which teamwork does not set up.`;
    throw refusal("own-checkout", message, `Run your set-up command in ${path}.`);
  }
  await requireSetUp(session, id, path, { again: true });
}
