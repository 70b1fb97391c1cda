import { refusal } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { TeamState } from "../state.ts";
import type { RedLine } from "./state.ts";

export function redLineOn(state: TeamState, lane: string): RedLine | undefined {
  return Object.values(state.redlines).find((line) => line.lane === lane);
}

export function redLineAbout(state: TeamState, task: string): RedLine | undefined {
  return Object.values(state.redlines).find((line) => line.task === task);
}

export function closeCommand({ id }: RedLine): string {
  return `teamwork redline close ${id} --by ceo --reason "<what was decided>"`;
}

/** No `--force` gets past a red line. With `task`, one that was drawn at that task stops any lane. */
export function requireNoRedLine(state: TeamState, lane: string, task?: string): void {
  const line = redLineOn(state, lane) ?? (task === undefined ? undefined : redLineAbout(state, task));
  if (!line) return;
  const message = `${line.lane === lane ? lane : task} is stopped at the red line ${line.id}: ${oneLine(line.text, 200)}`;
  throw refusal("red-line", message, `Wait for the CEO to run \`${closeCommand(line)}\`.`);
}
