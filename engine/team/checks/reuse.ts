import type { Gate } from "../gates/state.ts";
import type { TeamState } from "../state.ts";
import { Subject } from "../subjects.ts";
import { isSteadyPass } from "./flaky.ts";
import { type Check, type CheckRun, hasPassed } from "./run.ts";

/** The same command on the same tree runs once, whoever asks. These say which earlier run is an answer. */

export type Answer = CheckRun & { cached?: boolean };

export interface Asking {
  /** The record at which it was asked. A failure answers only those who asked before it ended, so anyone may try again. */
  since?: number;
  /** The same holds for a pass. */
  fresh?: boolean;
  /** Takes only an isolated run, as STOP does. */
  isolated?: boolean;
  /** Takes only a run in a box. One outside had the user's files and variables to lean on. */
  boxed?: boolean;
  /** Takes only a run with these, since a pass says nothing of whether its tools are on another PATH. */
  tools?: string;
}

export function earlierAnswer(state: TeamState, key: string, asking: Asking): Answer | undefined {
  const { since = Infinity, fresh, isolated, boxed, tools } = asking;
  const all = state
    .past(Subject.runs(key))
    .flatMap(({ seq, event }) => (event.type === "run.recorded" ? { seq, run: event } : []));
  const last = all.findLast(
    ({ run }) => (run.isolated || !isolated) && (run.boxed || !boxed) && (!tools || run.tools === tools),
  );
  if (!last) return undefined;
  const stands = hasPassed(last.run)
    ? isSteadyPass(all.map(({ run }) => run)) && (!fresh || last.seq > since)
    : last === all.at(-1) && last.seq > since;
  return stands ? { ...last.run, cached: true } : undefined;
}

function spelledOut(command: string): string {
  return command.trim().replace(/^(npm|pnpm|yarn) test$/, "$1 run test");
}

/** A check that has a gate's command is that gate: it runs after the gates before it, whose output it may need. */
export function gateFor({ gates }: TeamState, { command, script }: Check): Gate | undefined {
  return gates.list.find((gate) => !script && !gate.awaits && spelledOut(gate.command) === spelledOut(command));
}

const LEFT_BY_TOOLS =
  /(^|\/)(coverage|htmlcov|\.(turbo|nyc_output|cache|\w+_cache|hypothesis))\/$|\.(pyc|tsbuildinfo)$|(^|\/)\.(coverage|eslintcache|DS_Store)$/;

/** Whether an author's check may need these ignored files of the worktree, which no clean checkout has. */
export function needsWorktree(ignored: readonly string[]): boolean {
  return ignored.some((path) => !LEFT_BY_TOOLS.test(path));
}
