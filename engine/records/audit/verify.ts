import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { checkpointOf, MANIFEST, MANIFEST_NAME, readManifest } from "../../delivery/loop/audit-manifest.ts";
import { verifyLedger } from "../../delivery/loop/integrity.ts";
import { cannotAnswer } from "../../failure.ts";
import type { Batch } from "../../ledger/chain.ts";
import { decodeRecord, EMPTY, NEWLINE } from "../../ledger/record.ts";
import { type Verification, verifyChain } from "../../ledger/verify.ts";
import { folderOf } from "../../project/choose-team.ts";
import type { Caller } from "../../project/session.ts";
import { readRange } from "../../system/files/read.ts";
import { pathspecsIn } from "../../system/git/changes.ts";
import { git, gitList } from "../../system/git/git.ts";
import { isInside, locateProject, type Project, realFolder } from "../../system/git/locate.ts";
import { landingsOn } from "../../system/git/revisions.ts";
import { type Cited, citationsIn } from "../../system/git/trailers.ts";
import { count, some } from "../../text.ts";

export interface ExportCheck extends Verification {
  /** What the check could not cover. */
  notes: string[];
  hint?: string;
}

export const REEXPORT = `rm ${MANIFEST} && teamwork ledger export`;

/** Verifies the team's own ledger. A manifest that cannot be read also fails the check. */
export async function verifyWithManifest(place: { project: Project; name: string }): Promise<ExportCheck> {
  const { manifest, problem } = readManifest(join(place.project.root, MANIFEST));
  const chain = await verifyLedger(place);
  const problems = [...chain.problems, ...(problem ? [problem] : [])];
  const foreign = manifest && chain.ledgerId !== undefined && manifest.ledgerId !== chain.ledgerId;
  const notes = foreign ? [`${MANIFEST} is of another ledger, so it was not checked.`] : [];
  if (problems.length === 0) return { ...chain, notes };
  const hints = [
    !chain.intact && "Run `teamwork ledger restore`; it keeps whatever it replaces.",
    problems.every((each) => each.startsWith(MANIFEST_NAME)) &&
      `If it is the manifest that was changed, run \`${REEXPORT}\`.`,
  ];
  return { ...chain, intact: false, problems, notes, hint: hints.filter(Boolean).join(" ") };
}

const RETURN = 0x0d;

/** Git may have given the lines CRLF endings at checkout. Inside a record, a carriage return is always escaped. */
function* exportedChain(bytes: Buffer, landed: Map<string, string>): Generator<Batch> {
  const briefs = new Map<string, number | undefined>();
  let head = EMPTY;
  while (head.size < bytes.length) {
    const found = bytes.indexOf(NEWLINE, head.size);
    const end = found < 0 ? bytes.length : found;
    const record = decodeRecord(bytes.subarray(head.size, bytes[end - 1] === RETURN ? end - 1 : end), head);
    for (const event of record.events) {
      if (event.type === "task.closed" && event.mergeCommit && !event.base && !event.byHand) {
        landed.set(event.task, event.approval?.hash ?? "");
        briefs.set(event.task, event.brief);
      }
      if (event.type === "base.changed") landed.clear();
      if (event.type === "brief.closed")
        for (const [task, brief] of briefs) if (brief === event.brief) landed.delete(task);
      if (event.type === "landing.waived") landed.delete(event.task);
    }
    head = { seq: record.seq, hash: record.hash, size: end + 1 };
    yield { records: [record], head };
  }
}

interface Commit {
  commit: string;
  subject: string;
  cited: Cited[];
}

/** The commits that these arguments to `git log` select, the latest first. */
export async function commitsOf(cwd: string, selection: readonly string[]): Promise<Commit[]> {
  const args = ["log", "-z", "--no-show-signature", "--format=%H %B", "--ignore-missing", ...selection];
  return (await gitList(cwd, args)).map((entry) => {
    const commit = entry.slice(0, entry.indexOf(" "));
    const [subject = ""] = entry.slice(commit.length + 1).split("\n", 1);
    return { commit, subject, cited: citationsIn(commit, entry) };
  });
}

/** The landings made before this file was committed. The export must cover them, whatever its manifest says. */
async function landingsBefore(checkout: string, path: string): Promise<Set<string>> {
  if (!isInside(checkout, path)) return new Set();
  const only = ["--", ...pathspecsIn(checkout, [path])];
  if ((await git(checkout, ["status", "--porcelain", ...only])) !== "") return new Set();
  const [last] = await commitsOf(checkout, ["-1", "HEAD", ...only]);
  return new Set((last ? await landingsOn(checkout, last) : []).map(({ hash }) => hash));
}

/** An exported ledger against its manifest and the history of the checkout, with no team needed. */
export async function verifyExported(file: string, caller: Caller): Promise<ExportCheck> {
  const typed = resolve(caller.cwd, file);
  if (!existsSync(typed))
    throw cannotAnswer("unreadable-file", `There is no file ${typed}.`, "Run `teamwork ledger export --with-ledger`.");
  const path = realFolder(typed);
  const project = locateProject(folderOf(caller)) ?? locateProject(dirname(path));
  const { checkout = "" } = project ?? {};
  const beside = join(dirname(path), MANIFEST_NAME);
  const { manifest, problem } = readManifest(existsSync(beside) || !project ? beside : join(checkout, MANIFEST));
  const [all, before] = project
    ? await Promise.all([landingsOn(checkout, { commit: "HEAD" }), landingsBefore(checkout, path)])
    : [[], new Set()];
  const isLater = ({ ledgerId, seq, hash }: Cited): boolean =>
    ledgerId === manifest?.ledgerId && seq > manifest.records && !before.has(hash);

  const landed = new Map<string, string>();
  const covered = all.filter((each) => !isLater(each));
  const batches = exportedChain(readRange(path, 0), landed);
  const chain = await verifyChain(batches, covered, manifest && checkpointOf(manifest));
  const hashes = new Set(all.map(({ hash }) => hash));
  const absent = project ? [...landed].flatMap(([task, hash]) => (hashes.has(hash) ? [] : task)) : [];
  const later = all.length - covered.length;
  const foreign = covered.length - chain.trailers;
  const problems = [
    ...chain.problems,
    problem,
    manifest && chain.ledgerId && manifest.ledgerId !== chain.ledgerId && `${MANIFEST_NAME} names another ledger.`,
    absent.length > 0 && `The ledger says that ${some(absent)} landed, but no commit here cites that approval.`,
  ].filter((each) => typeof each === "string");
  const notes = [
    !project && "This is not a git repository, so no commit trailer was checked.",
    later > 0 && `Not covered: ${count(later, "landing")} made after this export.`,
    foreign > 0 && `Not covered: ${count(foreign, "landing")} of another ledger.`,
  ].filter((each) => typeof each === "string");
  const intact = problems.length === 0;
  const hint = "Check in a full clone that is on the base branch. If it still fails, ask the team for a new export.";
  return { ...chain, intact, problems, notes, hint: intact ? undefined : hint };
}
