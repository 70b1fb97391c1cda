import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { run } from "./measure.ts";

export type Input = Record<string, string | number | boolean | string[]>;

/** Gives one command, as `by` or else the CEO, and returns its JSON document. It throws if the command fails. */
// biome-ignore lint/suspicious/noExplicitAny: each command has a document of its own
export type Call = (command: string, input?: Input, by?: string) => Promise<any>;

/** Commands that the tour leaves out, by the reason. */
export const OFF_TOUR = {
  "They live on or need a supervisor, and have suites of their own": ["run", "up", "logs", "ui", "mcp", "hook", "demo"],
  "They wait for a git host, PostgreSQL or the project's own server": [
    ...["ship", "ci", "remote check", "code-scanning", "code-scanning dismiss", "pr open", "refresh"],
    ...["store migrate", "join", "dev"],
  ],
  "They mend something that the tour does not break": ["tests repro", "pr waive", "scan dismiss", "ledger restore"],
  "They end what the tour goes on with": ["brief close", "brief drop", "task revert", "remove"],
};

const WORKFLOW = `name: sign-off
initialState: ask
terminalStates: [done]
states:
  - { id: ask, onEnter: [{ kind: human, options: { question: Go ahead? } }] }
  - { id: done }
transitions:
  - { from: ask, to: done }
`;

function write(folder: string, path: string, text: string): void {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}

/** What the tour needs in the project, committed. */
export function prepareTour(folder: string): void {
  write(folder, ".agents/workflows/sign-off.yaml", WORKFLOW);
  write(folder, ".agents/cron/nightly.yaml", 'name: nightly\nschedule: "@daily"\ncommand: "true"\n');
  run("git", ["add", "-A"], folder);
  run("git", ["-c", "gc.auto=0", "commit", "-qm", "Add a workflow and a schedule"], folder);
}

/** A day of a team with the full roster, in which every command is given. It may be taken again with a new `day`. */
export async function tour(call: Call, folder: string, day: number): Promise<void> {
  for (const part of [setUp, plan, moveTasks, deliver, remember, talk, automate, look]) await part(call, folder, day);
}

async function setUp(call: Call, _: string, day: number): Promise<void> {
  await call("init");
  await call("agents-md");
  await call("install", { host: "claude" });
  await call("uninstall", { host: "claude" });
  await call("repo");
  const { added } = await call("roster add", { names: ["developer"] });
  await call("roster retire", { agent: added[0] });
  await call("model set", { target: "developer", model: `model-${day}` });
  await call("model get", { target: "developer" });
  await call("model auto", { strong: "large", economy: "small" });
  await call("gates none", { reason: "None is chosen yet." });
  await call("gates setup", { clear: true });
  await call("gates add", { name: "test", command: "test -e .git" });
  await call("gates run");
}

async function plan(call: Call, _: string, day: number): Promise<void> {
  await call("brief add", { text: `Export the reports of day ${day}.` });
  const { criterion } = await call("criteria add", { text: "It exports.", owner: "developer", check: "test -e .git" });
  await call("criteria verify", { id: criterion.id }, "tester");
  await call("criteria reopen", { id: criterion.id });
  await call("tests require", { area: "export", layers: ["unit"], reason: "It has logic." });
  const { test } = await call("tests add", { layer: "unit", area: "export", command: "test -e .git" });
  await call("tests run", { id: test.id }, "developer-1");
  await call("verify");
  await call("tests rm", { id: test.id, reason: "Replaced." });
  await call("criteria rm", { id: criterion.id, reason: "Replaced." });
}

async function moveTasks(call: Call, _: string, day: number): Promise<void> {
  const draft = { role: "developer", title: `Write the header of day ${day}`, body: "One row.", priority: "P0" };
  const task = (await call("task add", draft)).task.id;
  await call("task set", { task, title: `Write the first row of day ${day}` });
  await call("task assign", { task, to: "developer-1" });
  await call("task next", { agent: "developer-1" }, "developer-1");
  await call("task show", { task });
  await call("trace", { id: task });
  await call("packet", { agent: "developer-1" });
  await call("slot renew", { agent: "developer-1" }, "developer-1");
  await call("task release", { task });
  await call("task reclaim", { task, as: "developer-1", reason: "It knows the code." });
  await call("task handback", { task, reason: "It is there already.", recommend: "Drop it." }, "developer-1");
  await call("task set", { task, status: "done", force: "It is there already." });
  await call("override clear", { all: true });
  await call("slot acquire", { agent: "tester" }, "tester");
  await call("slot release", { agent: "tester" }, "tester");
  await call("stop", { agent: "tester" });
  await call("start", { agent: "tester" });
}

