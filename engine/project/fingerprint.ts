import { dirname } from "node:path";
import { sha256 } from "../digest.ts";
import { gitList } from "../system/git/git.ts";
import { foldsCase } from "../system/git/locate.ts";
import { DOCS_FOLDER, GENERATED_DOCS } from "./paths.ts";

/** A hash of a commit's files, leaving out those that `ledger export` generates. */
export async function fingerprintOf(cwd: string, commit: string): Promise<string> {
  const fold = foldsCase(cwd) ? (path: string): string => path.toLowerCase() : String;
  const pathOf = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);
  const isAmong = (paths: readonly string[], entry: string): boolean => paths.map(fold).includes(fold(pathOf(entry)));
  const usual = [dirname(DOCS_FOLDER), DOCS_FOLDER];
  // On a disk that folds case the project may spell those folders otherwise, and each is then opened as it shows.
  for (let opened = usual; ; ) {
    const folders = opened.map((folder) => `${folder}/`);
    const entries = await gitList(cwd, ["ls-tree", "-z", "--full-tree", commit, "--", ".", ...folders]);
    const closed = entries.filter((entry) => entry.startsWith("040000") && isAmong(usual, entry)).map(pathOf);
    if (closed.every((folder) => opened.includes(folder)))
      return sha256(entries.filter((entry) => !isAmong(GENERATED_DOCS, entry)).join("\0"));
    opened = [...opened, ...closed];
  }
}
