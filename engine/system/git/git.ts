import { spawn } from "node:child_process";
import { cannotAnswer, errorCode, type Failure } from "../../failure.ts";
import { filterFailure } from "./filters.ts";

export interface GitResult {
  ok: boolean;
  stdout: string;
  /** Both streams, as a person would have seen them. */
  output: string;
  /** Standard output, where `binary` was asked for. */
  bytes?: Buffer;
}

export interface GitOptions {
  input?: string | Buffer;
  binary?: boolean;
  env?: NodeJS.ProcessEnv;
  /** The folder of hooks to run. The engine's own housekeeping runs none. */
  hooks?: string;
  /** Lets git finish even if this process's group is killed, so that it leaves no lock in the user's checkout. */
  detached?: boolean;
  /** Asks the user's repository itself, even about a checkout where a sandboxed lane works. It must touch no file there. */
  outside?: boolean;
  /** What git must be able to read besides, if it is run in a box. */
  readable?: readonly string[];
  /** The box to start git in. */
  box?: { words: readonly string[]; env: NodeJS.ProcessEnv };
}

/** Decides where each git command runs, once lanes work in boxes. */
export interface GitGuard {
  run(cwd: string, args: readonly string[], options: GitOptions): Promise<GitResult>;
  /** Whether git runs in a box in this checkout, and its hooks with it. */
  isBoxed(checkout: string): Promise<boolean>;
  /** Runs the hooks on a commit of this tree and message in a box, and gives the commit that they left. */
  tryHooks?(
    checkout: string,
    tree: string,
    args: readonly string[],
    options: GitOptions,
  ): Promise<GitResult & { commit?: string }>;
}

let guard: GitGuard | undefined;

/** It holds for the whole process, so that no caller can forget it. */
export function guardGit(given: GitGuard): void {
  guard = given;
}

export function gitGuard(): GitGuard | undefined {
  return guard;
}

/** Set inside a git hook, these would point every git command at the hook's repository and index. */
export const REPOSITORY_VARIABLES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES)$/;

/** Without optional locks, `git status` leaves the user's index file alone. Some of git's messages are read, in English. */
const ALWAYS = { GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", LANGUAGE: "en" };

/** Either would have git take a file for unchanged without looking. */
const TRUSTING_NOTHING = ["-c", "core.fsmonitor=false", "-c", "core.ignoreStat=false"];

let inherited: NodeJS.ProcessEnv | undefined;

export function withGitVariables(variables: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  inherited ??= Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)));
  return { ...inherited, ...variables };
}

export function verbOf(args: readonly string[]): string | undefined {
  return args.find((word, at) => !word.startsWith("-") && args[at - 1] !== "-c");
}

/** No shell is involved. Callers put `--` or `--end-of-options` ahead of any argument that came from outside. */
export function tryGit(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  return guard && !options.outside ? guard.run(cwd, args, options) : spawnGit(cwd, args, options);
}

/** Starts git without asking the guard. Only the guard may call it from outside this file. */
export function spawnGit(cwd: string, args: readonly string[], options: GitOptions): Promise<GitResult> {
  const { box, hooks = "/dev/null" } = options;
  const [program = "", ...words] = [...(box?.words ?? []), "git", "-C", cwd, ...TRUSTING_NOTHING];
  return new Promise((resolve, reject) => {
    const child = spawn(program, [...words, "-c", `core.hooksPath=${hooks}`, ...args], {
      env: { ...(box?.env ?? options.env ?? withGitVariables({})), ...ALWAYS },
      stdio: [options.input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
      detached: options.detached,
    });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout?.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => stderr.push(chunk));
    child.stdin?.on("error", () => {}).end(options.input);
    child.on("error", (error) => {
      reject(
        errorCode(error) === "ENOENT"
          ? cannotAnswer("no-git", "git is not on the PATH.", "Install git 2.31 or later.")
          : error,
      );
    });
    child.on("close", (code) => {
      const [text, bytes] = options.binary ? ["", Buffer.concat(stdout)] : [Buffer.concat(stdout).toString()];
      resolve({ ok: code === 0, stdout: text, output: (text + Buffer.concat(stderr).toString()).trim(), bytes });
    });
  });
}

/** Git's output without its last newline; throws where git fails. */
export async function git(cwd: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const { ok, stdout, output } = await tryGit(cwd, args, options);
  if (ok) return stdout.replace(/\n$/, "");
  throw gitFailure(cwd, args, output);
}

export function gitFailure(cwd: string, args: readonly string[], output: string): Failure {
  const failure =
    filterFailure(output) ??
    cannotAnswer(
      "git-failed",
      `git ${verbOf(args)} failed in ${cwd}.`,
      "Clear what git reports, then run the command again.",
    );
  return failure.with({ detail: output });
}

/** The entries of a command given `-z`. */
export async function gitList(cwd: string, args: readonly string[], options?: GitOptions): Promise<string[]> {
  return (await git(cwd, args, options)).split("\0").filter((entry) => entry !== "");
}

/** For temporary commits that reach no branch, which must work without a git identity. */
export function scratchIdentity(): NodeJS.ProcessEnv {
  return withGitVariables({
    GIT_AUTHOR_NAME: "teamwork",
    GIT_AUTHOR_EMAIL: "",
    GIT_COMMITTER_NAME: "teamwork",
    GIT_COMMITTER_EMAIL: "",
  });
}
