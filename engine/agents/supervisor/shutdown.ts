import { rmSync } from "node:fs";
import { findTeam, openTeam, withTeam } from "../../delivery/open-team.ts";
import { cannotAnswer } from "../../failure.ts";
import { teamPaths } from "../../project/paths.ts";
import { type Caller, Session } from "../../project/session.ts";
import { isSupervised, stopRequest } from "../../project/supervision.ts";
import { removeFile, replaceFile } from "../../system/files/write.ts";
import { sleep } from "../../system/sleep.ts";
import { decideTeamPause } from "../../team/lanes/pauses.ts";

const PATIENCE_MS = 60_000;

/** Asks the supervisor to end, and waits until it has. It needs no readable ledger for that. */
export async function shutDown(caller: Caller, purge: boolean): Promise<{ stopped: boolean; removed: string[] }> {
  const { project, name } = findTeam(caller);
  const paths = teamPaths(project, name);
  const stopped = isSupervised(paths);
  if (stopped) replaceFile(stopRequest(paths), "");
  for (const deadline = Date.now() + PATIENCE_MS; isSupervised(paths); await sleep(25)) {
    if (Date.now() > deadline)
      throw cannotAnswer(
        "still-running",
        "The supervisor has not ended yet.",
        "Run `teamwork logs` to see what it is doing. One that is suspended ends once it is resumed, as by `fg`.",
      );
  }
  removeFile(stopRequest(paths));
  if (!purge) return { stopped, removed: [] };

  const team = await openTeam(caller);
  const { removed } = await (await import("../../records/clean/clean.ts")).clean(new Session(team, caller));
  team.close();
  for (const folder of [paths.logs, paths.supervisor]) rmSync(folder, { recursive: true, force: true });
  return { stopped, removed: ["the logs", "the remembered options", ...removed.map(({ path }) => path)] };
}

/** False where there is nothing to pause. A shared team may have supervisors on other machines. */
export async function pauseTeam(caller: Caller): Promise<boolean> {
  return withTeam(openTeam(caller), async (team) => {
    if (!isSupervised(team.paths) && !team.isShared()) return false;
    await new Session(team, caller, { actor: "ceo" }).commit((turn) => decideTeamPause(turn, true));
    return true;
  });
}
