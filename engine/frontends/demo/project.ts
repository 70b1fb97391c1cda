import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { cannotAnswer } from "../../failure.ts";
import { git, REPOSITORY_VARIABLES } from "../../system/git/git.ts";
import { engineEntry, packageFile } from "../../system/package.ts";
import { HOST_VARIABLES } from "../../system/process/under-host.ts";

/** The parts of the commands' JSON that the demo reads. */
interface CommandJson {
  verdict: string;
  report: string;
  records: number;
  total: number;
  tree: string;
}

/** A throwaway project, cut off from the user's git settings and teams, and the real CLI to drive it with. */
export class DemoProject {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "teamwork-demo-")));
  readonly project = join(this.folder, "split-bill");
  readonly env: NodeJS.ProcessEnv;

  constructor() {
    const foreign = (name: string): boolean =>
      name.startsWith("TEAMWORK_") || HOST_VARIABLES.includes(name) || REPOSITORY_VARIABLES.test(name);
    this.env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !foreign(name))),
      PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
      XDG_STATE_HOME: join(this.folder, "state"),
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      npm_config_update_notifier: "false",
    };
  }

  async build(): Promise<void> {
    cpSync(packageFile("templates", "demo", "start"), this.project, { recursive: true });
    const steps = [
      ["init", "--quiet", "--initial-branch=main"],
      ["config", "user.name", "teamwork demo"],
      ["config", "user.email", "demo@example.invalid"],
      ["add", "-A"],
      ["commit", "--quiet", "-m", "chore: start split-bill"],
    ];
    for (const step of steps) await git(this.project, step, { env: this.env });
  }

  /** Runs the CLI, passing on what it tells as it goes, and stops the demo unless the answer is yes. */
  teamwork(args: string[], narrate?: (line: string) => void): Promise<CommandJson> {
    return new Promise((resolve, reject) => {
      const { stderr } = execFile(
        process.execPath,
        [engineEntry(), ...args, "--json"],
        { cwd: this.project, env: this.env },
        (error, stdout) => {
          if (!error) return resolve(JSON.parse(stdout));
          const message = `The demo stopped: \`teamwork ${args[0]}\` exited ${error.code ?? error.signal}.`;
          const hint = `Its project is kept in ${this.project}.`;
          reject(cannotAnswer("demo-failed", message, hint).with({ detail: stdout }));
        },
      );
      if (stderr && narrate) createInterface({ input: stderr }).on("line", narrate);
    });
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
