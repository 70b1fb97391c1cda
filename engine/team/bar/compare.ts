import { sha256 } from "../../digest.ts";
import { count } from "../../text.ts";
import { type CheckRun, hasPassed, outcomeOf } from "../checks/run.ts";
import { isRunnerSettings, isTestCase, isTestFile, mayDisarm, onlyExtends } from "./files.ts";
import { barPartsOf, hasBarPart, isPackageJson } from "./parts.ts";
import { namesFile, type Reach } from "./reach.ts";
import type { BarChange, BarComparison, Lowering } from "./state.ts";

/** How a file is the bar, if all of it is. */
export function wholeBarOf(path: string, reach: Reach): BarChange["what"] | undefined {
  if (isRunnerSettings(path)) return "settings";
  if (reach.files.has(path) && !isTestCase(path)) return "script";
  return isTestFile(path) || reach.files.has(path) || reach.fixtures?.has(path) ? "test" : undefined;
}

/** What a change to one file does to the bar. A text is missing where the file is. New tests are no change. */
export function barChangeOf(
  path: string,
  [before, after]: readonly (string | undefined)[],
  reach: Reach,
): BarChange | undefined {
  const whole = before === undefined && mayDisarm(path, after ?? "") ? "settings" : wholeBarOf(path, reach);
  const partsOf = (text: string | undefined): Map<string, string> =>
    whole ? new Map(text === undefined ? [] : [["", text]]) : barPartsOf(path, text, reach.scripts);
  if (!whole && (!hasBarPart(path) || (isPackageJson(path) && before === undefined))) return undefined;
  const [old, now] = [partsOf(before), partsOf(after)];
  const isNewScript = (name: string): boolean => !old.has(name) && /^scripts\.(?!pre|post)/.test(name);
  const names = [...new Set([...old.keys(), ...now.keys()])].filter(
    (name) => old.get(name) !== now.get(name) && !isNewScript(name),
  );
  const scripts = names.flatMap((name) => /^scripts\.(.*)/s.exec(name)?.[1] ?? []);
  const what = whole ?? (scripts.length > 0 ? "script" : path.endsWith(".rs") ? "test" : "settings");
  const isAdded = names.every((name) => !old.has(name));
  if (names.length === 0 || (isAdded && what !== "settings" && scripts.length === 0)) return undefined;
  const hasGrown = (name: string): boolean =>
    now.has(name) && (what === "script" ? onlyExtends : keepsLines)(old.get(name) ?? "", now.get(name) ?? "");
  const how = isAdded ? "added" : now.size === 0 ? "deleted" : names.every(hasGrown) ? "extended" : "changed";
  return { path, what, how, blob: sha256(JSON.stringify([...now])), ...(scripts.length > 0 && { scripts }) };
}

function keepsLines(before: string, after: string): boolean {
  const old = before.trimEnd().split(/\r?\n/);
  return after.split(/\r?\n/).reduce((kept, line) => kept + Number(line === old[kept]), 0) >= old.length;
}

/** The changes to what a check itself names or runs. */
function changesNamedBy(reach: Reach, changes: readonly BarChange[]): BarChange[] {
  return changes.filter(({ path, scripts }) =>
    scripts ? scripts.some((name) => reach.scripts.has(name)) : reach.files.has(path) || namesFile(reach, path),
  );
}

/** The changes that a check's result may depend on. `paths` are all of the task's files. */
export function changesBehind(reach: Reach, changes: readonly BarChange[], paths: readonly string[]): BarChange[] {
  const named = changesNamedBy(reach, changes);
  if (!reach.runsTests && reach.files.size === 0) return named;
  const picksCases = paths.some((path) => isTestCase(path) && namesFile(reach, path));
  return changes.filter((each) => named.includes(each) || !(each.scripts || (picksCases && isTestCase(each.path))));
}

/** A gate may read any test or setting, by a way that its text does not show. */
export function changesUnderGate(reach: Reach, changes: readonly BarChange[]): BarChange[] {
  const named = changesNamedBy(reach, changes);
  return changes.filter((change) => change.what !== "script" || named.includes(change));
}

/** One check, run three ways. */
export interface Trial {
  check: string;
  reach: Reach;
  /** Only the CEO may accept that it asks less. */
  isCeos?: boolean;
  /** The changes that may bear on it. */
  changes: BarChange[];
  /** For a gate: on the commit that the task began from. */
  base?: CheckRun;
  /** The task's code under the bar of that commit, and under its own. */
  old?: CheckRun;
  now: CheckRun;
}

function whyLower({ check, reach, changes, base, old, now }: Trial): string | undefined {
  const named = changesNamedBy(reach, changes);
  const rewritten = named.filter(({ how }) => how === "changed" || how === "deleted");
  if (!hasPassed(now)) {
    const asksLess = rewritten.length > 0 || (old?.tests?.failed ?? 0) > (now.tests?.failed ?? Infinity);
    return asksLess ? "it does not pass yet, and what it asks for was changed" : undefined;
  }
  if (old && !hasPassed(old) && old.tests?.ran !== 0) {
    // Without this much, the old bar may have failed only for want of a file that the task brings.
    const isReal = check.startsWith("gate ")
      ? changes.some(({ how }) => how !== "added") || (base !== undefined && hasPassed(base))
      : named.length > 0;
    if (isReal || old.tests?.failed) return `the base's version ${outcomeOf(old)} on the new code`;
  }
  const before = Math.max(base?.tests?.ran ?? 0, old?.tests?.ran ?? 0);
  const after = Math.min(now.tests?.ran ?? 0, (base?.tests && old?.tests?.ran) || Infinity);
  if (after < before) return `it ran ${count(before, "test")}, and now ${now.tests ? `runs ${after}` : "counts none"}`;
  // With no test changed, the one that is skipped is new, since the old ones all ran.
  if (changes.length > 0 && old?.tests && now.tests && now.tests.skipped > old.tests.skipped)
    return `it skipped ${count(old.tests.skipped, "test")}, and now skips ${now.tests.skipped}`;
  if (now.tests) return undefined;
  const runsOwnTests = reach.runsTests || reach.files.size > 0;
  const unmeasured =
    rewritten.find(({ what }) => what === "script") ?? (runsOwnTests && changes.find(({ how }) => how === "deleted"));
  return unmeasured
    ? `${unmeasured.path} was ${unmeasured.how}, and no count of tests shows that it asks as much`
    : undefined;
}

/** Says which checks ask less than they did, and who must accept each change. `tree` is the task's. */
export function compareBar(changes: readonly BarChange[], trials: readonly Trial[], tree: string): BarComparison {
  const lowerings: Lowering[] = [];
  const needs = new Map<BarChange, BarChange["needs"]>(changes.map((change) => [change, undefined]));
  const fewer: BarChange = { path: "tests", what: "test", how: "fewer", blob: tree };
  for (const trial of trials) {
    const why = whyLower(trial);
    if (why === undefined) continue;
    lowerings.push({ check: trial.check, why, run: trial.old?.run });
    for (const change of trial.changes.length > 0 ? trial.changes : [fewer])
      needs.set(change, trial.isCeos ? "ceo" : (needs.get(change) ?? "reviewer"));
  }
  return { changes: [...needs].map(([change, who]) => ({ ...change, needs: who })), lowerings };
}
