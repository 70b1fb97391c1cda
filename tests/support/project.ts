import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect } from "vitest";

export const REPOSITORY = resolve(import.meta.dirname, "../..");
export const CLI = join(REPOSITORY, "dist/teamwork.cjs");

/** Whatever a test is about, it fails on a hint that its reader could not run. */
async function withSoundHints(result, lane) {
  for (const output of [result.stdout, result.stderr].filter((each) => each.includes("teamwork "))) {
    const faults = await (await import("./hints.ts")).faultsInOutput(output, lane);
    if (faults.length > 0) throw new Error(`A hint would not work as printed:\n${faults.join("\n")}`);
  }
  return result;
}

/** A real folder with its own home, driven through the real CLI. Nothing of the machine's settings reaches it. */
export class Project {
  constructor(name = "shop") {
    this.folder = mkdtempSync(join(process.env.TEAMWORK_TESTS_ROOT, "case-"));
    this.root = join(this.folder, name);
    this.home = join(this.folder, "home");
    /** The words to start the CLI behind. */
    this.wrapper = [];
    mkdirSync(this.root);
    this.write(join(this.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
    this.env = {
      PATH: join(process.env.TEAMWORK_TESTS_ROOT, "tools"),
      HOME: this.home,
      GIT_CONFIG_NOSYSTEM: "1",
    };
  }

  /** Starts the CLI. `done` gives `{exit, stdout, stderr, json}`. The last argument may be `{cwd, env, input}`. */
  start(...args) {
    const { cwd = this.root, env, input } = typeof args.at(-1) === "object" ? args.pop() : {};
    const [program, ...words] = [...this.wrapper, process.execPath, CLI, ...args];
    const child = spawn(program, words, { cwd, env: { ...this.env, ...env } });
    child.stdin.on("error", () => {}).end(input);
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        output[stream] += text;
      });
    }
    const done = new Promise((settle) => {
      child.on("close", (exit) => {
        settle({
          exit,
          ...output,
          json: args.includes("--json") && exit !== null ? JSON.parse(output.stdout) : undefined,
        });
      });
    });
    const lane = env?.TEAMWORK_WORK ? env.TEAMWORK_AGENT : undefined;
    return { child, done: done.then((result) => withSoundHints(result, lane)) };
  }

  run(...args) {
    return this.start(...args).done;
  }

  /** Runs with `--json`, expects this exit code, and gives the document. */
  async exits(code, ...args) {
    const result = await this.run("--json", ...args);
    expect(result.exit, `teamwork ${args.join(" ").slice(0, 300)}\n${result.stdout}${result.stderr}`).toBe(code);
    return result.json;
  }

  ok(...args) {
    return this.exits(0, ...args);
  }

  /** Expects a refusal, and gives its `error`. */
  async refused(...args) {
    return (await this.exits(1, ...args)).error;
  }

  /** The last argument may be `{cwd}`. */
  git(...args) {
    const { cwd = this.root } = typeof args.at(-1) === "object" ? args.pop() : {};
    return execFileSync("git", args, { cwd, env: this.env, encoding: "utf8", stdio: "pipe" }).trimEnd();
  }

  write(path, content, options) {
    mkdirSync(dirname(resolve(this.root, path)), { recursive: true });
    writeFileSync(resolve(this.root, path), content, options);
  }

  read(path) {
    return readFileSync(resolve(this.root, path), "utf8");
  }

  /** Writes the files in a checkout and commits them with plain git. */
  commit(files, { cwd = this.root, message = "change" } = {}) {
    for (const [path, content] of Object.entries(files)) this.write(join(cwd, path), content);
    this.git("add", "--", ...Object.keys(files), { cwd });
    this.git("commit", "-qm", message, "--", ...Object.keys(files), { cwd });
    return this.git("rev-parse", "HEAD", { cwd });
  }

  /** A path in the only team's tree. */
  tree(path = "") {
    const teams = join(this.root, ".pi/Teamwork/Teams");
    return join(teams, readdirSync(teams)[0], path);
  }

  records() {
    return this.read(this.tree("Ledger.jsonl"))
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
  }

  events(type) {
    return this.records().flatMap((record) => record.events.filter((event) => event.type === type));
  }

  configure(changes) {
    const settings = JSON.parse(this.read(this.tree("Settings.json")));
    const merged = { ...settings, ...changes, Worktree: { ...settings.Worktree, ...changes.Worktree } };
    this.write(this.tree("Settings.json"), JSON.stringify(merged, null, 2));
  }

  /** Adds a task and starts its branch. */
  async begin({ lane = "developer-1", title = "Work", flags = [] } = {}) {
    const { task } = await this.ok("task", "add", lane.replace(/-\d+$/, ""), title, ...flags);
    return (await this.ok("branch", "start", "--agent", lane, "--task", task.id)).task;
  }

  selfcheck(task, { test = "test -e .git", exit = 0, flags = [] } = {}) {
    return this.exits(exit, "selfcheck", task.id, "--by", task.owner, "--note", "Done.", "--test", test, ...flags);
  }

  /** Takes a new task as far as review. */
  async submit(files, options) {
    const task = await this.begin(options);
    this.commit(files, { cwd: task.worktree });
    return (await this.selfcheck(task)).task;
  }

  pass(task, { by = "reviewer-1", evidence = "test -e .git", exit = 0, flags = [] } = {}) {
    return this.exits(exit, "review", task.id, "--by", by, "--result", "pass", "--evidence", evidence, ...flags);
  }

  /** A pass that is still running, for a test that kills it. */
  startPass(task) {
    return this.start("review", task.id, "--by", "reviewer-1", "--result", "pass", "--evidence", "test -e .git");
  }

  async land(files, options) {
    return (await this.pass(await this.submit(files, options))).task;
  }
}

export function repository({ name, base = "main", files = { "README.md": "# Shop\n" } } = {}) {
  const project = new Project(name);
  project.git("init", "-q", `--initial-branch=${base}`);
  project.commit(files, { message: "start" });
  return project;
}

/** A repository with a team: two developers and two reviewers, unless `agents` says otherwise. */
export async function team({ agents = "ceo,architect,developer,developer,tester,reviewer,reviewer", ...options } = {}) {
  const project = repository(options);
  await project.ok("init", "--agents", agents);
  return project;
}