async function deliver(call: Call, folder: string, day: number): Promise<void> {
  const by = "developer-1";
  const begin = async (title: string): Promise<string> => {
    const { id } = (await call("task add", { role: "developer", title })).task;
    write((await call("branch start", { task: id, agent: by }, by)).task.worktree, `day-${day}.txt`, title);
    await call("commit", { task: id, type: "feat", deliverable: title, all: true }, by);
    return id;
  };
  const task = await begin(`Add the file of day ${day}`);
  await call("branch setup", { task }, by);
  await call("branch sync", { task }, by);
  await call("scan", { task });
  await call("selfcheck", { task, note: "Added.", test: "test -e .git" }, by);
  await call("review", { task, result: "pass", evidence: "test -e .git", noMerge: true }, "reviewer-1");
  await call("pr merge", { task }, "reviewer-1");
  const dropped = await begin(`Try another file on day ${day}`);
  const { branch } = (await call("task set", { task: dropped, status: "dropped", reason: "Not needed." })).task;
  await call("branch list");
  run("git", ["branch", branch], folder);
  await call("branch archive", { task: dropped });
  await call("gates rm", { name: "test", reason: "Replaced." });
  const skill = { name: `export-${day}`, role: "developer", for: "Exporting a report", steps: "Run the export." };
  const made = await call("skill create", skill, by);
  await call("selfcheck", { task: made.task.id, note: "Written.", test: "test -e .git" }, by);
  await call("review", { task: made.task.id, result: "pass", evidence: "test -e .git" }, "reviewer-1");
  await call("skill share", { name: skill.name, role: "tester" });
}

async function remember(call: Call, _: string, day: number): Promise<void> {
  const by = "developer-1";
  await call("remember", { agent: by, text: `The export of day ${day} needs a retry.`, key: `day-${day}` }, by);
  await call("global", { text: `Reports of day ${day} are in UTC.` });
  await call("recall", { words: ["retry", "socket"] });
  await call("forget", { agent: by, key: `day-${day}` }, by);
  await call("handoff save", { agent: by, text: `Day ${day} is half done.` }, by);
  await call("handoff show", { agent: by });
  await call("log", { text: `Day ${day} went well.` }, by);
  await call("load", { agent: by });
}

async function talk(call: Call, _: string, day: number): Promise<void> {
  const by = "developer-1";
  await call("send", { to: by, text: `Day ${day} has begun.` });
  await call("inbox", { instance: by }, by);
  await call("escalate", { text: "The header is unclear." }, by);
  const question = { text: `Which separator on day ${day}?`, option: ["comma", "tab"], recommend: "comma" };
  await call("answer", { id: (await call("ask", question)).question.id, text: "comma" });
  const access = { text: "It has the fixtures.", allow: `domain:day${day}.example` };
  await call("answer", { id: (await call("ask", access)).question.id, text: "no" });
  await call("ask withdraw", { id: (await call("ask", question)).question.id });
  const { redline } = await call("redline record", { text: "It would delete the reports." }, by);
  await call("redline close", { id: redline.id, reason: "It was a copy." });
  const { id } = (await call("dispute open", { against: "reviewer-1", topic: "Tabs", evidence: "Brief" }, by)).dispute;
  await call("dispute round", { id, evidence: "The criteria" }, "reviewer-1");
  await call("dispute escalate", { id }, by);
  await call("dispute propose", { id, decision: "Commas" });
  for (const member of ["cto", "cfo"]) await call("dispute sign", { id }, member);
  await call("dispute resolve", { id });
  await call("dispute show", { id });
  await call("decision add", { text: `Commas from day ${day} on.` });
}

async function automate(call: Call, folder: string, day: number): Promise<void> {
  const file = "sign-off";
  await call("workflow validate", { file });
  await call("workflow graph", { file });
  const { runId } = await call("workflow run", { file });
  await call("workflow continue", { runId });
  for (const command of ["watch", "unwatch"]) await call(command, { run: runId, for: "a-conversation" });
  await call("workflow trace", { runId });
  await call("workflow cancel", { runId });
  for (const verb of ["disable", "enable", "run", "status"]) await call(`cron ${verb}`, { name: "nightly" });
  const path = `${folder}-backlog/.beads/issues.jsonl`;
  write("/", path, JSON.stringify({ id: `shop-${day}`, title: `Imported on day ${day}`, status: "closed" }));
  await call("import", { path });
}

/** Commands that need no input. */
async function look(call: Call): Promise<void> {
  const lists = "roster gates brief criteria tests task pr slot override ask redline dispute decision model";
  for (const noun of `${lists} skill workflow cron`.split(" ")) await call(`${noun} list`);
  const alone = "status usage map whoami board graph loop pulse parallel sync statusline runs audit links stats";
  for (const command of `${alone} clean doctor archive down`.split(" ")) await call(command);
  const verbs = ["tests plan", "imaging probe", "skill candidates", "workflow clean", "ledger show", "ledger verify"];
  for (const command of verbs) await call(command);
  await call("ledger export", { commit: true });
  await call("completions", { shell: "bash" });
}
