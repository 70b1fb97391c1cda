import { git } from "../../system/git/git.ts";
import { isRole, type Role, roleOf } from "../../team/roster/roles.ts";

const LANDINGS = ["log", "--no-show-signature", "--first-parent", "--grep=^Teamwork-Author: "];

function authorRole(message: string): Role {
  const role = roleOf(/^Teamwork-Author: (\S+)/m.exec(message)?.[1] ?? "");
  return isRole(role) ? role : "developer";
}

/** The role whose work was the last to land at or before a commit. */
export async function lastLander(cwd: string, commit: string): Promise<Role> {
  return authorRole(await git(cwd, [...LANDINGS, "-1", "--format=%B", commit, "--"]));
}

/** For each file that the team has landed a change to, the role that did so last. */
export async function fileOwners(cwd: string, commit: string): Promise<Map<string, Role>> {
  const log = await git(cwd, [...LANDINGS, "-z", "-m", "--name-only", "--no-renames", "--format=%x00%B", commit, "--"]);
  const owners = new Map<string, Role>();
  for (const landing of log.slice(1).split("\0\0")) {
    const [message = "", ...paths] = landing.replace("\0\n", "\0").split("\0");
    for (const path of paths) if (path && !owners.has(path)) owners.set(path, authorRole(message));
  }
  return owners;
}
