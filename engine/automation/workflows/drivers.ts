import { join } from "node:path";
import type { TeamPaths } from "../../project/paths.ts";
import type { Session } from "../../project/session.ts";
import { allowances } from "../../team/sandbox/access.ts";
import { wokenRuns } from "../../team/workflows/lookup.ts";
import type { WorkflowRun } from "../../team/workflows/state.ts";

export function driversFolder(paths: TeamPaths): string {
  return join(paths.runtime, "Workflows");
}

/** The heartbeat of the process that moves a run. */
export function beatOf(paths: TeamPaths, driver: string): string {
  return join(driversFolder(paths), driver);
}

/** The other machine that the run's driver is on. Whether it lives cannot be seen from here. */
export function elsewhere({ team }: Session, root: WorkflowRun | undefined): string | undefined {
  return team.machine && root?.machine !== team.machine.name ? root?.machine : undefined;
}

/** The variables that a workflow gets of those that it names. A lane can land a workflow, so under a sandbox the settings decide. */
export function grantedVariables({ caller, settings, state }: Session, names: readonly string[]): string[] {
  const boxed = caller.sandbox ?? caller.box;
  return names.filter((name) => caller.env[name] && (!boxed || allowances(settings, state).env.includes(name)));
}

/**
 * Moves on each run whose task has closed or whose question is answered, as of the session's last read. Their
 * commands go to a background process, unless the caller confines commands; then this waits for them.
 */
export async function continueWaitingRuns(session: Session): Promise<void> {
  for (const { runId } of wokenRuns(session.state))
    await (await import("./drive.ts")).continueRun(session, runId, "background");
}
