import { execFile } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { readCache, realPath } from "../../system/files/read.ts";
import { replaceFile } from "../../system/files/write.ts";
import type { Preparation } from "../../team/gates/installed.ts";
import { stampOf } from "../checks/installed.ts";
import { relocate, surveyInstall } from "./relocate.ts";
import { discard, moved, newPlace, onShelf, type Shelf, withDraft } from "./shelf.ts";

/** One install is kept as the set-up left it, and each task gets a copy. They share no file, so an edit stays in one. */
export interface KeptInstall {
  folder: string;
  /** What it was installed for, and by what. */
  terms: string;
  /** Absent where no copy would do, so that nobody tries again or waits for one. */
  contents?: Contents;
}

interface Contents {
  paths: string[];
  preparation: Preparation;
  /** The checkout that it was installed in, and the files that say so. */
  from: string;
  naming: string[];
  files: number;
  digest: string;
}

const NOTE = "Install.json";
const filesIn = (folder: string): string => join(folder, "Files");
const bare = (path: string): string => path.replace(/\/$/, "");

/** Several times as fast as Node's own, and it clones where the disk can. */
async function copy(from: string, to: string): Promise<void> {
  mkdirSync(dirname(to), { recursive: true });
  await promisify(execFile)("cp", ["-a", from, to]);
}

/** A copy only saves time, so a full disk or a file that cannot be read means doing without. */
function unlessItFails<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error) => (error instanceof Error && "code" in error ? undefined : Promise.reject(error)));
}

export function keptInstall(shelf: Shelf): KeptInstall | undefined {
  return onShelf(shelf, "Install").flatMap((folder) => readCache<KeptInstall>(join(folder, NOTE)) ?? [])[0];
}

export function copiesOf(shelf: Shelf, { folder }: KeptInstall): string[] {
  return onShelf(shelf, "Copy").filter((each) => readCache<KeptInstall>(join(each, NOTE))?.folder === folder);
}

export function forgetInstall(shelf: Shelf): void {
  for (const path of [...onShelf(shelf, "Install"), ...onShelf(shelf, "Copy")]) discard(shelf, path);
}

type Part = Pick<Contents, "paths" | "preparation">;

async function copyOut(checkout: string, part: Part, to: string): Promise<Contents | undefined> {
  const copying = async (): Promise<true> => {
    for (const path of part.paths.map(bare)) await copy(join(checkout, path), join(to, path));
    return true;
  };
  const [isCopied, survey] = await Promise.all([
    unlessItFails(copying()),
    unlessItFails(surveyInstall(checkout, part.paths)),
  ]);
  if (!isCopied || !survey?.isMovable) return undefined;
  return {
    ...part,
    from: checkout,
    naming: survey.naming,
    files: survey.files,
    digest: stampOf(to, part.paths).digest,
  };
}

/** Keeps this part of a checkout in place of the install before. Without a part, it keeps only that there is none. */
export async function keepInstall(shelf: Shelf, terms: string, checkout: string, part?: Part): Promise<void> {
  forgetInstall(shelf);
  const keeping = withDraft(shelf, async (draft) => {
    const contents = part && (await copyOut(checkout, part, filesIn(draft)));
    if (!contents) discard(shelf, filesIn(draft));
    const kept: KeptInstall = { folder: newPlace(shelf, "Install"), terms, contents };
    replaceFile(join(draft, NOTE), JSON.stringify(kept));
    renameSync(draft, kept.folder);
  });
  await unlessItFails(keeping);
}

export async function makeCopy(shelf: Shelf, { folder }: KeptInstall): Promise<void> {
  await withDraft(shelf, async (draft) => {
    await copy(folder, draft);
    // One that was discarded meanwhile may have been copied in part.
    if (existsSync(folder)) renameSync(draft, newPlace(shelf, "Copy"));
  });
}

/** The checkout's own files may stand where the packages would go, or lead elsewhere. */
function hasRoom(checkout: string, path: string): boolean {
  const target = join(checkout, bare(path));
  const parent = dirname(target);
  return existsSync(parent) && realPath(parent) === parent && !lstatSync(target, { throwIfNoEntry: false });
}

/** Gives the checkout a copy, one that was made ahead if there is any. Says whether it did. */
export async function takeInstall(shelf: Shelf, kept: KeptInstall, checkout: string): Promise<boolean> {
  const { contents } = kept;
  if (!contents?.paths.every((path) => hasRoom(checkout, path))) return false;
  const taking = withDraft(shelf, async (draft) => {
    if (!copiesOf(shelf, kept).some((ready) => moved(ready, draft))) await copy(kept.folder, draft);
    if (stampOf(filesIn(draft), contents.paths).digest !== contents.digest) {
      forgetInstall(shelf);
      return false;
    }
    relocate(filesIn(draft), contents.naming, contents.from, checkout);
    for (const path of contents.paths.map(bare)) renameSync(join(filesIn(draft), path), join(checkout, path));
    return true;
  });
  return (await unlessItFails(taking)) ?? false;
}
