import { basename } from "node:path";
import type { Session } from "../../project/session.ts";
import { tryGit } from "../../system/git/git.ts";
import { findRevision, type Revision } from "../../system/git/revisions.ts";
import { type EntryChange, entriesChanged, filesOf } from "../../system/git/trees.ts";
import {
  barChangeOf,
  changesBehind,
  changesUnderGate,
  compareBar,
  type Trial,
  wholeBarOf,
} from "../../team/bar/compare.ts";
import { isTestFile, mayBeFixture, mayDisarm } from "../../team/bar/files.ts";
import { hasBarPart } from "../../team/bar/parts.ts";
import { mergeReaches, type Reach, reachOf } from "../../team/bar/reach.ts";
import type { BarComparison } from "../../team/bar/state.ts";
import { finishedBrief } from "../../team/briefs/earlier.ts";
import { quickBriefOf } from "../../team/briefs/quick.ts";
import type { Check, CheckRun } from "../../team/checks/run.ts";
import { checksOf } from "../../team/criteria/rules.ts";
import type { Assignment, Task } from "../../team/tasks/task.ts";
import { runGates } from "../checks/gates.ts";
import { runOnce } from "../checks/run-once.ts";
import { checksOfBase } from "../loop/facts.ts";
import { bothTexts, swapBar } from "./swap.ts";

/** A check by its name, with the run that it has had on the task's own tree if it is a gate. */
type Named = Check & Pick<Trial, "check" | "isCeos"> & { now?: CheckRun };

async function checksToCompare(
  session: Session,
  task: Task & Assignment,
  gateRuns: readonly CheckRun[],
): Promise<Named[]> {
  const { state } = session;
  const { criteria, tests } = await checksOfBase(session);
  const gates = state.gates.list.flatMap(({ name, command }) => {
    const now = gateRuns.find(({ gate }) => gate === name);
    return now ? { check: `gate ${name}`, command, now } : [];
  });
  return [
    ...gates,
    ...criteria.flatMap((criterion) => {
      // A quick brief has no CEO, and its reviewer has the user's own words to judge by.
      const isCeos = !(quickBriefOf(state, task) && finishedBrief(state, criterion.brief));
      return checksOf(criterion).map((each) => ({ ...each, check: criterion.id, isCeos }));
    }),
    ...tests.map(({ id, command, script }) => ({ check: id, command, script })),
    ...(task.verify ? [{ check: "verify", command: task.verify }] : []),
  ];
}

/** Each check's result on a revision, by its command. The gates go first, since they follow each other. */
async function runEach(session: Session, revision: Revision, checks: readonly Named[], task: string, since: number) {
  const gates = checks.some(({ now }) => now) ? await runGates(session, revision, { purpose: "bar", task, since }) : [];
  const runs = new Map<string, CheckRun>();
  for (const { command, script, now } of checks) {
    const known = runs.get(command) ?? gates.find((run) => run.purpose === "setup" || (now && run.gate === now.gate));
    runs.set(
      command,
      known ?? (await runOnce(session, revision, { purpose: "bar", task, command, script }, { since })),
    );
  }
  return runs;
}

const MOST_FIXTURES = 50;

/** The changed files that, before the task, were named by a test and by no other code. */
async function fixturesAmong(root: string, from: Revision, entries: readonly EntryChange[]): Promise<Set<string>> {
  const fixtures = new Set<string>();
  for (const { path } of entries
    .filter((each) => each.before && mayBeFixture(each.path) && !isTestFile(each.path))
    .slice(0, MOST_FIXTURES)) {
    const { stdout } = await tryGit(root, ["grep", "-lzIF", "-e", basename(path), from.tree, "--", ":(exclude)*.md"]);
    const naming = stdout.split("\0").flatMap((each) => each.slice(from.tree.length + 1) || []);
    if (naming.length > 0 && naming.every(isTestFile)) fixtures.add(path);
  }
  return fixtures;
}

/** Finds what a task does to the bar, and runs the base's version of it on the task's code. `gateRuns` have passed there. */
export async function measureBar(
  session: Session,
  task: Task & Assignment,
  work: { from: string; revision: Revision },
  gateRuns: readonly CheckRun[],
): Promise<BarComparison> {
  const { root } = session.team.project;
  const { revision } = work;
  const from = (await findRevision(root, work.from)) ?? revision;
  const [entries, ...trees] = await Promise.all([
    entriesChanged(root, from.tree, revision.tree),
    filesOf(root, from.tree),
    filesOf(root, revision.tree),
  ]);
  const since = session.team.head.seq;
  const checks: (Named & { reach: Reach })[] = [];
  for (const check of await checksToCompare(session, task, gateRuns)) {
    const { command, now } = check;
    const reach =
      checks.find((each) => each.command === command && !each.now === !now)?.reach ??
      mergeReaches(await Promise.all(trees.map((tree) => reachOf(command, tree, now !== undefined))));
    checks.push({ ...check, reach });
  }
  const reach = {
    ...mergeReaches(checks.map((check) => check.reach)),
    fixtures: await fixturesAmong(root, from, entries),
  };
  const candidates = entries.filter(({ path, before }) => {
    const whole = wholeBarOf(path, reach);
    return before ? whole || hasBarPart(path) : whole !== undefined || mayDisarm(path, "");
  });
  const textsIn = await bothTexts(root, candidates);
  const changes = candidates.flatMap((entry) => barChangeOf(entry.path, textsIn(entry), reach) ?? []);

  const bearing = checks
    .map((check) => ({
      ...check,
      changes: check.now ? changesUnderGate(check.reach, changes) : changesBehind(check.reach, changes, trees[1].paths),
    }))
    .filter((check) => check.now || check.changes.length > 0);
  const gates = bearing.flatMap(({ now, command }) => (now ? [[command, now] as const] : []));
  const others = bearing.filter(({ command }) => !gates.some(([own]) => own === command));
  const hasTests = bearing.some(
    (check) => check.now && (check.now.tests || check.reach.runsTests || check.changes.length > 0),
  );
  const base = hasTests ? await runGates(session, from, {}) : [];
  // A new test could make up the count for an old one that the code now has skipped.
  const skipsMore = gateRuns.some(
    ({ gate, tests }) =>
      (tests?.skipped ?? 0) > (base.find((run) => gate && run.gate === gate)?.tests?.skipped ?? Infinity),
  );
  const isMeasured = skipsMore || bearing.some((check) => check.changes.length > 0);
  const oldBar =
    isMeasured &&
    (await swapBar(root, { code: revision, bar: from }, reach, ({ path, after }) => {
      if (after) return undefined;
      if (changes.some((change) => change.path === path && change.what === "settings")) return "take";
      // A new file that a check calls by name stays, since no version of that check can do without it.
      return reach.words.has(path) || reach.files.has(path) ? "leave" : undefined;
    }));
  const old = oldBar ? await runEach(session, oldBar, bearing, task.id, since) : undefined;
  const now = new Map([...(await runEach(session, revision, others, task.id, since)), ...gates]);
  const trials = bearing.flatMap(({ command, ...check }): Trial[] => {
    const own = now.get(command);
    const gate = gates.find(([each]) => each === command)?.[1].gate;
    return own
      ? [{ ...check, now: own, old: old?.get(command), base: gate ? base.find((run) => run.gate === gate) : undefined }]
      : [];
  });
  return compareBar(changes, trials, revision.tree);
}
