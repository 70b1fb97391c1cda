import { sha256 } from "../digest.ts";
import { gitList } from "../system/git/git.ts";
import { DOCS_FOLDER, GENERATED_DOCS } from "./paths.ts";

/** A hash of a commit's files, leaving out those that `ledger export` generates. */
export async function fingerprintOf(cwd: string, commit: string): Promise<string> {
  const entries = await gitList(cwd, ["ls-tree", "-z", "--full-tree", commit, "--", ".", "docs/", `${DOCS_FOLDER}/`]);
  return sha256(entries.filter((entry) => !GENERATED_DOCS.includes(entry.slice(entry.indexOf("\t") + 1))).join("\0"));
}
