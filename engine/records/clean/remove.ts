import { cpSync, existsSync, rmdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setAsideFolder } from "../../delivery/branches/leftovers.ts";
import { archiveRef, branchesOf, branchOf, refsUnder, upstreamRef } from "../../delivery/branches/names.ts";
import { ignoredFilesIn, uncommittedIn } from "../../delivery/branches/worktree.ts";
import { stopDev } from "../../delivery/dev/control.ts";
import { shelfOf } from "../../delivery/spares/shelf.ts";
import { removeSpares } from "../../delivery/spares/stock.ts";
import { Failure, refusal } from "../../failure.ts";
import { teamNames } from "../../project/choose-team.ts";
import { forgetProject } from "../../project/known-teams.ts";
import type { Session } from "../../project/session.ts";
import { isSupervised } from "../../project/supervision.ts";
import type { Team } from "../../project/team.ts";
import {
  checkoutsOf,
  registeredIn,
  removeWorktree,
  stateFolder,
  tasksFolder,
  worktreeRoot,
} from "../../project/worktrees.ts";
import { listNames, readRange } from "../../system/files/read.ts";
import { bestEffort, removeTree, replaceFile } from "../../system/files/write.ts";
import { git } from "../../system/git/git.ts";
import { isInside, rootPointer } from "../../system/git/locate.ts";
import { commitThatMerged } from "../../system/git/merged.ts";
import { branchTip, isAncestor } from "../../system/git/revisions.ts";
import { replayTask } from "../../team/tasks/lookup.ts";
import { shownWord, some } from "../../text.ts";

/** Takes a team out of a project. Whatever is someone's work stays, and is named. */

interface Kept {
  /** A folder, a branch or another ref. */
  what: string;
  reason: string;
}

interface Removal {
  folders: string[];
  refs: string[];
  kept: Kept[];
  /** Where the ledger goes, with the other things in `SAVED`. */
  ledger: string;
}

/** What else cannot be made again, in the team tree or in its part of git. */
const SAVED = ["Settings.json", "SetAside", "Agents", "Ignored"];

async function worktreesToKeep(team: Team): Promise<(Kept & { branch?: string })[]> {
  const kept: (Kept & { branch?: string })[] = [];
  for (const { path, branch, busyWith } of await checkoutsOf(team.project)) {
    if (dirname(path) !== tasksFolder(team)) continue;
    const files = [...(await uncommittedIn(path)), ...(await ignoredFilesIn(path)).written];
    const isAdrift = !branch && (await git(path, ["for-each-ref", "--count=1", "--contains=HEAD"])) === "";
    const reason =
      files.length > 0
        ? `it has files that are not committed: ${some(files)}`
        : (busyWith || isAdrift) && "it has commits on no branch";
    if (reason) kept.push({ what: path, reason, branch: branch ?? busyWith });
  }
  const aside = setAsideFolder(team);
  return existsSync(aside) ? [...kept, { what: aside, reason: "it has files that were in a worktree's way" }] : kept;
}

async function sortRefs(team: Team, inUse: readonly (string | undefined)[]): Promise<Pick<Removal, "refs" | "kept">> {
  const { root } = team.project;
  const refs = await refsUnder(root, upstreamRef(team, ""));
  const kept = (await refsUnder(root, archiveRef(team, ""))).map((what) => ({
    what,
    reason: "it has the commits of a task that was dropped",
  }));
  for (const id of (await branchesOf(team, team.base.name)).tasks) {
    const [branch, task] = [branchOf(team, id), replayTask(team.state, id)];
    const tip = (await branchTip(root, branch))?.commit ?? "";
    const hasLanded =
      (task?.mergeCommit && tip === task.submission?.commit) ||
      (await isAncestor(root, tip, `refs/heads/${task?.base ?? team.base.name}`));
    if (hasLanded && !inUse.includes(branch)) refs.push(`refs/heads/${branch}`);
    else
      kept.push({ what: branch, reason: hasLanded ? "it is checked out" : `it has work of ${id} that did not land` });
  }
  for (const { number, base, closed } of team.state.briefs.list) {
    const tip = base && !kept.some(({ what }) => what === base) && (await branchTip(root, base));
    if (!tip) continue;
    const isMerged = closed?.how === "merged" && closed.commit;
    const standing = !isMerged
      ? "which is not merged"
      : (await commitThatMerged(root, tip.commit, isMerged))
        ? `which is merged; \`git branch -D ${shownWord(base)}\` deletes it`
        : "and may have commits that its merge lacked";
    kept.push({ what: base, reason: `it is the branch of brief ${number}, ${standing}` });
  }
  return { refs, kept };
}

