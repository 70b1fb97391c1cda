import { Failure } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { lines } from "../../text.ts";
import { startBranch } from "./start.ts";

export function setupTrouble(error: unknown): string {
  if (error instanceof Failure && error.code === "setup-failed") return lines(error.message, error.detail);
  throw error;
}

/** Gives a task its worktree. A set-up that fails is its holder's to look into, and is only told. */
export function startAndTell(session: Session, task: string, lane: string): Promise<string | undefined> {
  return startBranch(session, task, lane, false).then(() => undefined, setupTrouble);
}
