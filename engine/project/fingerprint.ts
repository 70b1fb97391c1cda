import { dirname, join } from "node:path";
import { sha256 } from "../digest.ts";
import { gitList } from "../system/git/git.ts";
import { foldsCase } from "../system/git/locate.ts";
import { DOCS_FOLDER, GENERATED_DOCS } from "./paths.ts";

/** On a disk that folds case, git keeps the spelling of a folder that the project already has. */
export async function docsFolderIn(cwd: string, commit: string | undefined): Promise<string> {
  if (!commit || !foldsCase(cwd)) return DOCS_FOLDER;
  let found = ".";
  for (const name of DOCS_FOLDER.split("/")) {
    const folders = await gitList(cwd, [
      "ls-tree",
      "-d",
      "-z",
      "--name-only",
      "--full-tree",
      commit,
      "--",
      `${found}/`,
    ]);
    const usual = join(found, name);
    found = folders.find((each) => each.toLowerCase() === usual.toLowerCase()) ?? usual;
  }
  return found;
}

/** A hash of a commit's files, leaving out those that `ledger export` generates. */
export async function fingerprintOf(cwd: string, commit: string): Promise<string> {
  const docs = await docsFolderIn(cwd, commit);
  const generated = GENERATED_DOCS.map((path) => docs + path.slice(DOCS_FOLDER.length));
  const entries = await gitList(cwd, [
    "ls-tree",
    "-z",
    "--full-tree",
    commit,
    "--",
    ".",
    `${dirname(docs)}/`,
    `${docs}/`,
  ]);
  return sha256(entries.filter((entry) => !generated.includes(entry.slice(entry.indexOf("\t") + 1))).join("\0"));
}
