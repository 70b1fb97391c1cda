import { basename, dirname, join, relative } from "node:path";
import { Failure, refusal } from "../../failure.ts";
import { shownWord } from "../../text.ts";
import { realPath } from "../files/read.ts";
import { replaceFile } from "../files/write.ts";
import { git, gitFailure, tryGit } from "./git.ts";
import { checkoutAround, locateProject, type Project, rootPointer } from "./locate.ts";

/** Asks git how a repository is laid out, as a team is started or joined. Later commands go by what is noted here. */

async function isBare(folder: string): Promise<boolean> {
  return (await git(folder, ["rev-parse", "--is-bare-repository"])) === "true";
}

function noCheckout(folder: string): Failure {
  return refusal(
    "no-checkout",
    `${folder} is in a git repository, but not in a checkout of it.`,
    "Run this in one of those that `git worktree list` shows, or add one with `git worktree add <folder> <branch>`.",
  );
}

/** Agents and checks are given a folder and no variables, so git must be able to find its directory from there. */
function notLinked(checkout: string, gitDir: string): Failure {
  const link = `echo ${shownWord(`gitdir: ${gitDir}`)} > ${shownWord(join(checkout, ".git"))}`;
  const message = `${checkout} has no .git that leads to its repository, ${gitDir}.`;
  return refusal("no-git-link", message, `Run \`${link}\`, then run this again there.`);
}

/** Gives nothing where the folder is in no repository. */
export async function confirmProject(folder: string, env: NodeJS.ProcessEnv): Promise<Project | undefined> {
  const found = checkoutAround(folder);
  if (!found) {
    if (env.GIT_DIR) throw notLinked(realPath(env.GIT_WORK_TREE ?? folder), realPath(env.GIT_DIR));
    if ((await tryGit(folder, ["rev-parse", "--git-dir"])).ok) throw noCheckout(folder);
    return undefined;
  }
  const { checkout, gitDir } = found;
  let known: Project | undefined;
  try {
    known = locateProject(folder);
  } catch (error) {
    if (!(error instanceof Failure && error.code === "root-gone")) throw error;
  }
  const { root = checkout } = known ?? {};
  const seen = await tryGit(root, ["rev-parse", "--show-toplevel"]);
  const top = seen.stdout.replace(/\n$/, "");
  const isCheckout = seen.ok && realPath(top) === root;
  if (known && isCheckout) return known;
  if (isCheckout || (root !== checkout && !(await isBare(checkout)))) {
    const project = { root: checkout, gitDir, checkout, folder };
    noteRoot(project);
    return project;
  }
  if (seen.ok) throw notLinked(top, gitDir);
  if (await isBare(root)) throw noCheckout(folder);
  throw gitFailure(root, ["rev-parse"], seen.output);
}

/** It is relative, so that it holds when the repository is moved with its checkouts. */
export function noteRoot({ root, gitDir }: Project): void {
  const isUsual = basename(gitDir) === ".git" && dirname(gitDir) === root;
  if (!isUsual) replaceFile(rootPointer(gitDir), relative(gitDir, root), { sync: true });
}
