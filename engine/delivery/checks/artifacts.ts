import { createHash } from "node:crypto";
import { constants, copyFileSync, createReadStream, existsSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, extname, join, relative, resolve } from "node:path";
import { cannotAnswer, refusal } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import { fileFromBox } from "../../project/given-files.ts";
import { agentFolder } from "../../project/paths.ts";
import type { Session } from "../../project/session.ts";
import type { Team } from "../../project/team.ts";
import { readInside, requireInside } from "../../system/files/inside.ts";
import { inFolderOf, removeFile, temporaryName } from "../../system/files/write.ts";
import { isInside } from "../../system/git/locate.ts";
import type { Artifact } from "../../team/checks/run.ts";
import { Subject } from "../../team/subjects.ts";
import { pascalCase } from "../../text.ts";

export async function fileDigest(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

/** Where an artifact is, and how to copy it. A relative path is looked for in the checkout first, then from the caller's folder. */
function findArtifact(
  { caller }: Session,
  checkout: string,
  name: string,
): { source: string; size: number; copy(to: string): void } | undefined {
  const places = [checkout, caller.cwd].map((folder) => resolve(folder, name));
  if (caller.box) {
    const made = readInside(checkout, places[0] ?? "", LIMITS.file.most + 1);
    const bytes = made ?? fileFromBox(caller, name);
    return bytes && { source: places[made ? 0 : 1] ?? "", size: bytes.length, copy: (to) => writeFileSync(to, bytes) };
  }
  const source = places.find((path) => existsSync(path));
  const stat = source === undefined ? undefined : statSync(source);
  return source && stat?.isFile() ? { source, size: stat.size, copy: (to) => copyFileSync(source, to) } : undefined;
}

function copyKept(from: string, to: string, keptAt: string): void {
  const draft = temporaryName(join(to, keptAt));
  inFolderOf(draft, () => copyFileSync(join(from, keptAt), draft, constants.COPYFILE_FICLONE));
  renameSync(draft, join(to, keptAt));
}

/** Brings back the artifacts that went with the team tree, as in `git clean -fdx`, and makes any second copy that is missing. */
export function restoreArtifacts({ paths, state }: Team): void {
  const cited = state.past(Subject.artifacts).flatMap(({ event }) => ("artifacts" in event && event.artifacts) || []);
  for (const { keptAt } of cited) restoreArtifact(paths, keptAt);
}

function restoreArtifact({ tree, kept }: Team["paths"], keptAt: string): void {
  const [from, to] = existsSync(join(tree, keptAt)) ? [tree, kept] : [kept, tree];
  if (existsSync(join(from, keptAt)) && !existsSync(join(to, keptAt))) copyKept(from, to, keptAt);
}

/** Hashes each file and keeps two copies: in the team tree, and in git's own folder. */
export async function keepArtifacts(session: Session, checkout: string, typed: readonly string[]): Promise<Artifact[]> {
  const artifacts: Artifact[] = [];
  for (const name of typed) {
    const found = findArtifact(session, checkout, name);
    if (!found) {
      throw cannotAnswer(
        "no-artifact",
        `The artifact ${name} is not a file.`,
        "Give the path of one file; archive a folder first.",
      );
    }
    const { source, size, copy } = found;
    if (size > LIMITS.file.most)
      throw cannotAnswer("limit-input-file", `${name} is ${LIMITS.file.over}.`, "Attach a smaller file.");
    // The copy is what gets hashed, so the two agree even if the source is still being written.
    const folder = `${agentFolder(session.by)}/Artifacts`;
    const draft = temporaryName(join(session.team.paths.tree, folder, "Incoming"));
    inFolderOf(draft, () => copy(draft));
    const sha256 = await fileDigest(draft);
    const stem = pascalCase(basename(source, extname(source))).slice(0, 60) || "Artifact";
    const keptAt = `${folder}/${stem}${sha256.slice(0, 12)}${extname(source)}`;
    renameSync(draft, join(session.team.paths.tree, keptAt));
    copyKept(session.team.paths.tree, session.team.paths.kept, keptAt);
    const within = [checkout, session.team.project.root].find((root) => isInside(root, source));
    artifacts.push({ path: within ? relative(within, source) : basename(source), sha256, bytes: size, keptAt });
  }
  if (session.team.isShared()) {
    const kept = artifacts.map(({ keptAt }) => keptAt);
    await (await import("../../project/shared/files.ts")).sendFiles(session.team, kept);
  }
  return artifacts;
}

export async function isArtifactIntact(team: Team, { keptAt, sha256 }: Artifact): Promise<boolean> {
  const kept = join(team.paths.tree, keptAt);
  restoreArtifact(team.paths, keptAt);
  if (team.isShared()) await (await import("../../project/shared/files.ts")).fetchFiles(team, [keptAt]);
  return existsSync(kept) && (await fileDigest(kept)) === sha256;
}

/** Puts the kept copies where their author had them, so that a reviewer's command sees what was submitted. */
export async function placeArtifacts(team: Team, checkout: string, artifacts: readonly Artifact[]): Promise<void> {
  for (const artifact of artifacts) {
    if (!(await isArtifactIntact(team, artifact))) {
      throw refusal(
        "artifact-changed",
        `The kept copy of ${artifact.path} is changed or gone.`,
        "Fail the review, so that it is submitted again.",
      );
    }
    const target = join(checkout, artifact.path);
    requireInside(checkout, target);
    // The name may be one of Worktree.Symlinks, and a copy onto that would overwrite the user's file.
    removeFile(target);
    inFolderOf(target, () => copyFileSync(join(team.paths.tree, artifact.keptAt), target));
  }
}