export async function planRemoval({ team, caller }: Session): Promise<Removal> {
  const { paths, project, name } = team;
  const [checkouts, tasks] = [worktreeRoot(team), tasksFolder(team)];
  const worktrees = await worktreesToKeep(team);
  const lent = (await checkoutsOf(project)).filter(({ path }) => !isInside(checkouts, path));
  const { refs, kept } = await sortRefs(
    team,
    [...worktrees, ...lent].map(({ branch }) => branch),
  );
  const within = (folder: string): string[] => listNames(folder).map((each) => join(folder, each));
  const own =
    worktrees.length === 0 ? [checkouts] : [...within(checkouts).filter((each) => each !== tasks), ...within(tasks)];
  const folders = [
    ...own.filter((path) => !worktrees.some(({ what }) => what === path)),
    paths.supervisor,
    paths.kept,
    paths.tree,
  ];
  const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  const ledger = join(stateFolder(caller.env), "Removed", `${basename(checkouts)}-${stamp}`, "Ledger.jsonl");
  if (isInside(project.root, ledger))
    throw refusal(
      "state-in-project",
      `The ledger of ${name} would be saved inside the project.`,
      "Set XDG_STATE_HOME to a folder outside it.",
    );
  return {
    folders: folders.filter((path) => existsSync(path)),
    refs,
    kept: [...worktrees.map(({ what, reason }) => ({ what, reason })), ...kept],
    ledger,
  };
}

export function requireAtRest({ paths }: Team): void {
  if (isSupervised(paths))
    throw refusal("supervisor-running", "The team's supervisor is running.", "Run `teamwork down` first.");
}

/** The ledger is saved first and the team's own folders go last, so that one that is cut off can be repeated. */
export async function removeTeam(session: Session, { folders, refs, ledger }: Removal): Promise<void> {
  const { team } = session;
  const { paths, project } = team;
  if (teamNames(project).length === 1)
    await stopDev(session).catch((error) => (error instanceof Failure ? undefined : Promise.reject(error)));
  await team.refresh();
  replaceFile(ledger, [readRange(paths.ledger, 0, team.head.size)], { sync: true });
  for (const from of [paths.tree, paths.kept].flatMap((folder) => SAVED.map((name) => join(folder, name))))
    if (existsSync(from))
      cpSync(from, join(dirname(ledger), basename(from)), { recursive: true, verbatimSymlinks: true, force: false });

  await removeSpares(shelfOf(team));
  const registered = registeredIn(project).map(({ path }) => path);
  for (const path of registered.filter(
    (each) =>
      isInside(worktreeRoot(team), each) && (!existsSync(each) || folders.some((folder) => isInside(folder, each))),
  ))
    await removeWorktree(team, path);
  for (const ref of refs) await git(project.root, ["update-ref", "-d", ref]);
  for (const folder of folders) await removeTree(folder);
  if (teamNames(project).length === 0) forgetProject(project.root, session.caller.env);
  // What the teams share in git goes with the last.
  if (listNames(dirname(paths.tree)).length === 0) await removeTree(dirname(rootPointer(project.gitDir)));
  for (const folder of [paths.supervisor, paths.kept, paths.tree])
    bestEffort(() => {
      for (let at = dirname(folder); at !== project.root && at !== project.gitDir; at = dirname(at))
        if (existsSync(at)) rmdirSync(at);
    });
}
