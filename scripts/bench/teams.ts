import { closeSync, mkdirSync, openSync, readFileSync, statSync, writeFileSync, writeSync } from "node:fs";
import { join, resolve } from "node:path";
import { encodeRecord, type Head, headAfter } from "../../engine/ledger/record.ts";
import type { TeamEvent } from "../../engine/team/events.ts";
import { formatId } from "../../engine/team/ids.ts";
import { run, type Subject } from "./measure.ts";

export const CLI = resolve("dist/teamwork.cjs");

/** Those of the full roster that take tasks. */
export const ROLES = [
  "developer",
  "tester",
  "architect",
  "designer",
  "data-engineer",
  "technical-writer",
  "product-manager",
];

export function makeRepository(folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const step of [
    "init -q -b main",
    "config user.name Bench",
    "config user.email bench@example.invalid",
    "commit -q --allow-empty -m start",
  ]) {
    run("git", step.split(" "), folder);
  }
}

/** A team made through the CLI, with worktrees kept beside it. */
export class BenchTeam {
  readonly folder: string;
  readonly tree: string;

  constructor(folder: string, settings: object = {}, agents = "ceo,architect,developer,tester,reviewer,reviewer") {
    this.folder = folder;
    makeRepository(folder);
    this.tree = JSON.parse(this.teamwork("init", "--agents", agents, "--json")).tree;
    const path = join(this.tree, "Settings.json");
    writeFileSync(
      path,
      JSON.stringify({
        ...JSON.parse(readFileSync(path, "utf8")),
        Worktree: { Root: `${folder}-worktrees` },
        ...settings,
      }),
    );
    this.teamwork("sync");
  }

  teamwork(...args: string[]): string {
    return run(process.execPath, [CLI, ...args], this.folder).stdout;
  }

  events(): (TeamEvent & { time: number })[] {
    const records = readFileSync(join(this.tree, "Ledger.jsonl"), "utf8").trimEnd().split("\n");
    return records
      .map((line): { at: string; events: TeamEvent[] } => JSON.parse(line))
      .flatMap(({ at, events }) => events.map((event) => ({ ...event, time: Date.parse(at) })));
  }

  /** Each task waits for the one before. */
  addChain(length: number): void {
    const link = (at: number): string => `link-${at}`;
    this.addTasks(
      Array.from({ length }, (_, at) => ({
        role: "developer",
        title: `Link ${at}`,
        key: link(at),
        deps: at === 0 ? [] : [link(at - 1)],
      })),
    );
  }

  subject(args: string[] | ((round: number) => string[]), extra: Partial<Subject> = {}): Subject {
    return {
      program: process.execPath,
      args: (round) => [CLI, ...(Array.isArray(args) ? args : args(round))],
      cwd: this.folder,
      ...extra,
    };
  }

  /** Small source files, in a hundred folders. They are not committed yet. */
  writeFiles(amount: number): void {
    for (let at = 0; at < amount; at++) {
      mkdirSync(join(this.folder, `src/${at % 100}`), { recursive: true });
      writeFileSync(join(this.folder, `src/${at % 100}/${at}.js`), `export default ${at};\n`);
    }
  }

  addTasks(drafts: readonly object[]): string {
    const file = `${this.folder}-tasks.jsonl`;
    writeFileSync(file, drafts.map((draft) => JSON.stringify(draft)).join("\n"));
    return JSON.parse(this.teamwork("task", "add", "--from", file, "--json")).first;
  }

  /** Every third task waits for the one before, as in the peer's backlog. Returns the first task's id. */
  addOpenTasks(amount: number): string {
    const draft = (at: number): object => ({
      role: "developer",
      title: `Task ${at}`,
      key: `open-${at}`,
      deps: at % 3 === 0 ? [`open-${at - 1}`] : [],
    });
    return this.addTasks(Array.from({ length: amount }, (_, at) => draft(at + 1)));
  }

  /** Writes records straight to the ledger, far faster than a process for each; the engine then checks and replays them. */
  append(records: Iterable<[by: string, events: TeamEvent[]]>): void {
    const ledger = join(this.tree, "Ledger.jsonl");
    const { records: seq, head: hash } = JSON.parse(this.teamwork("ledger", "verify", "--json"));
    let head: Head = { seq, hash, size: statSync(ledger).size };
    const fd = openSync(ledger, "a");
    for (const [by, events] of records) {
      const line = encodeRecord(head, by, Date.now(), events);
      writeSync(fd, line);
      head = headAfter(head, line);
    }
    closeSync(fd);
    this.teamwork("log", "Seeded.");
  }
}

/** Tasks that were added, claimed, run, submitted and accepted: five records each. */
export function* closedHistory(records: number): Generator<[string, TeamEvent[]]> {
  for (let number = 1; number <= records / 5; number++) {
    const [task, pr, runId] = ["T", "P", "R"].map((prefix) => formatId(prefix, number)) as [string, string, string];
    const terms = { role: "developer", title: `Earlier task ${number}`, priority: "P2", deps: [] as string[] } as const;
    const digest = number.toString(16).padStart(64, "0");
    yield ["ceo", [{ type: "task.added", task, ...terms }]];
    yield ["developer-1", [{ type: "task.claimed", task, lane: "developer-1" }]];
    yield [
      "developer-1",
      [{ type: "run.recorded", run: runId, task, purpose: "selfcheck", command: "npm test", exit: 0, ms: 900, digest }],
    ];
    yield ["developer-1", [{ type: "task.submitted", task, pr, tree: digest, note: "Done.", runs: [runId] }]];
    yield [
      "reviewer-1",
      [
        {
          type: "task.closed",
          task,
          pr,
          status: "done",
          how: "accepted",
          owner: "developer-1",
          reviewedBy: ["reviewer-1"],
          ...terms,
        },
      ],
    ];
  }
}
