import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { refsUnder } from "../../delivery/branches/names.ts";
import { openTeamAt } from "../../delivery/open-team.ts";
import { badInput, cannotAnswer, Failure, failureText, refusal } from "../../failure.ts";
import { storeNamedIn } from "../../project/attachment.ts";
import { folderOf, teamNamedBy, teamNameFor, teamNames } from "../../project/choose-team.ts";
import { commit } from "../../project/commit.ts";
import { noteTeam } from "../../project/known-teams.ts";
import { commitOnBase, commitOwnFiles, starterIgnore } from "../../project/own-files.ts";
import { type TeamPaths, teamPaths } from "../../project/paths.ts";
import { type Caller, Session } from "../../project/session.ts";
import { changeSettings, SCHEMA_FILE, saveSettings, settingsText } from "../../project/settings-file.ts";
import { settingsJsonSchema } from "../../project/settings-schema.ts";
import type { Team } from "../../project/team.ts";
import { unlessMissing } from "../../system/files/read.ts";
import { replaceFile } from "../../system/files/write.ts";
import { missingIdentity } from "../../system/git/commit.ts";
import { git, tryGit } from "../../system/git/git.ts";
import { confirmProject, noteRoot } from "../../system/git/layout.ts";
import { isInside, locateProject, type Project, realFolder } from "../../system/git/locate.ts";
import { branchTip, currentBranch, isBranchName } from "../../system/git/revisions.ts";
import { decideChangeBase } from "../../team/briefs/closing.ts";
import type { TeamEvent } from "../../team/events.ts";
import { followsManifest, NO_TOOLCHAIN } from "../../team/gates/setup.ts";
import type { RosterTier } from "../../team/roster/roles.ts";
import { decideStaffing, instancesAsked } from "../../team/roster/staffing.ts";
import { withDefaults } from "../../team/settings.ts";
import { oneLine, some } from "../../text.ts";
import { type Detected, notesOn, toolchainOf, untrackedManifests } from "./detected.ts";

export interface Founding {
  team: Team;
  created: boolean;
  added: string[];
  notes: string[];
}

/** Makes the repository and the team where they are missing, and adds the instances that are. Safe to repeat. */
export async function foundTeam(
  caller: Caller,
  asked: { roster?: RosterTier; agents?: string[]; base?: string },
  usual: RosterTier,
): Promise<Founding> {
  const { base } = asked;
  // A wrong name is refused before anything is made.
  instancesAsked(asked, usual);
  const isCore = !asked.agents && (asked.roster ?? usual) === "core";
  if (base !== undefined && !(await isBranchName(caller.cwd, base))) {
    throw badInput(`"${oneLine(base, 80)}" cannot be a branch's name.`, "Name a branch; `git branch` lists them.");
  }
  const folder = realFolder(folderOf(caller));
  const found = await confirmProject(folder, caller.env);
  if (!found) refuseHome(folder);
  const given = teamNamedBy(caller);
  const existing = found ? teamNames(found) : [];
  const name = teamNameFor(found?.root ?? folder, given, existing);
  const database = existing.includes(name) ? undefined : storeNamedIn(caller.env);
  if (database) {
    const { foundShared } = await import("../shared/create.ts");
    return foundShared(caller, database, name, (onFiles) => foundTeam(onFiles, asked, usual));
  }
  const notes: string[] = [];
  const project = found ?? (await createRepository(folder, base, notes));
  const paths = teamPaths(project, name);
  const created = !existing.includes(name);
  if (base !== undefined) await requireBranch(project, base);
  const toolchain: Detected = created ? await toolchainOf(project, folder) : NO_TOOLCHAIN;
  if (created && !existsSync(paths.settings)) {
    const steps = toolchain.setup.some(followsManifest) ? [] : toolchain.setup;
    const Worktree = {
      Setup: steps.length > 1 ? steps : (steps[0] ?? ""),
      Rebuild: toolchain.rebuild.join(" && "),
    };
    const settings = withDefaults({ Base: base ?? (await detectBase(project)), Worktree });
    fillInTree(project, paths);
    saveSettings(paths, settingsText(settings));
  }

  const team = await openTeamAt(project, name, caller.env);
  fillInTree(project, paths);
  if (base !== undefined && base !== team.base.name)
    await changeBase(new Session(team, caller, { actor: "ceo" }), base);

  const tip = created ? await team.base.findTip() : undefined;
  const events = await commit(team, { by: "ceo" }, ({ state, settings }) => {
    const staffing = decideStaffing(state.roster, instancesAsked(asked, team.head.seq > 0 ? undefined : usual));
    if (team.head.seq > 0) return staffing;
    return [
      {
        type: "team.created",
        name,
        commit: tip?.commit,
        madeRepository: !found || undefined,
        staffsOnDemand: isCore || undefined,
        folder: toolchain.folder,
      },
      { type: "settings.changed", digest: team.settingsFile.digest, settings },
      ...staffing,
      ...toolchain.gates.map(({ name: gate, command }): TeamEvent => ({ type: "gate.set", gate, command })),
    ];
  });
  noteTeam(team, caller.env);
  notes.push(...notesOn(toolchain));
  if (found) notes.push(...(await obstaclesIn(project, team.base.name)));
  return {
    team,
    created,
    notes,
    added: events.flatMap((event) => (event.type === "instance.joined" ? event.instance : [])),
  };
}

