import { gitList } from "../../system/git/git.ts";
import { type Cited, citationsIn } from "../../system/git/trailers.ts";

export interface Commit {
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
