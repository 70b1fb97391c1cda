// The demo's lane: a script in place of a model. Like any lane, it gets its packet on standard input and its
// identity in the environment, and acts only through `teamwork`. Where an agent would think, it copies in a folder.
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";

const { TEAMWORK_WORK: work, TEAMWORK_TASK: id } = process.env;
readFileSync(0);

function teamwork(...args) {
  const { status, stdout } = spawnSync("teamwork", [...args, "--json"], { encoding: "utf8" });
  console.log(`teamwork ${args.join(" ")} (exit ${status})`);
  return JSON.parse(stdout);
}

const unitTest = (name) => `node --test test/${name}.test.js`;
const prints = (args, text) => `node bin/split-bill.js ${args} 2>&1 | grep -F '${text}'`;

const TASKS = [
  {
    key: "split",
    title: "Split an amount into shares",
    accept: "No cent is lost",
    paths: "src/split.js,test/split.test.js",
  },
  { key: "tip", title: "Add a tip to an amount", accept: "A negative tip is refused" },
  { key: "rename", title: "Rename format to formatCents", deps: "split,tip" },
  { key: "cli", title: "Add the command line", deps: "split,tip" },
];

function assignment() {
  const { task } = teamwork("task", "show", id);
  const { key } = TASKS.find(({ title }) => title === task.title);
  return { task, key, test: unitTest(key === "rename" ? "money" : key) };
}

const copyIn = (change) => cpSync(new URL(change, import.meta.url), ".", { recursive: true });

function submit(change, deliverable, test) {
  copyIn(change);
  return teamwork("selfcheck", "--commit", "--note", deliverable, "--test", test);
}

const turns = {
  plan() {
    const criteria = {
      "The shares add up to the bill": prints("10 3", "$3.34 $3.33 $3.33"),
      "A tip is shared too": prints("10 2 20", "$6.00 $6.00"),
    };
    for (const [text, check] of Object.entries(criteria)) teamwork("criteria", "add", text, "--check", check);
    for (const { title, ...fields } of TASKS) {
      teamwork(
        "task",
        "add",
        "developer",
        title,
        ...Object.entries(fields).map(([name, value]) => `--${name}=${value}`),
      );
    }
  },

  work() {
    const { task, key, test } = assignment();
    if (task.round === 1 && key === "tip") return submit("start", "restore the cents and their test", test);
    if (task.findings.length > 0) return submit("tip-fix", "refuse a negative tip", test);
    if (task.setback) {
      teamwork("branch", "sync");
      return submit("cli-fix", "follow the rename", test);
    }
    // The first try at the tip breaks how money is shown, and rewrites the test that says so.
    if (key === "tip") copyIn("tip-rounded");
    // The first try at the split loses a cent, and claims that its tests pass without having run them.
    const { error } = submit(key, task.title, key === "split" ? `${test} @HEAD -> 2 passed` : test);
    if (error) submit("split-fix", "hand out the leftover cents", test);
  },

  review() {
    const { task, key, test } = assignment();
    const fail = (finding) => teamwork("review", id, "--result", "fail", "--findings", finding);
    if (key === "tip" && task.round > 1 && !readFileSync("src/tip.js", "utf8").includes("RangeError"))
      return fail("A negative tip is accepted.");
    // It misses the rewritten test at first, and the engine refuses its pass.
    const called = key === "rename" ? ["--accept-change", "test/money.test.js: It follows the new name."] : [];
    const { error } = teamwork("review", id, "--result", "pass", "--evidence", test, ...called);
    if (error?.code === "bar-lowered") fail("It drops the cents, and rewrites money.test.js to match.");
  },

  // All that is left after the last landing is for someone who did not build it to use it.
  fix: () => teamwork("tests", "add", "--layer", "acceptance", "--command", prints("10 2 -5", "cannot be negative")),
};

turns[work]();
