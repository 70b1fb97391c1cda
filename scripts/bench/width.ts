import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { BARE_NODE, ENV, ms, peakMemory, printTable, quantile, race, run, type Subject, times } from "./measure.ts";
import { installPeer, seedPeer } from "./peer.ts";
import { BenchTeam, CLI, ROLES } from "./teams.ts";

const longBody = (at: number): object => ({
  body: `Step ${at} of the plan, in more words than it needs.\n`.repeat(40),
});

const tenDeps = (at: number): object => ({
  deps: at >= 200 ? Array.from({ length: 10 }, (_, dep) => `k${(at * 7 + dep * 13) % 200}`) : [],
});

/** Backlogs that the engine was not shaped around. Each gives the draft of task number `at`. */
const SHAPES: [name: string, size: number, draft: (at: number) => object][] = [
  [
    "1,000, many roles",
    1000,
    (at) => ({ role: ROLES[at % ROLES.length], priority: `P${at % 4}`, paths: [`src/part${at % 90}/**`] }),
  ],
  ["1,000, 2 kB bodies", 1000, longBody],
  ["1,000, 10 deps each", 1000, tenDeps],
  [
    "10,000, many roles",
    10_000,
    (at) => ({ role: ROLES[at % ROLES.length], priority: `P${at % 4}`, paths: [`src/part${at % 90}/**`] }),
  ],
  ["10,000, 2 kB bodies", 10_000, longBody],
  ["10,000, deep chains", 10_000, (at) => ({ deps: at >= 40 ? [`k${at - 40}`] : [] })],
  ["10,000, 10 deps each", 10_000, tenDeps],
  ["100,000", 100_000, (at) => ({ deps: at % 3 === 2 ? [`k${at - 1}`] : [] })],
];

export function acrossShapes(folder: string): void {
  const commands = [
    "task add developer New",
    "task next developer-1",
    "task show T-0007",
    "task set T-0007 --title Renamed",
    "task list",
    "board",
    "pulse",
    "loop",
    "load developer-1",
  ];
  const rows = SHAPES.map(([name, size, draft], shape) => {
    const team = new BenchTeam(join(folder, `shape-${shape}`), { LaneWip: 20 });
    team.teamwork("init", "--roster", "full");
    team.addTasks(
      Array.from({ length: size }, (_, at) => ({
        role: "developer",
        title: `Build part ${at} of the product`,
        key: `k${at}`,
        ...draft(at),
      })),
    );
    const subjects: Subject[] = commands.map((line) =>
      team.subject(line.split(" "), { exit: line === "loop" ? 1 : 0 }),
    );
    const [node = 0, ...own] = race([BARE_NODE, ...subjects], 15);
    const memory = Math.max(...subjects.map((subject) => peakMemory(subject, 0)));
    return [name, ...own.map((time) => times(time / node)), `${Math.round(memory)} MiB`];
  });
  const names = commands.map((line) => `\`${/^(task \w+|\w+)/.exec(line)?.[0]}\``);
  printTable("Other backlogs, in Node starts", ["Open tasks", ...names, "Peak memory"], rows);
}

async function inParallel(
  program: string,
  args: (lane: number, round: number) => string[],
  cwd: string,
): Promise<number> {
  const started = performance.now();
  const lane = async (_: unknown, at: number): Promise<void> => {
    for (let round = 0; round < 10; round++) await promisify(execFile)(program, args(at, round), { cwd, env: ENV });
  };
  await Promise.all(Array.from({ length: 8 }, lane));
  return performance.now() - started;
}

/** Self-check, review and landing, with one `test` as every project command. The base moves first, so each is a real merge. */
function deliveryTime(folder: string, files: number): number {
  const team = new BenchTeam(folder);
  team.writeFiles(files);
  const commit = (cwd: string, file: string): void => {
    writeFileSync(join(cwd, file), file);
    run("git", ["add", "-A"], cwd);
    run("git", ["-c", "gc.auto=0", "commit", "-qm", file], cwd);
  };
  commit(folder, "start.txt");
  team.teamwork("gates", "add", "test", "--command", "test -e .git");
  const rounds = Array.from({ length: 6 }, (_, round) => {
    const { id } = JSON.parse(team.teamwork("task", "add", "developer", `Change ${round}`, "--json")).task;
    commit(
      JSON.parse(team.teamwork("branch", "start", "--agent", "developer", "--task", id, "--json")).task.worktree,
      `task-${round}.txt`,
    );
    commit(folder, `base-${round}.txt`);
    const started = performance.now();
    team.teamwork("selfcheck", id, "--by", "developer", "--note", "Done.", "--test", "test -e .git");
    team.teamwork("review", id, "--by", "reviewer-1", "--result", "pass", "--evidence", "test -e .git");
    return performance.now() - started;
  });
  return quantile(rounds.slice(1), 0.5);
}

export async function underLoad(folder: string): Promise<void> {
  const team = new BenchTeam(join(folder, "load"));
  const [peer, peerFolder] = [installPeer(), join(folder, "load-peer")];
  seedPeer(peer, peerFolder, 0);
  const ours = await inParallel(
    process.execPath,
    (lane, round) => [CLI, "task", "add", "developer", `Task ${lane}.${round}`],
    team.folder,
  );
  const theirs = await inParallel(peer, (lane, round) => ["task", "create", `Task ${lane}.${round}`], peerFolder);
  const bare = await inParallel(BARE_NODE.program, () => BARE_NODE.args(0), ".");
  const kept = JSON.parse(team.teamwork("task", "list", "--json")).total;

  // A lock that nobody touches any more is exactly what a killed holder leaves.
  const leaveLock = (): void => void mkdirSync(join(team.tree, "Runtime/Locks/Write"));
  const [takeover = 0] = race([team.subject(["task", "add", "developer", "After"], { before: leaveLock })], 3);
  printTable(
    "Load and delivery",
    ["Work", "Result"],
    [
      ["8 processes making 80 tasks", `${ms(ours)}, ${kept} kept; the peer ${ms(theirs)} (${times(theirs / ours)})`],
      ["8 processes starting Node 80 times, to do nothing", `${ms(bare)} (${times(theirs / bare)} the peer)`],
      ["The next write after a writer dies holding the lock", ms(takeover)],
      ["Self-check, review and landing, 1,000 files", ms(deliveryTime(join(folder, "files-1000"), 1000))],
      ["The same, 50,000 files", ms(deliveryTime(join(folder, "files-50000"), 50_000))],
    ],
  );
}
