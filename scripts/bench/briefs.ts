import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../engine/text.ts";
import { printTable, run, times } from "./measure.ts";
import { CLI, makeRepository } from "./teams.ts";

const SUITE = "npm test";
const SUITE_SECONDS = Number(process.env.BENCH_SUITE_SECONDS ?? 10);
const TASKS = 12;
const LANES = 4;
/** Three rounds of tasks, and one run on the merged tree. */
const LEAST_SUITES = TASKS / LANES + 1;

/** Writes a module and its test, which fails without the module. */
const WRITE = `write() {
  echo "export const name = '$1';" > "src/$1.js"
  echo "import assert from 'node:assert'; import { name } from '../src/$1.js'; assert.equal(name, '$1');" > "test/$1.js"
}`;

/** A project whose suite takes this long. */
class Shop {
  constructor(
    readonly folder: string,
    seconds = 0,
  ) {
    makeRepository(folder);
    const suite = `import { readdirSync } from "node:fs";
import { test } from "node:test";
import assert from "node:assert";
await new Promise((done) => setTimeout(done, ${seconds * 1000}));
for (const name of readdirSync("test")) test(name, () => assert.doesNotReject(import(\`./test/\${name}\`)));\n`;
    const files = {
      "package.json": JSON.stringify({ type: "module", scripts: { test: "node suite.test.js" } }),
      "suite.test.js": suite,
      "src/first.js": "export const name = 'first';\n",
      "test/first.js": "import '../src/first.js';\n",
    };
    for (const name of ["src", "test"]) mkdirSync(join(folder, name));
    for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, path), text);
    run("git", ["add", "-A"], folder);
    run("git", ["commit", "-qm", "Start the shop"], folder);
  }

  json(...args: string[]) {
    return JSON.parse(run(process.execPath, [CLI, ...args, "--json"], this.folder).stdout);
  }

  /** Takes a brief to STOP with lanes that take no time to think, and give the suite as every check. */
  supervise(tasks: number, ...flags: string[]): { agents: number; suites: number; ms: number } {
    const lane = `${this.folder}-lane.sh`;
    writeFileSync(
      lane,
      `${WRITE}
case $TEAMWORK_WORK in
plan)
  teamwork criteria add --text "Every part works" --check '${SUITE}'
  for n in $(seq ${tasks}); do echo '{"role": "developer", "title": "Part '$n'", "verify": "${SUITE}"}'; done | teamwork task add --from -;;
work) write $TEAMWORK_TASK; teamwork selfcheck --commit --note Done. --test '${SUITE}';;
review) teamwork review --result pass --evidence '${SUITE}';;
fix) teamwork tests add --layer acceptance --command '${SUITE}';;
esac`,
    );
    const started = performance.now();
    const root = `${this.folder}-state`;
    run(
      "env",
      [
        `XDG_STATE_HOME=${root}`,
        process.execPath,
        CLI,
        "run",
        "Build the parts",
        ...flags,
        "--lanes",
        String(LANES),
        "--lane-command",
        `sh ${shellWord(lane)}`,
      ],
      this.folder,
    );
    const ms = performance.now() - started;
    const ledger = readFileSync(join(this.json("init").tree, "Ledger.jsonl"), "utf8");
    const events = ledger
      .trimEnd()
      .split("\n")
      .flatMap((line) => JSON.parse(line).events);
    const suites = events.filter(({ type, purpose }) => type === "run.recorded" && purpose !== "setup").length;
    return { agents: this.json("usage").total.runs, suites, ms };
  }

  /** Runs what a conversation and its subagents would type, by SKILL.md, and counts their calls. */
  converse(steps: string): number {
    const calls = `${this.folder}-calls`;
    writeFileSync(calls, "");
    const script = `set -e; export XDG_STATE_HOME=${shellWord(`${this.folder}-state`)}
teamwork() { echo "$1" >> ${shellWord(calls)}; ${shellWord(process.execPath)} ${shellWord(CLI)} "$@"; }
${WRITE}
author() { (cd "$(sed -n 's/.*Work only in \\(.*\\), on .*/\\1/p')"; write "$1"; teamwork selfcheck --commit --note Done. --test '${SUITE}'); }
review() { teamwork task next "$1" --start; teamwork review --by "$1" --result pass --evidence '${SUITE}'; }
${steps}`;
    const { stdout } = run("sh", ["-c", script], this.folder);
    if (!/^STOP/m.test(stdout))
      throw new Error(`The conversation in ${this.folder} did not reach STOP:\n${stdout.slice(-2000)}`);
    return readFileSync(calls, "utf8").trimEnd().split("\n").length;
  }
}

/** Three criteria and four tasks, each given in a call of its own, for two developers. */
const FOUR_TASKS = `teamwork load ceo || teamwork init --roster core
teamwork brief add "Build four parts"
for part in a b c; do teamwork criteria add --text "$part works" --check "node src/$part.js"; done
for part in a b c d; do teamwork task add developer "Part $part"; done
teamwork roster add developer
for round in "a b" "c d"; do
  set -- $round
  teamwork pulse --commit || true
  teamwork task next developer-1 --start | author $1
  teamwork task next developer-2 --start | author $2
  review reviewer-1
  review reviewer-2
done
teamwork pulse --commit || true
teamwork task next reviewer-1 --start
teamwork tests add --layer acceptance --by reviewer-1 --command '${SUITE}'
teamwork verify`;

const FOLLOW_UP = `teamwork brief add --quick "Add one more part" | author more
review reviewer-1`;

export function briefs(folder: string): void {
  const agents = (name: string, tasks: number, ...flags: string[]): number =>
    new Shop(join(folder, name)).supervise(tasks, ...flags).agents;
  const timed = ["none", "on"].map((sandbox) => ({
    where: sandbox === "on" ? "in the sandbox" : "with no sandbox",
    ...new Shop(join(folder, sandbox), SUITE_SECONDS).supervise(TASKS, "--sandbox", sandbox),
  }));
  const talk = new Shop(join(folder, "talk"));
  printTable(
    "What a brief costs",
    ["Work", "Measured", "Target"],
    [
      ["Agent runs, a brief of one task", agents("one", 1), 3],
      ["The same with `run --quick`", agents("quick", 1, "--quick"), 2],
      [`Agent runs, ${TASKS} tasks`, Math.max(...timed.map((each) => each.agents)), 2 * TASKS + 2],
      ...timed.flatMap(({ where, suites, ms }) => [
        [`Runs of the suite a task, ${where}`, `${(suites / TASKS).toFixed(2)} (${suites} in all)`, "2 at most"],
        [
          `Wall time against ${LEAST_SUITES} suites of ${SUITE_SECONDS} s, ${where}`,
          times(ms / (LEAST_SUITES * SUITE_SECONDS * 1000)),
          "2x",
        ],
      ]),
      ["Calls from a conversation, four tasks to STOP", talk.converse(FOUR_TASKS), 35],
      ["The same for a one-line follow-up", talk.converse(FOLLOW_UP), 4],
    ],
  );
}
