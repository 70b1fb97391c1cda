import type { TaskDetail } from "../commands/task-forms.ts";
import { count, short } from "../text.ts";
import { type Answer, Stage } from "./stage.ts";

export interface DemoResult {
  verdict: string;
  landed: number;
  records: number;
  seconds: number;
  project?: string;
}

const BRIEF = "Split a bill fairly among friends, with a tip, from the command line.";

const unitTest = (name: string): string => `node --test test/${name}.test.js`;

/** The scripted agents' moves. Each narrates what the engine answered, not what the script hoped for. */
class Cast {
  readonly stage: Stage;
  private readonly narrate: (line: string) => void;
  private readonly started = Date.now();

  constructor(stage: Stage, narrate: (line: string) => void) {
    this.stage = stage;
    this.narrate = narrate;
  }

  get seconds(): number {
    return Math.round((Date.now() - this.started) / 100) / 10;
  }

  scene(title: string): void {
    this.narrate(`\n${title}`);
  }

  say(who: string, what: string): void {
    this.narrate(`  ${this.seconds.toFixed(1).padStart(4)}s  ${who.padEnd(11)}  ${what}`);
  }

  /** The engine's refusal, with the first line of output that shows why. */
  refused({ error }: Answer, telling: RegExp): void {
    this.say("engine", error.message);
    const line = error.detail?.split("\n").find((each) => telling.test(each));
    if (line) this.say("", `the real output: ${line.replace(/^[\s#ℹ]+/, "")}`);
  }

  async claim(lane: string): Promise<TaskDetail> {
    const { task } = await this.stage.teamwork(["task", "next", lane]);
    this.say(lane, `takes ${task.id}: ${task.title}`);
    return (await this.stage.teamwork(["branch", "start", "--agent", lane, "--task", task.id])).task;
  }

  async commit(task: TaskDetail, change: string, deliverable: string, type = "feat"): Promise<void> {
    this.stage.write(change, task.worktree ?? "");
    await this.stage.teamwork([
      "commit",
      "--by",
      task.owner ?? "",
      "--task",
      task.id,
      "--type",
      type,
      "--deliverable",
      deliverable,
      "--all",
    ]);
  }

  async submit(task: TaskDetail, test: string, expected = 0): Promise<Answer> {
    const answer = await this.stage.teamwork(
      ["selfcheck", task.id, "--by", task.owner ?? "", "--note", task.title, "--test", test],
      expected,
    );
    if (expected === 0)
      this.say(
        task.owner ?? "",
        `submits ${task.id} at ${short(answer.task.commit ?? "")}; the engine saw its test and the gates pass`,
      );
    return answer;
  }

  async pass(task: TaskDetail, reviewer: string, evidence: string, expected = 0): Promise<Answer> {
    const answer = await this.stage.teamwork(
      ["review", task.id, "--by", reviewer, "--result", "pass", "--evidence", evidence],
      expected,
    );
    const { mergeCommit } = answer.task;
    this.say(reviewer, `passes ${task.id}${mergeCommit ? `, which lands as ${short(mergeCommit)}` : ""}`);
    return answer;
  }
}

async function plan(cast: Cast): Promise<void> {
  const { stage } = cast;
  cast.scene("1. The CEO turns the brief into criteria and tasks");
  const { gates } = await stage.teamwork(["init", "--agents", "ceo,developer,developer,tester,reviewer,reviewer"]);
  cast.say("engine", `sets the team up, and finds the gate: ${gates.map(({ command }) => command).join(", ")}`);
  await stage.teamwork(["brief", "add", BRIEF]);
  cast.say("ceo", `records the brief: ${BRIEF}`);
  const criteria = [
    ["The shares add up to the bill", "node bin/split-bill.js 10 3 | grep -Fx '$3.34 $3.33 $3.33'"],
    ["A tip is shared too", "node bin/split-bill.js 10 2 20 | grep -Fx '$6.00 $6.00'"],
  ];
  for (const [text = "", check = ""] of criteria)
    await stage.teamwork(["criteria", "add", "--text", text, "--owner", "developer", "--check", check]);
  const tasks = [
    [
      "Split an amount into shares",
      "--key",
      "split",
      "--paths",
      "src/split.js,test/split.test.js",
      "--accept",
      "No cent is lost",
    ],
    [
      "Add a tip to an amount",
      "--key",
      "tip",
      "--paths",
      "src/tip.js,test/tip.test.js",
      "--accept",
      "A negative tip is refused",
    ],
    ["Rename format to formatCents", "--deps", "split,tip", "--paths", "src/money.js,test/money.test.js"],
    ["Add the command line", "--deps", "split,tip", "--paths", "bin,test/cli.test.js"],
  ];
  for (const task of tasks) await stage.teamwork(["task", "add", "developer", ...task]);
  cast.say("ceo", `adds ${count(criteria.length, "criterion", "criteria")} and ${count(tasks.length, "task")}`);
  const { verdict, reasons } = await stage.teamwork(["loop"], 1);
  cast.say("engine", `loop says ${verdict}, for ${count(reasons.length, "reason")}`);
}

