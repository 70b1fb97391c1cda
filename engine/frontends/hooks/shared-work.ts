import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isInside } from "../../system/git/locate.ts";
import { checkoutOf, type GuardContext, gitCall, treesRemoved } from "./guard.ts";
import { type ShellCall, splitOptions } from "./shell.ts";

/** Keeps a lane from moving or removing what the team shares: the base, the main checkout, and others' worktrees. */

const TASK_BRANCH = /(^|\/)teamwork\/[^/]+\/T-\d+/;
const TAKES_IN = /^(merge|rebase|cherry-pick|pull)$/;
const ELSEWHERE = "Work in your task's worktree, which `teamwork task next <instance> --start` names.";

async function gitIn(folder: string, ...args: string[]): Promise<string> {
  return (await (await import("../../system/git/git.ts")).tryGit(folder, args)).stdout;
}

/** With `branch start --here`, the main checkout is on a task's branch. */
async function isOnTask(root: string): Promise<boolean> {
  return TASK_BRANCH.test(await gitIn(root, "symbolic-ref", "--quiet", "HEAD"));
}

function movesHead(verb: string, options: string[], operands: string[], args: readonly string[]): boolean {
  if (verb === "commit") return options.includes("--amend");
  if (verb === "stash") return !/^(list|show)$/.test(operands[0] ?? "");
  if (verb === "checkout") return !args.includes("--");
  if (verb === "reset") return !args.includes("--") && operands.some((word) => word !== "HEAD");
  return (
    TAKES_IN.test(verb) ||
    /^(switch|revert|am|filter-branch)$/.test(verb) ||
    (verb === "bisect" && operands[0] === "start")
  );
}

async function guardGit(call: ShellCall, { project, isLane }: GuardContext): Promise<string | undefined> {
  const { verb, at, folder } = gitCall(call);
  const args = call.args.slice(at + 1);
  const { options, operands } = splitOptions(args, /^(-[a-z]*[mF]|--message|--file)$/);
  const checkout = checkoutOf(folder, project);
  if (checkout === undefined || options.includes("--help")) return undefined;
  const isShared = checkout === project.root && existsSync(folder);
  if (isShared && TAKES_IN.test(verb) && operands.some((word) => TASK_BRANCH.test(word)) && !(await isOnTask(checkout)))
    return "That would land work unreviewed. A reviewer's pass lands it; `teamwork loop` says what it waits for.";
  if (!isLane) return undefined;
  const rewritesRefs =
    verb === "update-ref" ||
    (verb === "worktree" && /^(remove|move|prune)$/.test(operands[0] ?? "")) ||
    (verb === "branch" && options.some((option) => /^(-[a-z]*[dDfmMC]|--delete|--force|--move)$/.test(option)));
  if (rewritesRefs)
    return 'The engine keeps the team\'s branches and worktrees, and removes them once their work has landed. If one is in your way: `teamwork escalate "<why>"`.';
  const here = operands.filter((word) => verb !== "reset" || !existsSync(resolve(folder, word)));
  return isShared && movesHead(verb, options, here, args) && !(await isOnTask(checkout))
    ? `This checkout and its branch are shared. ${ELSEWHERE}`
    : undefined;
}

async function guardRemoval({ args, cwd }: ShellCall, { project }: GuardContext): Promise<string | undefined> {
  if (!existsSync(cwd)) return undefined;
  const paths = treesRemoved(args)
    .map((word) => resolve(cwd, word))
    .filter((path) => isInside(project.root, path));
  const isTracked = paths.length > 0 && (await gitIn(project.root, "ls-files", "--", ...paths)) !== "";
  return isTracked && !(await isOnTask(project.root))
    ? `That would remove the project's files from the shared checkout. ${ELSEWHERE}`
    : undefined;
}

export async function guardSharedWork(call: ShellCall, context: GuardContext): Promise<string | undefined> {
  if (call.program === "git") return guardGit(call, context);
  return call.program === "rm" && context.isLane ? guardRemoval(call, context) : undefined;
}
