import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { printTable, run, times } from "./measure.ts";
import { BenchTeam } from "./teams.ts";

const BLOCK = 1000;

/** One state that enters itself until its bound ends the run, which is exit 1. */
function loop(team: BenchTeam, action: object, transitions: number): { at: string }[] {
  const file = `${team.folder}-loop.yaml`;
  const definition = {
    ...{ name: "loop", iterationBound: transitions + 1, initialState: "work", terminalStates: ["done"] },
    states: [{ id: "work", onEnter: [action] }, { id: "done" }],
    transitions: [
      { from: "work", to: "work", guard: "action-ok" },
      { from: "work", to: "done" },
    ],
  };
  writeFileSync(file, JSON.stringify(definition));
  const { program, args, cwd } = team.subject(["workflow", "run", file]);
  run(program, args(0), cwd, 1);
  return JSON.parse(team.teamwork("workflow", "trace", "W-0001", "--limit", "0", "--json")).trail;
}

/** What the command costs with no engine around it. */
function bareShell(): number {
  const started = performance.now();
  for (let round = 0; round < BLOCK; round++) spawnSync("/bin/sh", ["-c", "true"]);
  return (performance.now() - started) / BLOCK;
}

/** Times come from the run's own records, so each figure includes its sync to disk. */
export function workflowTransitions(folder: string, transitions = 10_000): void {
  const cases: [name: string, action: object, own: number][] = [
    ["A note", { kind: "note", options: { message: "tick" } }, 0],
    ["`true` in a shell", { kind: "shell", options: { command: "true" } }, bareShell()],
  ];
  const rows = cases.map(([name, action, own], at) => {
    const trail = loop(new BenchTeam(join(folder, `workflow-${at}`)), action, transitions);
    const each = (from: number, to: number): number =>
      (Date.parse(trail[to]?.at ?? "") - Date.parse(trail[from]?.at ?? "")) / (to - from);
    const [first, last] = [each(0, BLOCK), each(transitions - BLOCK, transitions)];
    const figures = [each(0, transitions) - own, own, first, last].map((value) => `${value.toFixed(2)} ms`);
    return [name, ...figures, times(last / first)];
  });
  printTable(
    `One workflow run of ${transitions.toLocaleString("en")} transitions`,
    ["Each state does", "Overhead a transition", "The action alone", "First 1,000, each", "Last 1,000, each", "Ratio"],
    rows,
  );
}
