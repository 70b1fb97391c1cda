import { join } from "node:path";
import type { TeamPaths } from "../../project/paths.ts";
import type { Session } from "../../project/session.ts";
import { allowances } from "../../team/sandbox/access.ts";
import { wokenRuns } from "../../team/workflows/lookup.ts";
import type { WorkflowRun } from "../../team/workflows/state.ts";

/** Tells a run's command which root run it is part of. */
export const RUN_VARIABLE = "TEAMWORK_WORKFLOW";

export function driversFolder(paths: TeamPaths): string {
  return join(paths.runtime, "Workflows");
}

/** The heartbeat file of a driver, which is the process that moves a workflow run forward. */
export function heartbeatOf(paths: TeamPaths, driver: string): string {
  return join(driversFolder(paths), driver);
}

/** The machine that the run's driver is on, if it is not this one. Its heartbeat cannot be seen from here. */
export function otherMachine({ team }: Session, root: WorkflowRun | undefined): string | undefined {
  return team.machine && root?.machine !== team.machine.name ? root?.machine : undefined;
}

/** The asked-for variables that a workflow may read. Lanes can land workflows, so in a sandbox the settings decide. */
export function grantedVariables({ caller, settings, state }: Session, names: readonly string[]): string[] {
  const boxed = caller.sandbox ?? caller.box;
  return names.filter((name) => caller.env[name] && (!boxed || allowances(settings, state).env.includes(name)));
}

/**
 * Continues each run whose task has closed or whose question is answered, as of the session's last read. Their commands
 * go to a background process, unless the caller has a sandbox; then this waits for them.
 */
export async function continueWaitingRuns(session: Session): Promise<void> {
  for (const { runId } of wokenRuns(session.state))
    await (await import("./drive.ts")).continueRun(session, runId, "background");
}
