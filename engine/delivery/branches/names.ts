import { type Failure, refusal } from "../../failure.ts";
import type { Team } from "../../project/team.ts";
import { git } from "../../system/git/git.ts";
import { foldsCase } from "../../system/git/locate.ts";
import { branchTip, type Revision } from "../../system/git/revisions.ts";
import type { Task } from "../../team/tasks/task.ts";

export function branchOf(team: Pick<Team, "name">, task: string): string {
  return `teamwork/${team.name}/${task}`;
}

export function startHint({ id, owner = "<instance>" }: Task): string {
  return `Run \`teamwork branch start --agent ${owner} --task ${id}\`.`;
}

export function noBranch(task: Task): Failure {
  return refusal("no-branch", `${task.id} has no branch.`, startHint(task));
}

export async function taskTip(root: string, task: Task): Promise<Revision> {
  const tip = task.branch === undefined ? undefined : await branchTip(root, task.branch);
  if (!tip) throw noBranch(task);
  return tip;
}

/** Keeps a branch as the remote had it when it was last read for a pull request. The user's own refs stay as they are. */
export function upstreamRef(team: Pick<Team, "name">, branch: string): string {
  return `refs/teamwork/upstream/${team.name}/${branch}`;
}

/** Keeps the commits of a task that did not land. */
export function archiveRef(team: Pick<Team, "name">, task: string): string {
  return `refs/teamwork/archive/${team.name}/${task}`;
}

/** The ref of this name, and those below it. */
export async function refsUnder(root: string, prefix: string): Promise<string[]> {
  return (await git(root, ["for-each-ref", "--format=%(refname)", prefix])).split("\n").filter(Boolean);
}

/** The base's commit, the tasks that have a branch, and the commits of any `others` refs, from one call to git. */
export async function branchesOf(
  team: Pick<Team, "name" | "project">,
  base: string,
  others: readonly string[] = [],
): Promise<{ base?: string; tasks: string[]; others: (string | undefined)[] }> {
  const prefix = `refs/heads/${branchOf(team, "")}`;
  const isFolded = foldsCase(team.project.root);
  const listing = await git(team.project.root, [
    "for-each-ref",
    ...(isFolded ? ["--ignore-case"] : []),
    "--format=%(refname) %(objectname)",
    `refs/heads/${base}`,
    prefix,
    ...others,
  ]);
  const refs = listing.split("\n").map((line) => line.split(" "));
  const fold = (name = ""): string => (isFolded ? name.toLowerCase() : name);
  const commitOf = (ref: string): string | undefined => refs.find(([name]) => fold(name) === fold(ref))?.[1];
  return {
    base: commitOf(`refs/heads/${base}`),
    others: others.map(commitOf),
    tasks: refs.flatMap(([name = ""]) =>
      fold(name).startsWith(fold(prefix)) && /^T-\d+$/.test(name.slice(prefix.length)) ? name.slice(prefix.length) : [],
    ),
  };
}
