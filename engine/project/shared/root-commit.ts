import { tryGit } from "../../system/git/git.ts";
import type { Project } from "../../system/git/locate.ts";

/** Tells one project from another among the teams in a database. It is empty where the base has no commit. */
export async function rootCommitOf({ root }: Project, base: string): Promise<string> {
  const { stdout } = await tryGit(root, ["rev-list", "--first-parent", "--max-parents=0", `refs/heads/${base}`, "--"]);
  return stdout.trim();
}
