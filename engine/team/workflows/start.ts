import { cannotAnswer, refusal } from "../../failure.ts";
import { oneLine, some } from "../../text.ts";
import type { EventOf, TeamEvent } from "../events.ts";
import { formatId } from "../ids.ts";
import type { Turn } from "../turn.ts";
import type { Graph, Variable } from "./graph.ts";
import { anyRun } from "./lookup.ts";
import { own, type Workflows } from "./state.ts";

type Start = Omit<EventOf<"workflow.started">, "type" | "workflow">;

export function nextRunId({ last }: Workflows): string {
  return formatId("W", last + 1);
}

/** The defaults, overridden by what is given. An undeclared name is refused: it is a typo, or could replace `PATH`. */
export function variablesFor(graph: Graph, given: Record<string, string>): Variable[] {
  const names = graph.vars.map(({ key }) => key);
  const unknown = Object.keys(given).filter((key) => !names.includes(key));
  if (unknown.length > 0) {
    const hint = names.length > 0 ? `Its variables are ${some(names, 20)}.` : "Declare it under `vars` in the file.";
    throw cannotAnswer("unknown-variable", `${graph.name} has no variable ${oneLine(some(unknown), 200)}.`, hint);
  }
  const missing = graph.vars.filter(({ key, command }) => (own(given, key) ?? command) === undefined);
  if (missing.length > 0) {
    const example = JSON.stringify(Object.fromEntries(missing.map(({ key }) => [key, `<${key}>`])));
    const message = `${graph.name} needs a value for ${some(missing.map(({ key }) => key))}.`;
    throw cannotAnswer("missing-variable", message, `Add --vars '${example}'.`);
  }
  return graph.vars.map(({ key, command = "" }) => ({ key, command: own(given, key) ?? command }));
}

export function starting(graph: Graph, start: Start): TeamEvent[] {
  return [
    { type: "workflow.started", workflow: graph.name, ...start },
    { type: "workflow.entered", runId: start.runId, move: 1, state: graph.initial, iteration: 1 },
  ];
}

export interface RunTerms extends Pick<Start, "label" | "key" | "path" | "vars"> {
  runId?: string;
  graphs: [Graph, ...Graph[]];
  driver: string;
  machine?: string;
}

export function decideStartRun(
  { state }: Turn,
  { runId = nextRunId(state.workflows), driver, machine, ...terms }: RunTerms,
): { runId: string; events: TeamEvent[] } {
  if (anyRun(state, runId)) {
    const hint = `Pick another --run-id, or run \`teamwork workflow continue ${runId}\`.`;
    throw refusal("run-exists", `There is already a run ${runId}.`, hint);
  }
  const start = starting(terms.graphs[0], { runId, root: runId, ...terms });
  return { runId, events: [...start, { type: "workflow.driven", runId, driver, machine }] };
}
