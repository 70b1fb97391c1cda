import { upstreamRef } from "../../../delivery/branches/names.ts";
import type { Session } from "../../../project/session.ts";
import { gitList } from "../../../system/git/git.ts";
import { branchTip, changeOrigin, findRevision, mergeBase } from "../../../system/git/revisions.ts";
import { findBrief } from "../../../team/briefs/lookup.ts";
import { isBeingWorked, type Submission, type Task } from "../../../team/tasks/task.ts";
import type { LiveTeam } from "../live.ts";
import { Recent } from "../recent.ts";
import { tasksOfBrief } from "./briefs.ts";

/** Which commits a diff lies between. It must show all that the work changed, and nothing that others did. */

export interface Range {
  from: string;
  to: string;
  /** Only these files of it. */
  paths?: string[];
}

/** None where this clone does not hold both. */
export async function rangeBetween(root: string, start?: string, end?: string): Promise<Range[]> {
  const [from, to] = await Promise.all([start, end].map((name) => (name ? findRevision(root, name) : undefined)));
  return from && to ? [{ from: from.commit, to: to.commit }] : [];
}

/** The landing, else what is under review, else the branch so far, measured as a self-check would. */
export async function taskRange(session: Session, task: Task, last?: Submission): Promise<Range[]> {
  const { root } = session.team.project;
  const { mergeCommit, branch, forks = [], status } = task;
  const events = session.state.past(task.id).map(({ event }) => event);
  // What a person merged may be a merge, a squash or the last of several commits.
  const isOwnSquash = mergeCommit && !events.some((event) => event.type === "task.closed" && event.byHand);
  const landed = isOwnSquash ? await rangeBetween(root, `${mergeCommit}^`, mergeCommit) : [];
  if (landed.length > 0) return landed;
  const submitted = () => rangeBetween(root, last?.from, last?.commit);
  if (status === "review" || status === "done") return submitted();
  const archived = events.findLast((event) => event.type === "branch.archived")?.commit;
  const [tip, base] = await Promise.all([
    archived && !isBeingWorked(task) ? findRevision(root, archived) : branch ? branchTip(root, branch) : undefined,
    session.on(task.base).base.findTip(),
  ]);
  return tip && base
    ? [{ from: await changeOrigin(root, base.commit, tip.commit, forks), to: tip.commit }]
    : submitted();
}

/** A brief's own branch, as its pull request has it; else its landings. */
export async function briefRanges(live: LiveTeam, number: number): Promise<Range[]> {
  const { state, team } = live.session;
  const { root } = team.project;
  findBrief(state, number);
  const branch = state.briefBranches.find(({ briefs }) => briefs.includes(number));
  const tip = branch && (await branchTip(root, branch.name))?.commit;
  const target = branch && (branch.wantsPull ? upstreamRef(team, branch.from) : `refs/heads/${branch.from}`);
  const fork = tip && target && (await mergeBase(root, tip, target));
  if (tip && fork && fork !== tip) return [{ from: fork, to: tip }];
  const landings = tasksOfBrief(live, number)
    .flatMap(({ mergeCommit }) => mergeCommit ?? [])
    .reverse();
  return joined.get(`${root} ${landings}`, () => joinLandings(root, landings));
}

const joined = new Recent<Promise<Range[]>>(8);

/**
 * Other commits may lie between a brief's landings. A file's changes are joined for as long as each starts from where
 * the last one left it, so one that someone else changed in between is shown in two parts.
 */
async function joinLandings(root: string, landings: readonly string[]): Promise<Range[]> {
  const spans: (Range & { path: string; blob: string })[] = [];
  const latest = new Map<string, (typeof spans)[number]>();
  for (const landing of landings) {
    const [range] = await rangeBetween(root, `${landing}^`, landing);
    const entries = range ? await gitList(root, ["diff-tree", "-r", "-z", "--no-renames", range.from, range.to]) : [];
    for (let at = 0; range && at < entries.length; at += 2) {
      const [[, , before, blob = ""], path = ""] = [(entries[at] ?? "").split(" "), entries[at + 1]];
      const open = latest.get(path);
      if (open && open.blob === before) Object.assign(open, { to: range.to, blob });
      else latest.set(path, spans[spans.push({ ...range, path, blob }) - 1] as (typeof spans)[number]);
    }
  }
  const ranges = new Map<string, Required<Range>>();
  for (const { from, to, path } of spans) {
    const range = ranges.get(from + to) ?? { from, to, paths: [] };
    ranges.set(from + to, range);
    range.paths.push(path);
  }
  return [...ranges.values()];
}
