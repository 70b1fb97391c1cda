import { join } from "node:path";
import { requireChecksPassWith } from "../../delivery/checks/own-commit.ts";
import { MANIFEST, MANIFEST_NAME, type Manifest, readManifest } from "../../delivery/loop/audit-manifest.ts";
import { sha256 } from "../../digest.ts";
import { Failure, refusal } from "../../failure.ts";
import { docsFolderIn, fingerprintOf } from "../../project/fingerprint.ts";
import { commitOwnFiles, requireOnBase } from "../../project/own-files.ts";
import { DOCS_FOLDER } from "../../project/paths.ts";
import type { Session } from "../../project/session.ts";
import type { Team } from "../../project/team.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { readRange, readText, sizeOf } from "../../system/files/read.ts";
import { replaceFile } from "../../system/files/write.ts";
import { pathspecsIn, statusOf } from "../../system/git/changes.ts";
import { tryGit } from "../../system/git/git.ts";
import { requireMayCommitOnBase, wantsExport } from "../../team/audit/export.ts";
import { lines, short, some } from "../../text.ts";
import { archivePage, boardPage, decisionsPage, evidenceOf, isExportedPage, manifestPage } from "./documents.ts";
import { verifyBeside } from "./verify-beside.ts";

export interface Exported {
  /** Relative to the project. */
  files: string[];
  records: number;
  head: string;
  /** Where files that were in the way are kept. */
  setAside: string[];
  committed?: string[];
}

const LEDGER_NAME = "Ledger.jsonl";
const PAGES = ["Board.md", "Archive.md", "Decisions.md", "AuditManifest.md"];

/** The pages that were edited since the export. Line endings are ignored, since git may convert them. */
export function editedPages(root: string, manifest: Manifest | undefined): { name: string; text: string }[] {
  return PAGES.flatMap((name) => {
    const text = readText(join(root, DOCS_FOLDER, name));
    return text === undefined || sha256(text.replaceAll("\r\n", "\n")) === manifest?.files[name] ? [] : { name, text };
  });
}

function setAsideEdits({ project, paths }: Team): string[] {
  return editedPages(project.root, readManifest(join(project.root, MANIFEST)).manifest).map(({ name, text }) => {
    const kept = join(paths.setAside, `Docs${name.replace(".md", "")}${short(sha256(text))}.md`);
    replaceFile(kept, text, { sync: true });
    return kept;
  });
}

export function brokenChain(problems: readonly string[]): Error {
  const message = "The ledger is not intact, so nothing was exported.";
  return refusal("ledger-broken", message, "Run `teamwork ledger verify`.").with({ detail: lines(problems) });
}

type Contents = [name: string, content: string | Buffer][];

/** All that an export takes from the state, as of one head. */
async function draftOf(team: Team) {
  const tip = await team.base.findTip();
  const fingerprint = tip && (await fingerprintOf(team.project.root, tip.commit));
  const { state, head } = team;
  const pages: Contents = [
    ["Board.md", boardPage(state)],
    ["Archive.md", archivePage(state)],
    ["Decisions.md", decisionsPage(state)],
  ];
  return { head, pages, evidence: evidenceOf(state, fingerprint) };
}

/** `admit` sees the files before any is written. */
async function writeExport(
  team: Team,
  asked: boolean,
  admit?: (contents: Contents) => Promise<void>,
): Promise<Exported> {
  const { root } = team.project;
  await team.refresh();
  const { chain, result } = await verifyBeside(team, () => draftOf(team));
  if (!chain.intact) throw brokenChain(chain.problems);
  const { head, pages, evidence } = await result();
  // A ledger that was exported once is kept current, or it would fall behind its manifest and fail to verify.
  const withLedger = asked || sizeOf(join(root, DOCS_FOLDER, LEDGER_NAME)) > 0;
  const summary = {
    team: team.name,
    base: team.base.name,
    ledgerId: team.state.origin.ledgerId,
    records: head.seq,
    head: head.hash,
    gaps: chain.gaps,
    withLedger,
    ...evidence,
  };
  const contents: Contents = [...pages, ["AuditManifest.md", manifestPage(summary)]];
  if (withLedger) contents.push([LEDGER_NAME, readRange(team.paths.ledger, 0, head.size)]);
  const files = Object.fromEntries(contents.map(([name, content]) => [name, sha256(content)]));
  contents.push([MANIFEST_NAME, `${JSON.stringify({ format: 1, ...summary, files }, null, 2)}\n`]);
  requireOurs(root, contents);
  await admit?.(contents);
  const setAside = setAsideEdits(team);
  for (const [name, content] of contents)
    replaceFile(join(root, DOCS_FOLDER, name), typeof content === "string" ? content : [content]);
  return { files: contents.map(([name]) => `${DOCS_FOLDER}/${name}`), records: head.seq, head: head.hash, setAside };
}

