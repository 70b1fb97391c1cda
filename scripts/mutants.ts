import { execFile, execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** Checks the checks: takes out one safeguard at a time, in a copy, and requires a test of `npm test` to fail. */
interface Mutant {
  without: string;
  file: string;
  from: RegExp;
  to: string;
  /** The test that must fail: its file, and words of its name. */
  test: [string, string];
}

const MUTANTS: Mutant[] = [
  {
    without: "the look at what a filter said",
    file: "engine/system/git/checkout.ts",
    from: / \|\| filterFailure\(output\)/g,
    to: "",
    test: ["tests/system/git/filters.test.ts", "required: false"],
  },
  {
    without: "the look at what a gate changed",
    file: "engine/delivery/checks/gates.ts",
    from: /changed\.length > 0/g,
    to: "false",
    test: ["tests/agents/supervisor/day-one.test.ts", "a gate that changes a tracked file"],
  },
  {
    without: "the look at a commenter's access",
    file: "engine/delivery/remote/threads.ts",
    from: /return strangers\.size === 0;/g,
    to: "return true;",
    test: ["tests/delivery/remote/pulls.test.ts", "a stranger's words wait"],
  },
  {
    without: "the look for an earlier reply",
    file: "engine/delivery/remote/threads.ts",
    from: / && !remarks\.some\(\(\{ text \}\) => text\.includes\(mark\)\)/g,
    to: "",
    test: ["tests/delivery/remote/pulls.test.ts", "a stranger's words wait"],
  },
  {
    without: "the sync",
    file: "engine/ledger/file-store.ts",
    from: /withFile\((?:this\.paths\.)?ledger, "r\+", fdatasyncSync\);/g,
    to: "",
    test: ["tests/faults/sync.test.ts", "a record is synced"],
  },
  {
    without: "the conditional append's hard link",
    file: "engine/ledger/pending.ts",
    from: /if \(link\(draft, name\)\)/g,
    to: "if (true)",
    test: ["tests/ledger/store.test.ts", "pending line is finished first"],
  },
  {
    without: "the conditional append's look at who won",
    file: "engine/ledger/file-store.ts",
    from: /if \(.*\.equals\(line\)\) return false;/g,
    to: "",
    test: ["tests/ledger/store.test.ts", "a head that has moved on"],
  },
  {
    without: "the author test",
    file: "engine/team/review/claims.ts",
    from: /, ownWork\(turn, task\)/g,
    to: "",
    test: ["tests/team/simulation.test.ts", "the promises hold"],
  },
  {
    without: "the merged-tree gate",
    file: "engine/delivery/landing/land.ts",
    from: /await runGatesIn\(.*\);/g,
    to: "[];",
    test: ["tests/delivery/checks/gates.test.ts", "pass alone and fail together"],
  },
  {
    without: "the merged-tree gate of a batch",
    file: "engine/delivery/landing/batch.ts",
    from: /await runGatesIn\(.*\);/g,
    to: "[];",
    test: ["tests/faults/batch.test.ts", "a batch lands only the first"],
  },
  {
    without: "a run of its own for STOP",
    file: "engine/team/checks/reuse.ts",
    from: /\(run\.isolated \|\| !isolated\)/g,
    to: "true",
    test: ["tests/delivery/checks/once.test.ts", "STOP has one of its own"],
  },
  {
    without: "the gates on the base's tip",
    file: "engine/team/loop/verdict.ts",
    from: /^ {2}staleGateReasons,$/gm,
    to: "",
    test: ["tests/delivery/checks/checkouts.test.ts", "STOP takes a set-up of the very tree"],
  },
  {
    without: "the set-up from nothing",
    file: "engine/team/gates/installed.ts",
    from: /if \(wanted\.fromNothing\)/g,
    to: "if (false)",
    test: ["tests/delivery/checks/checkouts.test.ts", "STOP takes a set-up of the very tree"],
  },
  {
    without: "the look at what is installed",
    file: "engine/team/gates/installed.ts",
    from: / \|\| !isIntact/g,
    to: "",
    test: ["tests/delivery/checks/checkouts.test.ts", "does not keep a package that a check left"],
  },
  {
    without: "the second run after another's port",
    file: "engine/team/checks/company.ts",
    from: / \|\| seen\.otherListened/g,
    to: "",
    test: ["tests/delivery/checks/company.test.ts", "does not pass by another's server"],
  },
  {
    without: "the second run after a failure in company",
    file: "engine/team/checks/company.ts",
    from: /!seen\.passed \|\| /g,
    to: "",
    test: ["tests/delivery/checks/company.test.ts", "does not fail by another's hold"],
  },
  {
    without: "the empty folder",
    file: "engine/delivery/checks/soundness.ts",
    from: /if \(hasPassed\(seen\) && !tried\.commit\)/g,
    to: "if (false)",
    test: ["tests/delivery/checks/soundness.test.ts", "every kind of evidence is tried"],
  },
  {
    without: "the rehearsal of a gate",
    file: "engine/delivery/checks/soundness.ts",
    from: /throw hollowGate\(command\)/g,
    to: "return",
    test: ["tests/delivery/checks/soundness.test.ts", "a gate may pass on nothing"],
  },
  {
    without: "the count of tests",
    file: "engine/team/checks/run.ts",
    from: / && flaw === undefined/g,
    to: "",
    test: ["tests/delivery/checks/soundness.test.ts", "a run of no test is not a pass"],
  },
  {
    without: "the three passes of a flaky check",
    file: "engine/team/checks/flaky.ts",
    from: /STEADY_PASSES = 3/g,
    to: "STEADY_PASSES = 1",
    test: ["tests/delivery/checks/soundness.test.ts", "only after three passes running"],
  },
  {
    without: "the run where the brief began",
    file: "engine/delivery/checks/proofs.ts",
    from: /mustFailAtStart\(session\.state, criterion\)/g,
    to: "false",
    test: ["tests/delivery/bar/bar.test.ts", "a criterion must fail where its brief began"],
  },
  {
    without: "the base's version of the bar",
    file: "engine/team/bar/compare.ts",
    from: /if \(isReal \|\| old\.tests\?\.failed\)/g,
    to: "if (false)",
    test: ["tests/delivery/bar/bar.test.ts", "a rewritten test needs"],
  },
  {
    without: "the CEO's say over a criterion",
    file: "engine/team/bar/compare.ts",
    from: /trial\.isCeos(?= \?)/g,
    to: "false",
    test: ["tests/delivery/bar/bar.test.ts", "only the CEO accepts"],
  },
  {
    without: "the acceptance of a brief",
    file: "engine/team/loop/verdict.ts",
    from: /^ {2}acceptanceReasons,$/gm,
    to: "",
    test: ["tests/agents/supervisor/acceptance.test.ts", "after three rounds"],
  },
  {
    without: "the lowered bars in the report",
    file: "engine/team/state.ts",
    from: /if \(mayLowerBar\(event\)\)/g,
    to: "if (false)",
    test: ["tests/agents/supervisor/report.test.ts", "the report opens with"],
  },
  {
    without: "the checks on the team's own commit",
    file: "engine/delivery/checks/own-commit.ts",
    from: /if \(!failed\) return/g,
    to: "return",
    test: ["tests/agents/supervisor/report.test.ts", "own commit is left out"],
  },
  {
    without: "the signs of an author",
    file: "engine/team/review/claims.ts",
    from: /if \(!sign \|\| /g,
    to: "if (true || ",
    test: ["tests/delivery/review/own-work.test.ts", "cannot pass its work under another name"],
  },
];

interface Report {
  numPassedTests?: number;
  testResults?: { assertionResults: { failureMessages: string[] }[] }[];
}

const folder = mkdtempSync(join(tmpdir(), "teamwork-mutants-"));

/** Each run of the tests builds its copy anew, so those that run at once cannot share one. */
function makeCopy(): string {
  const copy = mkdtempSync(join(folder, "copy-"));
  const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).toString();
  for (const file of files.split("\0").filter(existsSync)) cpSync(file, join(copy, file));
  symlinkSync(resolve("node_modules"), join(copy, "node_modules"));
  return copy;
}

/** The results come from the report, since a build that breaks would also give a failing exit code. */
async function runTests(
  copy: string,
  tests: readonly Mutant["test"][],
): Promise<{ passed: number; failure?: string; output: string }> {
  const path = join(copy, "report.json");
  rmSync(path, { force: true });
  const choice = [...tests.map(([file]) => file), "-t", tests.map(([, name]) => name).join("|")];
  const args = ["run", ...choice, "--reporter=default", "--reporter=json", `--outputFile.json=${path}`];
  const output = await new Promise<string>((done) => {
    execFile("node_modules/.bin/vitest", args, { cwd: copy, maxBuffer: 1 << 30 }, (_, out, err) => done(out + err));
  });
  const report: Report = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
  const results = report.testResults?.flatMap(({ assertionResults }) => assertionResults) ?? [];
  const [failure] = results.flatMap(({ failureMessages }) => failureMessages);
  return { passed: report.numPassedTests ?? 0, failure, output };
}

/** Says how the test failed, so that a reader can tell the missing safeguard from a mutant that only crashes. */
async function tryMutant(copy: string, { file, from, to, test }: Mutant): Promise<{ caught: boolean; how: string }> {
  const path = join(copy, file);
  const source = readFileSync(path, "utf8");
  const places = source.match(from)?.length ?? 0;
  if (places !== 1)
    return { caught: false, how: `${from} matches ${places} places in ${file}. Bring scripts/mutants.ts up to date.` };
  writeFileSync(path, source.replace(from, to));
  const { passed, failure, output } = await runTests(copy, [test]);
  writeFileSync(path, source);
  if (failure) return { caught: true, how: `${test[0]} fails.\n  ${failure.split("\n")[0]?.slice(0, 200)}` };
  return { caught: false, how: passed > 0 ? `${test[0]} still passes.` : `no test ran.\n${output}` };
}

async function tryEach(copy: string, waiting: Iterable<Mutant>): Promise<void> {
  for (const mutant of waiting) {
    const { caught, how } = await tryMutant(copy, mutant);
    console.log(`Without ${mutant.without}: ${caught ? "" : "NOT CAUGHT: "}${how}`);
    if (!caught) process.exitCode = 1;
  }
}

try {
  const first = makeCopy();
  const tests = MUTANTS.map(({ test }) => test);
  const { passed, failure, output } = await runTests(first, tests);
  if (failure || passed !== new Set(tests.map(String)).size)
    throw new Error(`With nothing taken out, each test must pass.\n${output}`);
  const copies = [first, ...Array.from({ length: Math.min(availableParallelism(), 4) - 1 }, makeCopy)];
  const waiting = MUTANTS.values();
  await Promise.all(copies.map((copy) => tryEach(copy, waiting)));
} finally {
  rmSync(folder, { recursive: true, force: true });
}
