import { join } from "node:path";
import { commandsOf } from "../commands/catalog.ts";
import { execute, failureOutcome, type Outcome } from "../commands/execute.ts";
import { doJob, type Errand, jobsFolder } from "../commands/jobs.ts";
import { refusal } from "../failure.ts";
import { listNames, readCache } from "../files/read.ts";
import { removeFile } from "../files/write.ts";
import { expandHome } from "../project/home.ts";
import type { Session } from "../project/session.ts";

/** All that these do outside the team's records is git's work and the project's commands, which are confined. */
const ALLOWED = [
  "selfcheck",
  "review",
  "gates run",
  "criteria verify",
  "verify",
  "tests run",
  "tests repro",
  "branch start",
  "branch sync",
  "branch setup",
];

/** Runs for a sandboxed lane the commands that it cannot run itself, since they make and use checkouts outside its reach. */
export class Errands {
  private readonly session: Session;
  private readonly running = new Map<Promise<void>, string>();

  constructor(session: Session) {
    this.session = session;
  }

  takeUp(): void {
    const folder = jobsFolder(this.session.team.paths);
    for (const name of listNames(folder).filter((each) => each.endsWith(".errand"))) {
      const errand = readCache<Errand>(join(folder, name));
      removeFile(join(folder, name));
      if (!errand) continue;
      const job = doJob(join(folder, name.slice(0, -".errand".length)), () => this.run(errand))
        .catch(() => {})
        .finally(() => this.running.delete(job));
      this.running.set(job, errand.by);
    }
  }

  whenQuiet(instance: string): Promise<unknown> {
    return Promise.all([...this.running].flatMap(([job, by]) => (by === instance ? job : [])));
  }

  /** The request is a file that a lane wrote, so it is validated like any other input, and chooses only its command, its input and where that input's files are. */
  private async run({ command: name, input, by, cwd }: Errand): Promise<Outcome> {
    const { state, team, caller } = this.session;
    const run = Object.values(state.lanes.running).find(({ instance }) => instance === by);
    const command = ALLOWED.includes(name)
      ? (await commandsOf(name.split(" ")[0] ?? "")).find((each) => each.name === name)
      : undefined;
    if (!run || !command) {
      return failureOutcome(
        refusal(
          "not-from-a-sandbox",
          "The supervisor does not run that for a sandboxed lane.",
          "Ask for it with `teamwork escalate`.",
        ),
      );
    }
    const project = expandHome(state.worktrees[run.task ?? ""] ?? team.project.root);
    const env = { ...caller.env, TEAMWORK_AGENT: by, TEAMWORK_WORK: run.work };
    return execute(command, input, { cwd, project, env, team: team.name, confine: caller.confine });
  }
}
