import { join } from "node:path";
import { Project, team } from "../../support/project.ts";

/** Gives a project a bare remote that has its base. */
export function withRemote(project) {
  project.remote = join(project.folder, "remote.git");
  project.git("init", "-q", "--bare", "--initial-branch=main", project.remote);
  project.git("remote", "add", "origin", project.remote);
  project.git("push", "-q", "-u", "origin", "main");
  return project;
}

/** A team that has moved to the database. */
export async function sharedTeam(url, options) {
  const project = withRemote(await team(options));
  await project.ok("store", "migrate", "--to", url);
  project.env.TEAMWORK_STORE = url;
  return project;
}

/** Another machine: a clone with a home of its own. */
export function cloneOf({ remote }) {
  const clone = new Project("clone");
  clone.git("clone", "-q", remote, ".");
  return Object.assign(clone, { remote });
}

export async function joined(first, url = first.env.TEAMWORK_STORE) {
  const clone = cloneOf(first);
  await clone.ok("join", url);
  clone.env.TEAMWORK_STORE = url;
  return clone;
}
