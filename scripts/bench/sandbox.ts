import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../engine/text.ts";
import { ms, printTable, quantile, run } from "./measure.ts";
import { BenchTeam, CLI } from "./teams.ts";

const TASKS = 12;
const GATES = 10;

/** A box has no way out but its output, so the lane prints its times, in milliseconds. */
const LANE = `task=$TEAMWORK_TASK
now() { date +%s%3N; }
case $TEAMWORK_WORK in
work)
  echo "BEGAN $(now)"
  echo $task > $task.txt
  teamwork commit --type feat --deliverable $task --all
  before=$(now); teamwork gates run --fresh; echo "GATES $(($(now) - before))"
  teamwork selfcheck $task --note Done. --test 'test -e .git';;
review) teamwork review $task --result pass --evidence 'test -e .git';;
esac`;

/** Medians over a chain of tasks: from one's landing to the next one's process, and for one gate that does nothing. */
function chainTimes(folder: string, sandbox: string): { start: number; gate: number } {
  const team = new BenchTeam(folder, {}, "ceo,developer,reviewer");
  for (let at = 0; at < GATES; at++) team.teamwork("gates", "add", `gate-${at}`, "--command", "test -e .git");
  team.addChain(TASKS);
  const script = `${folder}-lane.sh`;
  writeFileSync(script, LANE);
  run(process.execPath, [CLI, "run", "--lane-command", `sh ${shellWord(script)}`, "--sandbox", sandbox], folder, 4);
  const log = readFileSync(join(team.tree, "Runtime/Logs/Developer1.log"), "utf8");
  const printed = (name: string): number[] =>
    [...log.matchAll(new RegExp(`^${name} (\\d+)$`, "gm"))].map(([, value]) => Number(value));
  const closed = team.events().filter((event) => event.type === "task.closed");
  const began = printed("BEGAN");
  if (closed.length !== TASKS || began.length !== TASKS) throw new Error(`Not every task landed in ${folder}.`);
  const starts = began.slice(1).map((time, at) => time - (closed[at]?.time ?? 0));
  return { start: quantile(starts, 0.5), gate: quantile(printed("GATES"), 0.5) / GATES };
}

export function inSandbox(folder: string): void {
  const [bare, boxed] = [chainTimes(join(folder, "bare"), "none"), chainTimes(join(folder, "boxed"), "on")];
  const row = (name: string, key: "start" | "gate"): string[] => [
    name,
    ms(bare[key]),
    ms(boxed[key]),
    ms(boxed[key] - bare[key]),
  ];
  printTable(
    "What a box adds; the target is under 100 ms",
    ["Figure", "No box", "Bubblewrap", "Added"],
    [row("From ready to the lane's process", "start"), row("A gate that does nothing", "gate")],
  );
}
