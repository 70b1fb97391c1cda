import { criticalPath } from "../../../team/tasks/graph.ts";
import { depId, type Task } from "../../../team/tasks/task.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import { closings } from "./history.ts";
import { type DiagramLink, layOut } from "./layout.ts";
import type { Query } from "./paging.ts";

const MOST_NODES = 60;
const MOST_LINKS = 150;
const RECENTLY_CLOSED = 20;

function neighboursOf(tasks: Map<string, Task>): Map<string, string[]> {
  const neighbours = new Map<string, string[]>();
  const join = (id: string, other: string): void => {
    const known = neighbours.get(id) ?? [];
    neighbours.set(id, known);
    known.push(other);
  };
  for (const { id, deps } of tasks.values()) {
    for (const dep of deps.map(depId).filter((each) => tasks.has(each))) {
      join(id, dep);
      join(dep, id);
    }
  }
  return neighbours;
}

/** The tasks nearest to the first group, then to each later one, until the picture is full. */
function nearest(groups: string[][], neighbours: Map<string, string[]>): Set<string> {
  const shown = new Set<string>();
  for (const queue of groups.map((group) => [...group])) {
    for (const id of queue) {
      if (shown.size === MOST_NODES) return shown;
      if (shown.has(id)) continue;
      shown.add(id);
      queue.push(...(neighbours.get(id) ?? []).slice(0, MOST_NODES));
    }
  }
  return shown;
}

/** Tasks that wait or are waited for, around the critical path or around one task. */
export async function graph(live: LiveTeam, { task: focus }: Query) {
  const open = live.session.state.tasks;
  const closed = closings(live)
    .slice(-RECENTLY_CLOSED)
    .map(({ event }): Task => ({ ...event, id: event.task }));
  const tasks = new Map([...open.all(), ...closed].map((task) => [task.id, task]));
  const neighbours = neighboursOf(tasks);
  const longest = criticalPath(open);
  const path = longest.length > 1 ? longest : [];
  const groups = focus && tasks.has(focus) ? [[focus]] : [path, ...[...neighbours.keys()].map((id) => [id])];
  const shown = nearest(groups, neighbours);
  const before = new Map(path.map((id, at) => [id, path[at - 1]]));
  const nodes = [...shown].flatMap((id) => tasks.get(id) ?? []);
  const links = nodes
    .flatMap(({ id, deps }) =>
      deps
        .map(depId)
        .filter((dep) => shown.has(dep))
        .map((from): DiagramLink => ({ from, to: id })),
    )
    .map((link) => ({ ...link, strong: before.get(link.to) === link.from }))
    .sort((a, b) => Number(b.strong) - Number(a.strong))
    .slice(0, MOST_LINKS);
  return {
    nodes: nodes.map(({ id, title, status }) => ({ id, title: oneLine(title, 120), status, strong: before.has(id) })),
    links,
    layout: await layOut([...shown], links, { width: 180, height: 56, direction: "LR" }),
    path: path.slice(0, 12),
    pathLength: path.length,
    total: neighbours.size,
  };
}
