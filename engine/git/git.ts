import { spawn } from "node:child_process";
import { errorCode, unanswerable } from "../failure.ts";

export interface GitResult {
  ok: boolean;
  stdout: string;
  /** Both streams, as a person would have seen them. */
  output: string;
}

export interface GitOptions {
  input?: string;
  env?: NodeJS.ProcessEnv;
  /** The folder of hooks to run. The engine's own housekeeping runs none. */
  hooks?: string;
  /** Lets git finish even if this process's group is killed, so that it leaves no lock in the user's checkout. */
  detached?: boolean;
}

/** Set inside a git hook, these would point every git command at the hook's repository and index. */
export const REPOSITORY_VARIABLES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES)$/;

let inherited: NodeJS.ProcessEnv | undefined;

function gitEnvironment(): NodeJS.ProcessEnv {
  inherited ??= Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)));
  return inherited;
}

/** No shell is involved. Callers put `--` or `--end-of-options` ahead of any argument that came from outside. */
export function tryGit(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const child = spawn(
      "git",
      ["-C", cwd, "-c", "core.fsmonitor=false", "-c", `core.hooksPath=${options.hooks ?? "/dev/null"}`, ...args],
      {
        // Without optional locks, `git status` leaves the user's index file alone.
        env: { ...(options.env ?? gitEnvironment()), GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0" },
        stdio: [options.input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
        detached: options.detached,
      },
    );
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout?.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => stderr.push(chunk));
    child.stdin?.on("error", () => {}).end(options.input);
    child.on("error", (error) => {
      reject(
        errorCode(error) === "ENOENT"
          ? unanswerable("no-git", "git is not on the PATH.", "Install git 2.31 or later.")
          : error,
      );
    });
    child.on("close", (code) => {
      const text = Buffer.concat(stdout).toString();
      resolve({ ok: code === 0, stdout: text, output: (text + Buffer.concat(stderr).toString()).trim() });
    });
  });
}

/** Git's output without its last newline; throws where git fails. */
export async function git(cwd: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const { ok, stdout, output } = await tryGit(cwd, args, options);
  if (ok) return stdout.replace(/\n$/, "");
  const verb = args.find((word, at) => !word.startsWith("-") && args[at - 1] !== "-c");
  throw unanswerable(
    "git-failed",
    `git ${verb} failed in ${cwd}.`,
    "Clear what git reports, then run the command again.",
  ).with({ detail: output });
}

/** The entries of a command given `-z`. */
export async function gitList(cwd: string, args: readonly string[], options?: GitOptions): Promise<string[]> {
  return (await git(cwd, args, options)).split("\0").filter((entry) => entry !== "");
}

export function withGitVariables(variables: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...gitEnvironment(), ...variables };
}

/** For commits that are only stepping stones and reach no branch, which must work without a git identity. */
export function scratchIdentity(): NodeJS.ProcessEnv {
  return withGitVariables({
    GIT_AUTHOR_NAME: "teamwork",
    GIT_AUTHOR_EMAIL: "",
    GIT_COMMITTER_NAME: "teamwork",
    GIT_COMMITTER_EMAIL: "",
  });
}
