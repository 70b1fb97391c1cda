import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { shellWord } from "../../engine/text.ts";
import { ENV, ms, printTable, quantile, run, times } from "./measure.ts";
import { BenchTeam, CLI } from "./teams.ts";

const LANES = 8;
const TASKS = 60;
const TASK_SECONDS = 10;
const STARTS = 40;
const IDLE_SECONDS = 60;

function teamOf(folder: string): BenchTeam {
  const team = new BenchTeam(folder, {}, "ceo,developer,reviewer");
  team.teamwork("gates", "add", "test", "--command", "test -e .git");
  return team;
}

/** A lane that takes its time, then goes through the real commit, self-check and review. It notes when it began. */
function laneFlags(team: BenchTeam, seconds: number): string[] {
  const script = `task=$TEAMWORK_TASK
case $TEAMWORK_WORK in
work)
  : > ${shellWord(`${team.folder}-began-`)}$task
  sleep ${seconds}
  echo $task > $task.txt
  teamwork commit --type feat --deliverable $task --all && teamwork selfcheck $task --note Done. --test 'test -e .git';;
review) teamwork review $task --result pass --evidence 'test -e .git';;
esac`;
  writeFileSync(`${team.folder}-lane.sh`, script);
  return ["--lanes", String(LANES), "--lane-command", `sh ${shellWord(`${team.folder}-lane.sh`)}`];
}

/** With no brief, the run ends with 4 once every task has landed. Gives when the tasks' lanes began and the tasks closed. */
function runToEnd(team: BenchTeam, seconds: number, tasks: number): { began: number; closed: number }[] {
  run(process.execPath, [CLI, "run", ...laneFlags(team, seconds)], team.folder, 4);
  const closed = team.events().filter((event) => event.type === "task.closed");
  if (closed.length !== tasks) throw new Error(`Only ${closed.length} of ${tasks} tasks landed in ${team.folder}.`);
  return closed.map(({ task, time }) => ({ began: statSync(`${team.folder}-began-${task}`).mtimeMs, closed: time }));
}

/** Each task of a chain becomes ready as the one before it lands. The time includes making its worktree. */
function startDelays(folder: string): number[] {
  const team = teamOf(folder);
  team.addChain(STARTS + 1);
  const links = runToEnd(team, 0, STARTS + 1);
  return links.slice(1).map(({ began }, at) => began - (links[at]?.closed ?? 0));
}

/** Six layers of ten, each task waiting for two of the layer before. */
function graphTime(folder: string): { taken: number; bound: number } {
  const team = teamOf(folder);
  const width = 10;
  const above = (at: number, shift: number): string => `node-${at - (at % width) - width + ((at + shift) % width)}`;
  team.addTasks(
    Array.from({ length: TASKS }, (_, at) => ({
      role: "developer",
      title: `Node ${at}`,
      key: `node-${at}`,
      deps: at < width ? [] : [above(at, 0), above(at, 3)],
    })),
  );
  const started = Date.now();
  const last = runToEnd(team, TASK_SECONDS, TASKS).at(-1)?.closed ?? 0;
  return { taken: last - started, bound: Math.max(TASKS / width, TASKS / LANES) * TASK_SECONDS * 1000 };
}

/** Its own processor time and that of the children that it has waited for, from /proc, in milliseconds. */
function cpuOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  const ticks = fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
  return (ticks * 1000) / Number(run("getconf", ["CLK_TCK"], ".").stdout);
}

/** On the team that has just landed the graph, so that there is a history to hold. */
async function idleCost(cwd: string): Promise<{ share: number; mib: number }> {
  const child = spawn(process.execPath, [CLI, "run", "--stay"], { cwd, env: ENV, stdio: "ignore" });
  const { pid = 0 } = child;
  try {
    await sleep(3000);
    const before = cpuOf(pid);
    await sleep(IDLE_SECONDS * 1000);
    const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
    return { share: (cpuOf(pid) - before) / (IDLE_SECONDS * 1000), mib: Number(peak) / 1024 };
  } finally {
    if (child.kill()) await once(child, "exit");
  }
}

export async function supervising(folder: string): Promise<void> {
  const delays = startDelays(join(folder, "supervised-chain"));
  const { taken, bound } = graphTime(join(folder, "supervised-graph"));
  const { share, mib } = await idleCost(join(folder, "supervised-graph"));
  printTable(
    "The supervisor",
    ["Figure", "Measured", "Target"],
    [
      [
        `From ready to the lane's process, 95th percentile of ${STARTS}`,
        `${ms(quantile(delays, 0.95))} (median ${ms(quantile(delays, 0.5))})`,
        "under 500 ms",
      ],
      [
        `${TASKS} tasks of ${TASK_SECONDS} s on ${LANES} lanes, against ${bound / 1000} s`,
        `${(taken / 1000).toFixed(1)} s, ${times(taken / bound)}`,
        "within 1.4x",
      ],
      ["Idle", `${(share * 100).toFixed(2)}% of a core, ${Math.round(mib)} MiB`, "under 1% and 100 MiB"],
    ],
  );
}
