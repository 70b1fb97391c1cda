import { existsSync } from "node:fs";
import { join } from "node:path";
import { commitsFound } from "../../delivery/bar/brief-start.ts";
import { checkLinks, checkLinksAt, newProblems } from "../../delivery/checks/links.ts";
import { MANIFEST, readManifest } from "../../delivery/loop/audit-manifest.ts";
import { survey } from "../../delivery/loop/survey.ts";
import { firstRecord } from "../../ledger/chain.ts";
import { MIB } from "../../limits.ts";
import { isRejection } from "../../project/edits/listing.ts";
import { isPlacedElsewhere } from "../../project/liveness.ts";
import { viewsOf } from "../../project/markdown/catalog.ts";
import { holdsEdits } from "../../project/markdown/frame.ts";
import { DOCS_FOLDER, GENERATED_DOCS } from "../../project/paths.ts";
import type { Session } from "../../project/session.ts";
import type { Team } from "../../project/team.ts";
import { expandHome } from "../../system/files/home.ts";
import { readRange } from "../../system/files/read.ts";
import { gitList } from "../../system/git/git.ts";
import { currentBranch } from "../../system/git/revisions.ts";
import { type AuditFault, type AuditNote, teamFaults, unreviewedTasks } from "../../team/audit/faults.ts";
import { HAND } from "../../team/edits/state.ts";
import { ledgerReasons } from "../../team/loop/verdict.ts";
import { isBeingWorked } from "../../team/tasks/task.ts";
import { oneLine, short, shownWord } from "../../text.ts";
import { artifactFaults } from "./artifacts.ts";
import { editedPages } from "./export.ts";
import { commitsOf, REEXPORT } from "./verify.ts";
import { verifyBeside } from "./verify-beside.ts";

export interface Audit {
  ok: boolean;
  faults: AuditFault[];
  /** Worth knowing, and no reason to fail. */
  notes: AuditNote[];
}

const LARGE_FILE_BYTES = 5 * MIB;

/** The whole audit of a broken ledger: every other check would rest on records that cannot be trusted. */
export function brokenLedger(problems: readonly string[]): Audit {
  return { ok: false, faults: ledgerReasons(problems).map(({ lane: _, ...fault }) => fault), notes: [] };
}

/** A file in Git LFS is only a small pointer in the tree, so any large file there is outside LFS. */
async function largeFiles({ team, base }: Session, found: readonly string[]): Promise<AuditFault[]> {
  const largeIn = async (commit: string | undefined): Promise<string[]> =>
    (commit ? await gitList(team.project.root, ["ls-tree", "-r", "-l", "-z", "--full-tree", commit]) : []).filter(
      (entry) => Number(/(\S+)\t/.exec(entry)?.[1]) > LARGE_FILE_BYTES,
    );
  const large = await largeIn((await base.findTip())?.commit);
  const old = large.length > 0 ? (await Promise.all(found.map(largeIn))).flat() : [];
  const entries = large.filter((entry) => !old.includes(entry));
  return entries.flatMap((entry) => {
    const [, size, path = ""] = /(\S+)\t(.*)/s.exec(entry) ?? [];
    if (GENERATED_DOCS.includes(path)) return [];
    const message = `${oneLine(path)} is ${(Number(size) / MIB).toFixed(1)} MiB, and is on ${base.name} outside Git LFS.`;
    const file = shownWord(oneLine(path));
    const fix = `git lfs track --filename -- ${file} && git add .gitattributes && git add --renormalize -- ${file} && git commit -m "Keep a large file in Git LFS" -- .gitattributes ${file}`;
    return { code: "large-file", subject: path, message, fix };
  });
}

function lostWorktrees(team: Team): AuditFault[] {
  return team.state.tasks.filter(isBeingWorked).flatMap((task) => {
    const { id, owner, worktree } = task;
    if (!worktree || isPlacedElsewhere(team, id) || existsSync(expandHome(worktree))) return [];
    const fix = `teamwork branch start --agent ${owner} --task ${id}`;
    return { code: "work-abandoned", subject: id, message: `${id} is abandoned: its worktree is gone.`, fix };
  });
}

