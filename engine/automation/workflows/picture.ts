import type { TeamState } from "../../team/state.ts";
import { type Graph, guardText } from "../../team/workflows/graph.ts";
import { anyRun, graphNamed, graphsOf } from "../../team/workflows/lookup.ts";
import { type TrailEntry, trailOf } from "../../team/workflows/trail.ts";
import { lines, mermaidText } from "../../text.ts";

/** A graph as a front end draws it. */
interface Picture {
  initial: string;
  nodes: { id: string; actions: string[]; end?: "done" | "failed" }[];
  edges: { from: string; to: string; guard: string; trigger?: string }[];
}

export function pictureOf({ initial, nodes }: Graph): Picture {
  return {
    initial,
    nodes: nodes.map(({ id, enter, exit, end }) => ({ id, actions: [...enter, ...exit].map(({ kind }) => kind), end })),
    edges: nodes.flatMap(({ id, edges }) =>
      edges.map(({ to, guard, trigger }) => ({ from: id, to, guard: guardText(guard), trigger })),
    ),
  };
}

/** A workflow run's graph and its last 50 visits. Undefined for a lane run. */
export function graphAndTrailOf(state: TeamState, runId: string): { graph: Picture; trail: TrailEntry[] } | undefined {
  const run = anyRun(state, runId);
  if (!run) return undefined;
  return { graph: pictureOf(graphNamed(graphsOf(state, run.root), run.workflow)), trail: trailOf(state, run, 50) };
}

/** Nodes go by number, so that no name can be read as Mermaid. */
export function mermaidOf({ initial, nodes, edges }: Picture): string {
  const numbers = new Map(nodes.map(({ id }, at) => [id, `n${at}`]));
  const label = (text: string): string => `"${mermaidText(text)}"`;
  return lines(
    "flowchart TD",
    `  start((start)) --> ${numbers.get(initial)}`,
    nodes.map(({ id, end }) => `  ${numbers.get(id)}${end ? `([${label(id)}])` : `[${label(id)}]`}`),
    edges.map(({ from, to, guard, trigger }) => {
      const isPlain = guard === "always" || guard === `choice: ${trigger}`;
      const when = trigger === undefined ? !isPlain && guard : `${trigger}${isPlain ? "" : ` [${guard}]`}`;
      return `  ${numbers.get(from)} -->${when ? `|${label(when)}|` : ""} ${numbers.get(to)}`;
    }),
  );
}
