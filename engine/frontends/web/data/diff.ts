import { changesBetween } from "../../../system/git/changes.ts";
import { git } from "../../../system/git/git.ts";
import { branchTip, findRevision } from "../../../system/git/revisions.ts";
import { maskText } from "../../../system/secrets/mask.ts";
import { findTask } from "../../../team/tasks/lookup.ts";
import { printable } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import type { Query } from "./paging.ts";

const MOST_FILES = 200;
const MOST_LINES = 2000;
const MOST_LINE_CHARS = 1000;

/** The landing, else the submission, else the branch so far. None where this clone does not hold the commits. */
async function rangeOf({ session: { state, team } }: LiveTeam, id: string) {
  const { mergeCommit, submission, branch, forks } = findTask(state, id);
  const { root } = team.project;
  const start = mergeCommit ? `${mergeCommit}^` : (submission?.from ?? forks?.at(-1));
  const end = mergeCommit ?? submission?.commit;
  const [from, to] = await Promise.all([
    start && findRevision(root, start),
    end ? findRevision(root, end) : branch && branchTip(root, branch),
  ]);
  return from && to ? { root, from: from.commit, to: to.commit } : undefined;
}

export async function diff(live: LiveTeam, { id = "" }: Query) {
  const range = await rangeOf(live, id);
  const changes = range ? await changesBetween(range.root, range.from, range.to) : [];
  return { commit: range?.to, files: changes.slice(0, MOST_FILES), total: changes.length };
}

/** One file's hunks. Git takes a file of over 1 MiB for binary, which bounds what is read. */
export async function patch(live: LiveTeam, { id = "", path = "" }: Query) {
  const range = await rangeOf(live, id);
  if (!range || path === "") return { lines: [], more: 0 };
  const options = ["-c", "core.bigFileThreshold=1m", "--literal-pathspecs"];
  const text = await git(range.root, [...options, "diff-tree", "-p", "--no-renames", range.from, range.to, "--", path]);
  const hunks = text.indexOf("\n@@");
  // Masked before it is cut: half of a secret would not be recognised.
  const lines = hunks < 0 ? [] : (await maskText(printable(text.slice(hunks + 1)))).split("\n");
  return {
    lines: lines
      .slice(0, MOST_LINES)
      .map((line) => (line.length > MOST_LINE_CHARS ? `${line.slice(0, MOST_LINE_CHARS)}…` : line)),
    more: Math.max(0, lines.length - MOST_LINES),
  };
}
