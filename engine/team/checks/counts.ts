/** What a test runner says that it did. `ran` takes in `failed`, and leaves out `skipped`. */
export interface TestCounts {
  ran: number;
  failed: number;
  skipped: number;
}

interface Counted {
  counts: TestCounts;
  /** The last runner saw failures. An earlier one may be a retry's, or a fixture's. */
  endsRed: boolean;
  /** node:test counts a file that registered no test as one test that passed, under the file's name. */
  files: string[];
}

const MOST_FILES = 2000;

/** Such a file is a test if it asserts by itself. It is none if it asserts nothing, or ended before its own tests began. */
export function withoutEmptyFiles(counted: Counted, read: (path: string) => string | undefined): Counted {
  const isEmpty = (text = "assert"): boolean =>
    /["']node:test["']/.test(text) || !/assert|expect|should|throw|exit|\b(tape?|ava|uvu)\b/.test(text);
  const empty = counted.files.filter((path) => isEmpty(read(path))).length;
  return { ...counted, counts: { ...counted.counts, ran: Math.max(0, counted.counts.ran - empty) } };
}

/** Where a line fits none of these, no reader below is tried on it. */
const TELLING =
  /^(?:[#ℹ] (?:pass|fail|cancelled|skipped|todo|duration_ms) | *Tests:? | +\d+ (?:passing|pending|failing)|No tests? |=*\s?(?:\d+ [a-z]+|no tests ran).* in \d|Ran \d|OK\b|FAILED \(|test result: |(?:\[[A-Z]+\] )?(?:Tests |No tests to)|(?:not )?ok\b|1\.\.\d|\? +\t|FAIL\t| *--- [A-Z]{4}: |\{"Time":|Files=\d|\d+ (?:examples?|specs?|runs|tests?)[, ]| {2}(?:\d+ (?:tests? [a-z]+|known failures?)$|(?:Total|Passed|Skipped): {3,5}\d+$)|(?:Passed|Failed|Skipped)! |Total tests: |Test run summary: |No test (?:is|matches) | +(?:[Pp]assed|[Ff]ailed|[Ss]kipped|succeeded): \d+$| +Summary \[|✔ \S+\.[cm]?[jt]s ).*/gm;

/** What workspace tools put before each line of a member's output: pnpm, Turborepo, Yarn and Lerna. */
const MEMBER_PREFIX = /^(?!Total tests: )(?:\S+ test\S*|[@\w][\w@/.-]*:test\S*|\[[@a-z][\w@/.-]*\]): /gm;

const none = (): TestCounts => ({ ran: 0, failed: 0, skipped: 0 });

/** The sum of the numbers that stand before these words. */
function before(line: string, words: string): number {
  return [...line.matchAll(new RegExp(`(\\d+) (?:${words})\\b`, "g"))].reduce((sum, [, n]) => sum + Number(n), 0);
}

/** The sum of the numbers that follow these words. */
function after(line: string, words: string): number {
  return [...line.matchAll(new RegExp(`(?:^|[(,] ?|\\] )(?:${words})[=:] ?(\\d+)`, "g"))].reduce(
    (sum, [, n]) => sum + Number(n),
    0,
  );
}

/** RSpec, Jasmine, Minitest, test-unit and Gradle give a total that takes in what was skipped. Gradle does so only after a failure. */
function totalIn(line: string): TestCounts | undefined {
  const total =
    /^(\d+) ((?:example|spec)s?, \d+ failures?|(runs|tests), \d+ assertions, \d+ failures|tests? completed, \d+ failed)/.exec(
      line,
    );
  if (!total) return undefined;
  const skipped = before(line, "pending|skips|pendings|omissions|skipped");
  const failed = before(line, "failures?|errors?|failed");
  return { ran: Math.max(failed, Number(total[1]) - skipped), failed, skipped };
}

/** The runners that sum a run up in one line: those above, vitest, jest, pytest, cargo, nextest, Maven, dotnet and prove. */
function summaryIn(line: string): TestCounts | undefined {
  if (/^(No tests? (files )?found|(\[INFO\] )?(No tests to run|Tests are skipped)\.)/.test(line)) return none();
  if (/^(\[[A-Z]+\] )?Tests run: \d+(, \w+: \d+)+$/.test(line)) {
    const skipped = after(line, "Skipped");
    return { ran: after(line, "Tests run") - skipped, failed: after(line, "Failures|Errors"), skipped };
  }
  if (/^No test (is available in|matches the given)/.test(line)) return none();
  const [, ...ofDotnet] = /^\w+! +- Failed: +(\d+), Passed: +(\d+), Skipped: +(\d+)/.exec(line)?.map(Number) ?? [];
  if (ofDotnet.length > 0) {
    const [failed = 0, passed = 0, skipped = 0] = ofDotnet;
    return { ran: failed + passed, failed, skipped };
  }
  if (/^Files=\d+, Tests=\d/.test(line)) return { ...none(), ran: after(line, "Tests") };
  const isSummary =
    /^( *Tests {2}(no tests|\d.*\(\d+\))|Tests: +(\d.*, )?\d+ total)$|^test result: \w+\. \d+ passed;|^ +Summary \[.*\] +[\d/]+ tests? run: /.test(
      line,
    ) ||
    /^(=+ )?(no tests ran|\d+ (passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?))(, \d+ [a-z ]+)* in [\d.]+ ?s/.test(
      line,
    );
  if (!isSummary) return totalIn(line);
  const failed = before(line, "failed|errors?|timed out");
  const skipped = before(line, "skipped|todo|pending|ignored|xfailed|expected fail");
  return { ran: failed + before(line, "passed|xpassed"), failed, skipped };
}

/**
 * Reads the counts of node:test, vitest, jest, mocha, AVA, uvu, Jasmine, pytest, unittest, go test, cargo test, nextest, Maven, Gradle,
 * RSpec, Minitest, test-unit, dotnet test and TAP from a command's output, which may come in pieces of whole lines.
 * Several runners in one command are added up.
 */
export class TestCounter {
  private readonly summaries: TestCounts[] = [];
  /** Single results, which count where their runner gives no summary. */
  private tap = { ...none(), planned: false };
  private node = none();
  private go = none();
  private dotnet?: TestCounts;
  private uvu?: TestCounts;
  private ava?: TestCounts;
  private readonly files: string[] = [];

  add(lines: string): void {
    // biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes are what this removes
    const plain = lines.replace(/\x1b\[[\d;]*[A-Za-z]|\r/g, "").replace(MEMBER_PREFIX, "");
    for (const [line] of plain.matchAll(TELLING)) if (line.length < 2000) this.read(line.trimEnd());
  }

  result(): Counted | undefined {
    const { planned, ...tap } = this.tap;
    const all = [...(planned ? [tap] : []), ...this.summaries];
    const sum = (field: keyof TestCounts): number => all.reduce((total, each) => total + each[field], 0);
    const last = all.findLast(({ ran }) => ran > 0);
    const counts = { ran: sum("ran"), failed: sum("failed"), skipped: sum("skipped") };
    return all.length === 0 ? undefined : { counts, endsRed: Boolean(last?.failed), files: this.files };
  }

  private read(line: string): void {
    const [, file] = /^(?:ok \d+ -|✔) (.+\.[cm]?[jt]s)(?: \([\d.]+ms\))?$/.exec(line) ?? [];
    if (file && this.files.length < MOST_FILES) this.files.push(file);
    const summary = summaryIn(line);
    if (summary) this.summaries.push(summary);
    else if (this.readGo(line) || this.readNode(line) || this.readInParts(line)) return;
    else if (!this.readDotnet(line) && !this.readUvu(line) && !this.readAva(line)) this.readTap(line);
  }

  private readNode(line: string): boolean {
    const [, word, amount] = /^[#ℹ] (\w+) ([\d.]+)$/.exec(line) ?? [];
    const { node } = this;
    if (word === "pass") Object.assign(node, none(), { ran: Number(amount) });
    else if (word === "skipped" || word === "todo") node.skipped += Number(amount);
    else if (word === "fail" || word === "cancelled") node.failed += Number(amount);
    else if (word === "duration_ms") {
      this.summaries.push({ ...node, ran: node.ran + node.failed });
      this.tap = { ...none(), planned: false };
    }
    return word !== undefined;
  }

  /** mocha and unittest say how many ran, and on later lines how they ended. */
  private readInParts(line: string): boolean {
    const [, opening] = /^(?: +|Ran )(\d+) (?:passing \(\w+\)|tests? in [\d.]+s)$/.exec(line) ?? [];
    if (opening) return this.summaries.push({ ...none(), ran: Number(opening) }) > 0;
    const last = this.summaries.at(-1);
    if (!last || !/^( +\d+ (pending|failing)|(OK|FAILED) \([\w =,]+\))$/.test(line)) return false;
    const [failing, skipped] = [before(line, "failing"), after(line, "skipped|expected failures")];
    last.ran = Math.max(0, last.ran + failing - skipped);
    last.failed += failing + after(line, "failures|errors|unexpected successes");
    last.skipped += skipped + before(line, "pending");
    return true;
  }

  /** At a higher verbosity, and on its newer platform, dotnet gives each number a line of its own. */
  private readDotnet(line: string): boolean {
    if (/^(Total tests: \d+$|Test run summary: )/.test(line)) {
      this.dotnet = none();
      return this.summaries.push(this.dotnet) > 0;
    }
    const [, word, amount] = /^ +(passed|succeeded|failed|skipped): (\d+)$/.exec(line.toLowerCase()) ?? [];
    if (!word || !this.dotnet || this.dotnet !== this.summaries.at(-1)) return false;
    this.dotnet[word === "skipped" ? "skipped" : "ran"] += Number(amount);
    if (word === "failed") this.dotnet.failed += Number(amount);
    return true;
  }

  /** A total counts only once the number that passed follows it. */
  private readUvu(line: string): boolean {
    const [, word, amount] = /^ {2}(Total|Passed|Skipped): +(\d+)$/.exec(line) ?? [];
    const { uvu } = this;
    if (word === "Total") this.uvu = { ...none(), ran: Number(amount) };
    else if (uvu && word === "Passed") this.summaries.push(Object.assign(uvu, { failed: uvu.ran - Number(amount) }));
    else if (uvu && word === "Skipped") uvu.skipped = Number(amount);
    return word !== undefined;
  }

  /** Where a test has failed, AVA does not say how many passed. */
  private readAva(line: string): boolean {
    const [, amount, word] =
      /^ {2}([1-9]\d*) (?:tests? (passed|failed|skipped|todo)|known failures?)$/.exec(line) ?? [];
    if (amount === undefined) return false;
    if (word === "passed" || word === "failed") {
      this.ava = { ...none(), ran: Number(amount), failed: word === "failed" ? Number(amount) : 0 };
      this.summaries.push(this.ava);
    } else if (this.ava) this.ava.skipped += Number(amount);
    return true;
  }

  /** A package's line closes its tests. Without -v it names none that passed, and counts as one. */
  private readGo(line: string): boolean {
    const output = /^\{"Time":.*"Output":"(.*?)\\n"/.exec(line)?.[1]?.replaceAll("\\t", "\t") ?? line;
    const result = /^ *--- (PASS|FAIL|SKIP): /.exec(output)?.[1];
    const { go } = this;
    if (result === "SKIP") go.skipped++;
    else if (result) go.ran++;
    if (result === "FAIL") go.failed++;
    const ending = /^(ok|FAIL|\?) *\t\S/.exec(output)?.[1];
    if (!ending) return result !== undefined;
    const isUnnamed = ending === "ok" && go.ran + go.skipped === 0 && !output.includes("[no tests to run]");
    const failed = ending === "FAIL" ? Math.max(go.failed, 1) : 0;
    this.summaries.push({ ran: isUnnamed ? 1 : Math.max(go.ran, failed), failed, skipped: go.skipped });
    this.go = none();
    return true;
  }

  private readTap(line: string): void {
    const { tap } = this;
    if (/^1\.\.\d+( #.*)?$/.test(line)) tap.planned = true;
    else if (!/^(not )?ok( |$)/.test(line)) return;
    else if (/# (skip|todo)/i.test(line)) tap.skipped++;
    else Object.assign(tap, { ran: tap.ran + 1, failed: tap.failed + Number(line.startsWith("not")) });
  }
}
