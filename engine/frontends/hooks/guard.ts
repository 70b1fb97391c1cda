import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { teamsFolder } from "../../project/paths.ts";
import { realPath } from "../../system/files/read.ts";
import { isInside, locateProject, type Project } from "../../system/git/locate.ts";
import { type ShellCall, splitOptions } from "./shell.ts";

/** Where a command is given. The guard prevents slips; it reads text, and is not a sandbox. */
export interface GuardContext {
  project: Project;
  home: string;
  /** It works on tasks, and does not lead. */
  isLane?: boolean;
}

const LEDGER = /\/Teamwork\/Teams\/[^/]+\/(Ledger\.jsonl|Head|Pending(\/.*)?)$/;
const EVERYTHING = /^(\.\.?\/?)+\*?$|^\*$|^:\/?$/;

const LEDGER_REFUSAL =
  "Only the engine writes the ledger, and a direct write breaks its chain. Make the change with a `teamwork` command (`teamwork --help`), or have the person mend damage with `teamwork ledger restore`.";

export function guardFiles(files: readonly string[], cwd: string): string | undefined {
  return files.some((file) => LEDGER.test(resolve(cwd, file))) ? LEDGER_REFUSAL : undefined;
}

function filesWritten({ program, args, outputs }: ShellCall): string[] {
  const { options, operands } = splitOptions(args);
  const inPlace = /^(sed|perl)$/.test(program) && options.some((option) => /^(-[a-zE]*i|--in-place)/.test(option));
  if (inPlace || /^(tee|rm|mv|truncate|shred|unlink)$/.test(program)) return [...outputs, ...operands];
  if (program === "dd") return [...outputs, ...operands.flatMap((word) => /^of=(.*)/.exec(word)?.[1] ?? [])];
  if (!/^(cp|ln|install|rsync)$/.test(program)) return outputs;
  const target = operands.at(-1) ?? "";
  return [...outputs, target, ...operands.slice(0, -1).map((source) => join(target, basename(source)))];
}

/** The checkout of this project that a folder is in. A folder that is not there yet counts as its parent. */
export function checkoutOf(folder: string, project: Project): string | undefined {
  if (!existsSync(folder)) return checkoutOf(dirname(folder), project);
  const found = locateProject(folder);
  return found?.gitDir === project.gitDir ? found.checkout : undefined;
}

/** A git command's verb, where that stands among the arguments, and the folder that it acts in. */
export function gitCall({ args, cwd }: ShellCall): { verb: string; at: number; folder: string } {
  let at = 0;
  let folder = cwd;
  for (; args[at]?.startsWith("-"); at += /^(-[Cc]|--git-dir|--work-tree)$/.test(args[at] ?? "") ? 2 : 1)
    if (args[at] === "-C") folder = resolve(folder, args[at + 1] ?? ".");
  return { verb: args[at] ?? "", at, folder };
}

function guardGit(call: ShellCall, context: GuardContext): string | undefined {
  const { args } = call;
  const { verb, at, folder } = gitCall(call);
  const valued = verb === "commit" ? /^(-[a-z]*[mFCc]|--message|--file|--author)$/ : /^(-e|--exclude|--source)$/;
  const { options, operands } = splitOptions(args.slice(at + 1), valued);
  // Letters after one that takes a value, as in -m"add a", are that value.
  const letters = verb === "commit" ? /^-[^-mFSu]*/ : /^-[^-e]*/;
  const has = (letter: string, long: string): boolean =>
    options.some((option) => option === long || letters.exec(option)?.[0].includes(letter, 1));
  if (has("h", "--help") || (verb === "commit" ? options.includes("--dry-run") : has("n", "--dry-run")))
    return undefined;

  if (verb === "push") {
    const forced = has("f", "--force") || args.some((word) => /^(\+|--force-)/.test(word));
    const why = forced ? "A forced push can destroy others' commits." : "A direct push can publish unreviewed work.";
    return `${why} Submit work with \`teamwork selfcheck <task> --by <instance> --note "<what you did>" --test "<command>"\`; the person has the base pushed by \`teamwork ship\`.`;
  }
  const checkout = checkoutOf(folder, context.project);
  if (checkout === undefined) return undefined;
  const sweeping = operands.some((word) => EVERYTHING.test(word));
  const addsAll =
    verb === "add" && (sweeping || (operands.length === 0 && (has("A", "--all") || has("u", "--update"))));
  const commitsAll = verb === "commit" && (sweeping || has("a", "--all"));
  // A folder that the text does not show, as in `cd "$WORKTREE"`, is most likely the lane's own.
  if (checkout === context.project.root && existsSync(folder) && (addsAll || commitsAll))
    return "This checkout is shared, so that would take in others' files. Name your own, as in `git add -- <files>`, or work in your task's worktree: `teamwork task next <instance> --start`.";
  if (verb === "reset" && options.includes("--hard"))
    return "`git reset --hard` destroys uncommitted work. Use `git reset --keep <commit>`, `git restore -- <file>`, or `teamwork branch sync <task>` to catch up with the base.";
  if (verb === "clean" && has("f", "--force") && (sweeping || operands.length === 0))
    return "`git clean` deletes files that may not be yours. Remove your own files by name. Outside a sandbox, `teamwork clean` removes the team's scratch files.";
  const restoresAll = verb === "restore" && sweeping && (!has("S", "--staged") || has("W", "--worktree"));
  if (restoresAll || (verb === "checkout" && (sweeping || has("f", "--force"))))
    return "That discards every uncommitted change here. Name the files, as in `git restore -- <file>`.";
  return undefined;
}

/** The operands of an `rm`, where it removes whole folders. */
export function treesRemoved(args: readonly string[]): string[] {
  const { options, operands } = splitOptions(args);
  return options.some((option) => /^(-[a-zA-Z]*[rR]|--recursive)/.test(option)) ? operands : [];
}

/** Refuses `rm -r` of a top-level folder, or of one that is or holds a home, a checkout, git's directory or a team. */
function guardRemoval({ args, cwd }: ShellCall, context: GuardContext): string | undefined {
  const operands = treesRemoved(args);
  if (operands.length === 0) return undefined;
  const { project, home } = context;
  const teams = teamsFolder(project);
  const precious = [realPath(home), project.checkout, project.gitDir, teams];
  const isBroad = (typed: string): boolean => {
    const named = resolve(cwd, typed.replace(/(^|\/)\.?\*+\/?$/, "$1."));
    // Removing a link leaves what it points to.
    const path = join(realPath(dirname(named)), basename(named));
    if (dirname(path) === "/" || dirname(path) === teams) return true;
    return precious.some((each) => isInside(path, each)) || checkoutOf(path, project) === path;
  };
  return operands.some((typed) => typed !== "" && isBroad(typed))
    ? "That would remove a whole checkout, home or team. Name the folders that you made. Outside a sandbox, `teamwork clean` removes the team's scratch files."
    : undefined;
}

/** Why this must not run, with what to run instead. */
export function guardCall(call: ShellCall, context: GuardContext): string | undefined {
  const refusal = guardFiles(filesWritten(call), call.cwd);
  if (refusal) return refusal;
  if (call.program === "git") return guardGit(call, context);
  return call.program === "rm" ? guardRemoval(call, context) : undefined;
}
