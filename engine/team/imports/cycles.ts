import { depId } from "../tasks/task.ts";

/** A task's dependencies. The `firm` ones form no cycle among themselves; `loose` ones may be removed to break one. */
export interface Waits {
  firm: readonly string[];
  loose: string[];
}

interface Visit {
  id: string;
  waits: Waits;
  /** The dependency being followed, counting through `firm` and then `loose`. */
  at: number;
}

/** Takes loose dependencies out, in place, until no cycle is left. Each one taken lay on a cycle. */
export function breakCycles(graph: ReadonlyMap<string, Waits>): [task: string, dep: string][] {
  const cut: [string, string][] = [];
  const cleared = new Set<string>();
  const trail: Visit[] = [];
  const onTrail = new Set<string>();
  const enter = (id: string): void => {
    const waits = graph.get(id);
    if (!waits || cleared.has(id)) return;
    trail.push({ id, waits, at: -1 });
    onTrail.add(id);
  };
  for (const start of graph.keys()) {
    enter(start);
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      const { firm, loose } = top.waits;
      const dep = firm[++top.at] ?? loose[top.at - firm.length];
      if (dep === undefined) {
        cleared.add(top.id);
        onTrail.delete(top.id);
        trail.pop();
      } else if (!onTrail.has(depId(dep))) enter(depId(dep));
      else {
        // Back to the nearest loose link. The tasks beyond it are not cleared, so they are walked again later.
        const last = trail.findLastIndex(({ waits, at }) => at >= waits.firm.length);
        for (const { id } of trail.splice(last + 1)) onTrail.delete(id);
        const step = trail[last];
        if (step) cut.push([step.id, step.waits.loose.splice(step.at-- - step.waits.firm.length, 1).join()]);
      }
    }
  }
  return cut;
}
