import { type Failure, refusal } from "../../failure.ts";
import type { Team } from "../../project/team.ts";
import { git } from "../../system/git/git.ts";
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

/** The base's commit and the tasks that have a branch, from one call to git. */
export async function branchesOf(
  team: Pick<Team, "name" | "project">,
  base: string,
): Promise<{ base?: string; tasks: string[] }> {
  const prefix = `refs/heads/${branchOf(team, "")}`;
  const listing = await git(team.project.root, [
    "for-each-ref",
    "--format=%(refname) %(objectname)",
    `refs/heads/${base}`,
    prefix,
  ]);
  const refs = listing.split("\n").map((line) => line.split(" "));
  return {
    base: refs.find(([name]) => name === `refs/heads/${base}`)?.[1],
    tasks: refs.flatMap(([name = ""]) =>
      name.startsWith(prefix) && /^T-\d+$/.test(name.slice(prefix.length)) ? name.slice(prefix.length) : [],
    ),
  };
}