async function falseClaim(cast: Cast, task: TaskDetail): Promise<void> {
  await cast.commit(task, "split", "split an amount into shares");
  cast.say("developer-1", 'reports "2 passed", without having run anything');
  cast.refused(await cast.submit(task, `${unitTest("split")} @HEAD -> 2 passed`, 1), /\bfail \d/);
  await cast.commit(task, "split-fix", "hand out the leftover cents", "fix");
  await cast.submit(task, unitTest("split"));
  await cast.pass(task, "reviewer-1", unitTest("split"));
}

async function failedReview(cast: Cast, task: TaskDetail): Promise<void> {
  await cast.commit(task, "tip", "add a tip to an amount");
  await cast.submit(task, unitTest("tip"));
  await cast.stage.teamwork([
    "review",
    task.id,
    "--by",
    "reviewer-2",
    "--result",
    "fail",
    "--findings",
    "A negative tip is accepted.",
  ]);
  cast.say("reviewer-2", `fails ${task.id}`);
  const { findings } = (await cast.stage.teamwork(["task", "next", "developer-2"])).task;
  cast.say("developer-2", `gets it back with the finding: ${findings.map(({ text }) => text).join(" ")}`);
  await cast.commit(task, "tip-fix", "refuse a negative tip", "fix");
  await cast.submit(task, unitTest("tip"));
  await cast.pass(task, "reviewer-2", unitTest("tip"));
}

async function failsOnceMerged(cast: Cast, rename: TaskDetail, cli: TaskDetail): Promise<void> {
  await Promise.all([
    cast
      .commit(rename, "rename", "rename format to formatCents", "refactor")
      .then(() => cast.submit(rename, unitTest("money"))),
    cast.commit(cli, "cli", "add the command line").then(() => cast.submit(cli, unitTest("cli"))),
  ]);
  await cast.pass(rename, "reviewer-1", unitTest("money"));
  cast.refused(await cast.pass(cli, "reviewer-2", unitTest("cli"), 1), /does not provide|\bfail \d/);
  await cast.stage.teamwork(["branch", "sync", cli.id, "--by", "developer-2"]);
  await cast.commit(cli, "cli-fix", "follow the rename", "fix");
  cast.say("developer-2", "syncs its branch and follows the rename");
  await cast.submit(cli, unitTest("cli"));
  await cast.pass(cli, "reviewer-2", unitTest("cli"));
}

async function prove(cast: Cast): Promise<void> {
  const { stage } = cast;
  cast.scene("4. Nobody stops until everything is proved on the base");
  const layers = [
    ["developer-1", "unit", "node --test test/money.test.js test/split.test.js test/tip.test.js"],
    ["tester-1", "integration", unitTest("cli")],
    ["reviewer-1", "acceptance", "node bin/split-bill.js 10 2 -5 2>&1 | grep 'cannot be negative'"],
    ["ceo", "goal", "node bin/split-bill.js 84.50 4 20 | grep -Fx '$25.35 $25.35 $25.35 $25.35'"],
  ];
  await Promise.all(
    layers.map(async ([lane = "", layer = "", command = ""]) => {
      const { test } = await stage.teamwork(["tests", "add", "--by", lane, "--layer", layer, "--command", command]);
      await stage.teamwork(["tests", "run", test.id, "--by", lane]);
      cast.say(lane, `runs the ${layer} test, which passes`);
    }),
  );
  const { verdict, reasons } = await stage.teamwork(["loop"], 1);
  cast.say("engine", `loop says ${verdict}: ${reasons.map(({ message }) => message).join(" ")}`);
  for (const { subject } of reasons) {
    await stage.teamwork(["criteria", "verify", subject, "--by", "reviewer-2"]);
    cast.say("reviewer-2", `verifies ${subject}`);
  }
}

export async function playDemo(keep: boolean, narrate: (line: string) => void): Promise<DemoResult> {
  const stage = new Stage();
  const cast = new Cast(stage, narrate);
  narrate("The lanes in this demo are scripted, and no model is called. The CLI, git and every test run are real.");
  await stage.build();
  await plan(cast);
  cast.scene('2. Two lanes work in parallel: one says "tests pass" falsely, and one fails its review');
  const [split, tip] = [await cast.claim("developer-1"), await cast.claim("developer-2")];
  await Promise.all([falseClaim(cast, split), failedReview(cast, tip)]);
  cast.scene("3. Two branches pass alone, and fail together");
  await failsOnceMerged(cast, await cast.claim("developer-1"), await cast.claim("developer-2"));
  await prove(cast);

  const { verdict } = await stage.teamwork(["loop"]);
  cast.say("engine", `loop says ${verdict}\n`);
  const [{ records }, { total: landed }] = await Promise.all([
    stage.teamwork(["ledger", "verify"]),
    stage.teamwork(["archive"]),
  ]);
  if (!keep) stage.strike();
  return { verdict, landed, records, seconds: cast.seconds, project: keep ? stage.project : undefined };
}
