import type { Session } from "../../project/session.ts";
import { wokenRuns } from "../../team/workflows/lookup.ts";

/**
 * Moves on each run whose task has closed or whose question is answered, as of the session's last read. Their
 * commands go to a background process, unless the caller confines commands; then this waits for them.
 */
export async function continueWaitingRuns(session: Session): Promise<void> {
  for (const { runId } of wokenRuns(session.state))
    await (await import("./drive.ts")).continueRun(session, runId, "background");
}