async function linkFaults({ team, base }: Session, found: readonly string[]): Promise<AuditFault[]> {
  const { root } = team.project;
  const tip = (await currentBranch(root)) === base.name ? undefined : await base.findTip();
  const { problems } = await (tip ? checkLinksAt(root, tip.commit) : checkLinks(root));
  return (await newProblems(root, problems, found)).map(({ file, line, message }) => ({
    code: "link-broken",
    subject: `${file}:${line}`,
    message: `${oneLine(file)}:${line}: ${message}`,
    fix: 'teamwork task add technical-writer "Mend what teamwork links reports"',
  }));
}

/** The commits on the base, since the team began, that are neither a landing nor only an export. */
async function unreviewedCommits({ project, base, paths }: Team): Promise<AuditNote[]> {
  const first = firstRecord(paths.ledger);
  const commits = await commitsOf(project.root, [
    ...["--no-merges", "--min-parents=1", "--full-history", `--since=${first?.at.slice(0, 19)}Z`],
    ...[`refs/heads/${base.name}`, "--", ".", ...GENERATED_DOCS.map((path) => `:(exclude)${path}`)],
  ]);
  return commits.flatMap(({ commit, subject, cited }) => {
    const message = `${short(commit)} reached ${base.name} without review: ${oneLine(subject, 80)}`;
    return cited.length > 0 ? [] : { code: "commit-unreviewed", subject: commit, message };
  });
}

/**
 * The hand edits that the next write would reject, found without recording anything. Each is judged alone, so one
 * that needs another edit to be taken in first is a fault until `sync` has done that.
 */
async function unsyncedEditFaults(session: Session): Promise<AuditFault[]> {
  const { state, settings, team } = session;
  const faults: AuditFault[] = [];
  for (const view of viewsOf(state)) {
    const file = readRange(`${team.paths.tree}/${view.path}`, 0);
    if (!holdsEdits(file)) continue;
    const { findEdits } = await import("../../project/edits/find.ts");
    for (const { line, decide } of await findEdits(view, file, { state, settings, seq: team.head.seq })) {
      try {
        decide(session.turn(HAND));
      } catch (error) {
        if (!isRejection(error)) throw error;
        const subject = `${view.path}:${line.number}`;
        const message = `${subject} has a hand edit that will be rejected: "${oneLine(line.text, 120)}". ${error.message}`;
        faults.push({ code: "edit-rejected", subject, message, fix: "teamwork sync" });
      }
    }
  }
  return faults;
}

function exportFindings(root: string): Pick<Audit, "faults" | "notes"> {
  const { manifest, problem } = readManifest(join(root, MANIFEST));
  return {
    faults: problem ? [{ code: "manifest-unreadable", subject: MANIFEST, message: problem, fix: REEXPORT }] : [],
    notes: (manifest ? editedPages(root, manifest) : []).map(({ name }) => {
      const subject = `${DOCS_FOLDER}/${name}`;
      return { code: "export-edited", subject, message: `${subject} was changed after it was exported.` };
    }),
  };
}

async function findings(session: Session): Promise<Pick<Audit, "faults" | "notes">> {
  const { team } = session;
  const { root } = team.project;
  await team.refresh();
  const earlier = await commitsFound(session);
  const [surveyed, commits, ...found] = await Promise.all([
    survey(session, { fresh: true }),
    unreviewedCommits(team),
    unsyncedEditFaults(session),
    artifactFaults(team),
    largeFiles(session, earlier),
    linkFaults(session, earlier),
  ]);
  const turn = session.turn();
  const exported = exportFindings(root);
  const ofTeam = teamFaults(
    turn,
    surveyed.flatMap(({ turn: own, facts }) => ({ turn: own, facts: { ...facts, ledgerProblems: [] } })),
  );
  const faults = [ofTeam, lostWorktrees(team), exported.faults, ...found].flat();
  return { faults, notes: [exported.notes, unreviewedTasks(turn), commits].flat() };
}

/** Looks for faults in the ledger, the team and the base. It records nothing. */
export async function audit(session: Session): Promise<Audit> {
  const { chain, result } = await verifyBeside(session.team, () => findings(session));
  if (!chain.intact) return brokenLedger(chain.problems);
  const { faults, notes } = await result();
  const losses = chain.gaps.map((gap) => ({ code: "ledger-gap", subject: "ledger", message: oneLine(gap, 300) }));
  return { ok: faults.length === 0, faults, notes: [...losses, ...notes] };
}