async function changeBase(session: Session, base: string): Promise<void> {
  const { team } = session;
  const commit = (await branchTip(team.project.root, base))?.commit;
  const from = session.on(team.base.name);
  if (team.head.seq === 0) return changeSettings(team.paths, team.settingsFile, { Base: base });
  const { closeBriefs, recordMerges } = await import("../../delivery/briefs/close.ts");
  await recordMerges(session);
  if (team.base.name === base) return;
  const events = decideChangeBase(from.turn(), base, commit);
  changeSettings(team.paths, team.settingsFile, { Base: base });
  await closeBriefs(from, () => events);
}

/** The files of the team tree that are neither the ledger nor views. */
export function fillInTree(project: Project, paths: TeamPaths): void {
  replaceFile(join(paths.tree, ".gitignore"), "*\n", { sync: true });
  replaceFile(join(paths.tree, SCHEMA_FILE), settingsJsonSchema());
  noteRoot(project);
}

/** A repository there would claim every folder of the user's that has none, and `git clean` in it would empty their home. */
function refuseHome(folder: string): void {
  const home = unlessMissing(() => realpathSync.native(homedir()));
  if (folder !== "/" && !(home && isInside(folder, home))) return;
  throw refusal(
    "not-a-project",
    `${folder} ${folder === home ? "is" : "holds"} your home folder, so no repository is made there.`,
    "Run this in your project's folder. If this is that folder, run `git init` first.",
  );
}

async function createRepository(folder: string, base: string | undefined, notes: string[]): Promise<Project> {
  const configured = (await tryGit(folder, ["config", "init.defaultBranch"])).stdout.trim();
  const branch = base ?? (configured || "main");
  await git(folder, ["init", "--quiet", `--initial-branch=${branch}`]);
  const project = locateProject(folder) as Project;
  const ignore = join(folder, ".gitignore");
  const theirs = existsSync(ignore);
  if (!theirs) writeFileSync(ignore, starterIgnore());
  notes.push(`Created a git repository on ${branch}.`);
  try {
    const [settings, change] = [withDefaults({ Base: branch }), { type: "chore", summary: "start the repository" }];
    // Branches need a commit to start from, and the user's own .gitignore is the user's to commit.
    if (theirs) await commitOnBase(project, settings, change, { empty: true });
    else await commitOwnFiles(project, settings, change, { only: [".gitignore"] });
    const left = await git(folder, [
      "ls-files",
      "--others",
      "--exclude-standard",
      "--directory",
      "--no-empty-directory",
    ]);
    if (left !== "")
      notes.push(
        "Your own files are not committed, and lanes see only what is. Check them for secrets, then commit them.",
      );
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    notes.push(
      `Nothing is committed: ${failureText(error)} Then run \`${theirs ? 'git add .gitignore && git commit -m "<message>" -- .gitignore' : "teamwork repo"}\`.`,
    );
  }
  return project;
}

/** What would otherwise show only at the first branch or landing. */
async function obstaclesIn(project: Project, base: string): Promise<string[]> {
  const [noIdentity, tip, untracked] = await Promise.all([
    missingIdentity(project.root),
    branchTip(project.root, base),
    untrackedManifests(project),
  ]);
  return [
    noIdentity && failureText(noIdentity),
    !tip && `${base} has no commit, and branches need one to start from. Make a first commit.`,
    untracked.length > 0 && `Commit ${some(untracked)}: lanes and gates see only what is committed.`,
  ].filter((note) => typeof note === "string");
}

async function requireBranch({ root }: Project, base: string): Promise<void> {
  // A disk that folds case would find it by any spelling.
  const listed = await refsUnder(root, `refs/heads/${base}`);
  if (listed.includes(`refs/heads/${base}`) || (await currentBranch(root)) === base) return;
  throw cannotAnswer("no-base", `There is no local branch ${base}.`, "Name one from `git branch`, or create it first.");
}

/** The branch that the user is on, in whichever checkout they are. With none, the remote's default. */
async function detectBase({ root, checkout }: Project): Promise<string> {
  const remote = (await tryGit(root, ["symbolic-ref", "-q", "refs/remotes/origin/HEAD"])).stdout
    .trim()
    .replace("refs/remotes/origin/", "");
  const base =
    (await currentBranch(checkout)) ?? (remote !== "" && (await branchTip(root, remote)) ? remote : undefined);
  if (base === undefined)
    throw cannotAnswer(
      "no-base",
      "No branch is checked out, so the base is unknown.",
      "Run `teamwork init --base <branch>`.",
    );
  return base;
}
