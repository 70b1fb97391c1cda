import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import type { TaskDetail } from "../commands/task-forms.ts";
import { unanswerable } from "../failure.ts";
import { git, REPOSITORY_VARIABLES } from "../git/git.ts";
import { HOST_VARIABLES } from "../hosts/detect.ts";
import type { Verification } from "../ledger/verify.ts";
import { engineEntry, packageFile } from "../project/package.ts";
import type { LoopVerdict } from "../team/loop/verdict.ts";

/** The parts of the commands' JSON that the demo reads. */
export interface Answer extends LoopVerdict, Verification {
  task: TaskDetail;
  test: { id: string };
  gates: { command: string }[];
  total: number;
  error: { message: string; detail?: string };
}

/** A throwaway project, cut off from the user's git settings and teams, and the real CLI to drive it with. */
export class Stage {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "teamwork-demo-")));
  readonly project = join(this.folder, "split-bill");
  private readonly env: NodeJS.ProcessEnv;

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
    this.write("start", this.project);
    const steps = [
      ["init", "--quiet", "--initial-branch=main"],
      ["config", "user.name", "teamwork demo"],
      ["config", "user.email", "demo@example.invalid"],
      ["add", "-A"],
      ["commit", "--quiet", "-m", "chore: start split-bill"],
    ];
    for (const step of steps) await git(this.project, step, { env: this.env });
  }

  /** What a scripted lane does in place of thinking: it copies a prepared change into its worktree. */
  write(change: string, folder: string): void {
    cpSync(packageFile("templates", "demo", change), folder, { recursive: true });
  }

  /** Runs the CLI, and stops the demo if the engine's answer is not the one that the story is about to tell. */
  teamwork(args: string[], expected = 0): Promise<Answer> {
    return new Promise((resolve, reject) => {
      execFile(
        process.execPath,
        [engineEntry(), ...args, "--json"],
        { cwd: this.project, env: this.env },
        (error, stdout, stderr) => {
          const exit = error?.code ?? 0;
          if (exit === expected && stdout !== "") return resolve(JSON.parse(stdout));
          const message = `The demo stopped: \`teamwork ${args.join(" ")}\` exited ${exit}, not ${expected}.`;
          reject(
            unanswerable("demo-failed", message, `Its project is kept in ${this.project}.`).with({
              detail: stdout + stderr,
            }),
          );
        },
      );
    });
  }

  strike(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
