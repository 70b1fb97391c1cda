import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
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
];

const copy = mkdtempSync(join(tmpdir(), "teamwork-mutants-"));

/** The counts come from the report, since a build that breaks would also give a failing exit code. */
function runTests(tests: readonly Mutant["test"][]): { passed: number; failed: number; output: string } {
  const report = join(copy, "report.json");
  rmSync(report, { force: true });
  const choice = [...tests.map(([file]) => file), "-t", tests.map(([, name]) => name).join("|")];
  const reporting = ["--reporter=default", "--reporter=json", `--outputFile.json=${report}`];
  const { stdout, stderr } = spawnSync("npx", ["vitest", "run", ...choice, ...reporting], { cwd: copy });
  const { numPassedTests = 0, numFailedTests = 0 } = existsSync(report) ? JSON.parse(readFileSync(report, "utf8")) : {};
  return { passed: numPassedTests, failed: numFailedTests, output: `${stdout}${stderr}` };
}

/** Says what went wrong, if the mutant was not caught. */
function tryMutant({ file, from, to, test }: Mutant): string | undefined {
  const path = join(copy, file);
  const source = readFileSync(path, "utf8");
  const places = source.match(from)?.length ?? 0;
  if (places !== 1) return `${from} matches ${places} places in ${file}. Bring scripts/mutants.ts up to date.`;
  writeFileSync(path, source.replace(from, to));
  const { passed, failed, output } = runTests([test]);
  writeFileSync(path, source);
  if (failed > 0) return undefined;
  return passed > 0 ? `${test[0]} still passes.` : `no test ran.\n${output}`;
}

try {
  const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).toString();
  for (const file of files.split("\0").filter(existsSync)) cpSync(file, join(copy, file));
  symlinkSync(resolve("node_modules"), join(copy, "node_modules"));

  const { passed, output } = runTests(MUTANTS.map(({ test }) => test));
  if (passed !== MUTANTS.length) throw new Error(`With nothing taken out, each test must pass.\n${output}`);
  for (const mutant of MUTANTS) {
    const trouble = tryMutant(mutant);
    console.log(`Without ${mutant.without}: ${trouble ? `NOT CAUGHT: ${trouble}` : `${mutant.test[0]} fails.`}`);
    if (trouble) process.exitCode = 1;
  }
} finally {
  rmSync(copy, { recursive: true, force: true });
}
