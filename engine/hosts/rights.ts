import { appendFileSync, existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { gitDirOf } from "../project/locate.ts";
import type { LaneSpec } from "./host.ts";

const READING = ["status", "diff", "log", "show", "grep", "ls-files", "blame", "rev-parse"];
const EDITING = ["add", "commit", "rm", "mv", "restore", "merge --abort"];

/** What agents put around other commands. Claude Code allows these by itself, with its own checks on paths. */
export const SHELL_BASICS = ["cd", "pwd", "ls", "echo", "printf", "head", "tail", "wc"];

/** One command of a list or a pipeline. Separators inside quotes, and the `&` of `2>&1`, do not end it. */
const SIMPLE_COMMAND = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[<>]&|[^;&|\n"'\\])+/gs;

/** Hosts match a command without its redirections. */
const LAST_REDIRECTIONS = /(?: \d?[<>][>&]? ?[^\s"'<>&]+){1,9}$/;

/** How the commands on a lane's allow-list begin. Hosts judge each part of `a && b` alone, so each is listed. */
export function allowedCommands({ mayEdit, commands }: LaneSpec): string[] {
  const git = [...READING, ...(mayEdit ? EDITING : [])].map((verb) => `git ${verb}`);
  const own = commands
    .flatMap((command) => command.match(SIMPLE_COMMAND) ?? [])
    .map((part) => part.trim().replace(LAST_REDIRECTIONS, ""));
  return [...new Set(["teamwork", ...git, ...own.filter((part) => part !== "")])];
}

/**
 * What a lane writes in git's directory: objects, its worktree's own folder, and of the refs only the tasks' branches.
 * The base, the hooks, the config and every other checkout's index are not among them.
 */
export function gitFolders({ cwd, gitDir, mayEdit }: Pick<LaneSpec, "cwd" | "gitDir" | "mayEdit">): string[] {
  const inGit = (...names: string[]): string[] => names.map((name) => join(gitDir, name));
  const own = gitDirOf(cwd);
  if (!mayEdit || own === undefined || own === gitDir) return inGit("objects");
  return [...inGit("objects", "refs/heads/teamwork", "logs/refs/heads/teamwork"), own];
}

/** Where the folder is a worktree's own in git's directory: the files that choose its config, and so must stay read-only. */
export function steeringFiles(folder: string): string[] {
  if (basename(dirname(folder)) !== "worktrees" || !existsSync(join(folder, "commondir"))) return [];
  // Only a file that is there can be made read-only.
  appendFileSync(join(folder, "config.worktree"), "");
  return ["commondir", "gitdir", "config.worktree"].map((name) => join(folder, name));
}