async function requireNotIgnored(root: string, files: readonly string[]): Promise<void> {
  const { ok, stdout } = await tryGit(root, ["check-ignore", "--", ...files]);
  if (!ok) return;
  const ignored = stdout.trim().split("\n");
  const hint = `Run \`git add -f ${ignored.join(" ")}\`, then run this again.`;
  throw refusal("export-ignored", `git ignores ${some(ignored)}, so nothing was committed.`, hint);
}

/** For a supervisor at STOP. It exports only where that is wanted, and leaves the user's own edits alone. Says what came of it. */
export async function exportIfWanted(session: Session): Promise<string[]> {
  const { root } = session.team.project;
  const { manifest } = readManifest(join(root, MANIFEST));
  if (!wantsExport(session.turn(), manifest?.ledgerId)) return [];
  try {
    await requireOnBase(session.team.project, session.base.name);
    const edited = editedPages(root, manifest).map(({ name }) => `${DOCS_FOLDER}/${name}`);
    if (edited.length > 0) return [`The export in docs/Team is not committed: It would replace your ${some(edited)}.`];
    await exportTeam(session, { commit: true });
    return ["The team's records are in docs/Team, in a commit of their own."];
  } catch (error) {
    if (error instanceof Failure) return [`The export in docs/Team is not committed: ${error.message}`];
    throw error;
  }
}

/** A file of one of these names is the user's own, unless an export's manifest lists it. */
function requireOurs(root: string, contents: Contents): void {
  const { manifest, problem } = readManifest(join(root, MANIFEST));
  const isTheirs = (name: string): boolean => {
    if (name === MANIFEST_NAME) return problem !== undefined;
    const text = manifest?.files[name] ? undefined : readText(join(root, DOCS_FOLDER, name));
    return text !== undefined && !isExportedPage(text);
  };
  const theirs = contents.flatMap(([name]) => (isTheirs(name) ? `${DOCS_FOLDER}/${name}` : []));
  if (theirs.length > 0)
    throw refusal(
      "export-in-the-way",
      `The export would replace ${some(theirs)}, which the team did not write.`,
      "Move that elsewhere, then run this again.",
    );
}

/** Checking an export adds records of its own, which would otherwise always call for another. */
const NOT_NEWS = /^(run\.(recorded|reused)|check\.tried|supervisor\.(started|ended)|stop\.reported)$/;
const MOST_NOT_NEWS = 500;

/** The committed export, if it still says all that there is to say. */
async function standingExport(team: Team, withLedger: boolean): Promise<Exported | undefined> {
  const { root } = team.project;
  await team.refresh();
  const { manifest } = readManifest(join(root, MANIFEST));
  const since = team.head.seq - (manifest?.records ?? 0);
  if (!manifest || since < 0 || since > MOST_NOT_NEWS || (withLedger && !manifest.files[LEDGER_NAME])) return undefined;
  const [last, ...later] = await team.store.last(team.head, since + 1);
  if (last?.hash !== manifest.head || later.some(({ events }) => events.some(({ type }) => !NOT_NEWS.test(type))))
    return undefined;
  const [moved, dirty] = await Promise.all([
    tryGit(root, [
      "diff-tree",
      "--name-only",
      "-r",
      "--no-commit-id",
      `refs/heads/${team.base.name}`,
      "--",
      ...pathspecsIn(root, [MANIFEST]),
    ]),
    statusOf(root, ["--", ...pathspecsIn(root, [DOCS_FOLDER])]),
  ]);
  const files = [...Object.keys(manifest.files), MANIFEST_NAME].map((name) => `${DOCS_FOLDER}/${name}`);
  const isTip = moved.stdout !== "" && dirty.length === 0;
  return isTip ? { files, records: manifest.records, head: manifest.head, setAside: [], committed: [] } : undefined;
}

/** Writes the team's records to `docs/Team` in the main checkout. Refuses on a broken chain. */
export async function exportTeam(
  caller: Session,
  { commit = false, withLedger = false }: { commit?: boolean; withLedger?: boolean },
): Promise<Exported> {
  const session = caller.on(undefined);
  const { team } = session;
  session.requireActor();
  await session.settle();
  if (!commit) return writeExport(team, withLedger);
  requireMayCommitOnBase(session.turn());
  // No landing may come between the records that are exported and the commit that holds them.
  return withLock([team.paths.lock("Landing")], PATIENT_MS, async () => {
    const standing = await standingExport(team, withLedger);
    if (standing) return standing;
    const folder = await docsFolderIn(team.project.root, (await team.base.findTip())?.commit);
    const exported = await writeExport(team, withLedger, (contents) =>
      requireChecksPassWith(
        session,
        contents.map(([name, to]) => ({ path: `${folder}/${name}`, to })),
      ),
    );
    await requireNotIgnored(team.project.root, exported.files);
    const change = { type: "docs", summary: "export the team's records" };
    return {
      ...exported,
      committed: await commitOwnFiles(team.project, team.settings, change, { only: exported.files }),
    };
  });
}
