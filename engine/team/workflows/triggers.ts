import type { WorkflowOutline } from "./check.ts";
import type { Action } from "./graph.ts";

type Way = WorkflowOutline["edges"][number];

/**
 * A trigger only names its transition, unless a state has several ways out with no guard. Then each that has a trigger
 * is taken when the person chooses it, and a state that asks nothing is given the question.
 */
export function withTriggers(outline: WorkflowOutline): WorkflowOutline {
  const unguarded = new Map<string, Way[]>();
  for (const way of outline.edges.filter(({ guard }) => guard?.value.kind === "always"))
    unguarded.get(way.from)?.push(way) ?? unguarded.set(way.from, [way]);
  const chosen = new Set<Way>();
  const nodes = outline.nodes.map((node) => {
    const ways = unguarded.get(node.value) ?? [];
    const triggers = [...new Set(ways.flatMap(({ trigger }) => trigger ?? []))];
    const isAsked = node.enter.some(({ value }) => value.kind === "human");
    if (ways.length < 2 || (!isAsked && triggers.length < ways.length)) return node;
    for (const way of ways) chosen.add(way);
    if (isAsked) return node;
    const options = {
      question: `Which way does \${workflow} (\${run}) go from ${node.value}: ${triggers.join(" or ")}?`,
      choices: triggers,
    };
    const question: Action = { kind: "human", options, onError: "fail" };
    return { ...node, enter: [...node.enter, { path: node.path, value: question }] };
  });
  const edges = outline.edges.map((way): Way => {
    const { path, trigger: choice } = way;
    if (choice === undefined || !chosen.has(way)) return way;
    return { ...way, guard: { path: [...path, "trigger"], value: { kind: "choice", options: { choice } } } };
  });
  return { ...outline, nodes, edges };
}
