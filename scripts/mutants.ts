import { execFile, execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { MUTANTS, type Mutant } from "./safeguards.ts";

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

/** Takes out one safeguard. Says how the test failed, so that a reader can tell the missing safeguard from a mutant that only crashes. */
async function tryMutant(copy: string, { file, from, to, test }: Mutant): Promise<{ caught: boolean; how: string }> {
  const path = join(copy, file);
  const source = readFileSync(path, "utf8");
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
