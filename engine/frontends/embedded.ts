import type { Command } from "../commands/core/command.ts";
import { type CommandOutcome, execute, failureOutcome, type Input, type TeamCache } from "../commands/core/execute.ts";
import { effectOf, filesNamed } from "../commands/core/signature.ts";
import { findTeam, openTeamAt } from "../delivery/open-team.ts";
import { badInput } from "../failure.ts";
import { readAttachment, requireOnFiles } from "../project/attachment.ts";
import type { Caller } from "../project/session.ts";
import type { Team } from "../project/team.ts";
import { Queue } from "../system/queue.ts";

/** Runs commands for a process that lives on. It keeps the team open, and reads only the records that are new. */
export class Embedded implements TeamCache {
  private team?: Team;
  private readonly queue = new Queue();

  /** Quick commands are queued on the open team. One that runs a program opens its own, and so delays no other. */
  execute(command: Command, input: Input, given: Caller): Promise<CommandOutcome> {
    if (filesNamed(command, input).includes("-")) {
      const failure = badInput("There is no standard input to read here.", "Give the text itself.");
      return Promise.resolve(failureOutcome(failure));
    }
    const caller: Caller = { place: "library", ...given };
    if (effectOf(command, input) === "runs") return execute(command, input, caller);
    return this.queue.add(() => execute(command, input, { ...caller, teamCache: this }));
  }

  async lend(caller: Caller): Promise<Team> {
    const { project, name } = findTeam(caller);
    const { team } = this;
    this.team = undefined;
    const same = team?.name === name && team.project.folder === project.folder;
    if (team && same && (await caughtUp(team))) this.team = team;
    else team?.close();
    this.team ??= await openTeamAt(project, name, caller.env);
    return this.team;
  }

  drop(): void {
    this.team?.close();
    this.team = undefined;
  }

  close(): Promise<void> {
    return this.queue.add(async () => this.drop());
  }
}

/** False where the ledger was replaced or moved, or the settings changed. Opening afresh then gives the answer, or the error. */
async function caughtUp(team: Team): Promise<boolean> {
  try {
    const { digest } = team.settingsFile;
    if (!(await team.store.holds(team.head))) return false;
    await team.refresh();
    if (!team.isShared()) requireOnFiles(team.state.origin);
    team.replica.saveIfDue(2);
    return team.settingsFile.digest === digest && team.isShared() === Boolean(readAttachment(team.paths));
  } catch {
    return false;
  }
}
