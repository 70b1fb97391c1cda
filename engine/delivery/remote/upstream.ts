import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { git } from "../../system/git/git.ts";
import { upstreamRef } from "../branches/names.ts";
import type { Forge } from "./forge/forge.ts";
import { Remote } from "./remote.ts";

export interface Host {
  remote: Remote;
  forge: Forge;
}

export async function openHost(session: Session): Promise<Host> {
  const remote = await Remote.open(session);
  return { remote, forge: remote.forge() };
}

/** Fetches the branch that pull requests go into, and keeps its tip where `loop` can see it. */
export async function fetchUpstream({ team }: Session, remote: Remote, branch: string): Promise<string> {
  const tip = await remote.fetch(branch);
  if (!tip) {
    const hint = `Push it, or have the team work from a branch that is there: \`teamwork init --base <branch>\`.`;
    throw refusal("not-shipped", `${remote.name} has no branch ${branch} for a pull request to go into.`, hint);
  }
  await git(team.project.root, ["update-ref", upstreamRef(team, branch), tip]);
  return tip;
}

/** Before any work is spent on a pull request: the host must be known, and must take the token. */
export async function openUpstream(session: Session, branch: string): Promise<Host & { tip: string }> {
  const host = await openHost(session);
  host.forge.requireToken();
  const tip = await fetchUpstream(session, host.remote, branch);
  await host.forge.isProtected(branch);
  return { ...host, tip };
}
