import type { Point } from "@dagrejs/dagre";
import type { DiagramLink, Layout, NodeShape } from "./layout.ts";

/** For a graph that is too long or too tall for a screen: its columns are set like words in lines of text. */

const GAP = { x: 64, y: 14, line: 56, edge: 28 };
/** Of a screen, width to height. */
const ASPECT = 1.7;

/** Each group of linked nodes, as columns: a node stands one column after the last that it waits for. */
function columnsOf(ids: readonly string[], links: readonly DiagramLink[]): string[][] {
  const [before, around] = [new Map<string, string[]>(), new Map<string, string[]>()];
  for (const id of ids) for (const map of [before, around]) map.set(id, []);
  for (const { from, to } of links) {
    before.get(to)?.push(from);
    around.get(to)?.push(from);
    around.get(from)?.push(to);
  }
  const depths = new Map<string, number>();
  const depthOf = (id: string): number => {
    if (!depths.has(id)) {
      // Closed tasks can form a ring with open ones.
      depths.set(id, 0);
      depths.set(id, Math.max(-1, ...(before.get(id) ?? []).map(depthOf)) + 1);
    }
    return depths.get(id) ?? 0;
  };
  const placed = new Set<string>();
  return ids.flatMap((first) => {
    const group = new Set(placed.has(first) ? [] : [first]);
    const columns: string[][] = [];
    for (const id of group) {
      placed.add(id);
      for (const other of around.get(id) ?? []) group.add(other);
      columns[depthOf(id)] = [...(columns[depthOf(id)] ?? []), id];
    }
    return columns.filter(Boolean);
  });
}

export function foldedLayout(ids: readonly string[], links: readonly DiagramLink[], node: NodeShape): Layout {
  const [stepX, stepY] = [node.width + GAP.x, node.height + GAP.y];
  const tallest = Math.max(6, Math.ceil(Math.sqrt((ids.length * stepX) / stepY / ASPECT)));
  const columns = columnsOf(ids, links).flatMap((column) =>
    Array.from({ length: Math.ceil(column.length / tallest) }, (_, at) =>
      column.slice(at * tallest, (at + 1) * tallest),
    ),
  );
  const linesOf = (perLine: number): string[][][] =>
    Array.from({ length: Math.ceil(columns.length / perLine) }, (_, at) =>
      columns.slice(at * perLine, (at + 1) * perLine),
    );
  const heightOf = (line: string[][]): number =>
    Math.max(...line.map(({ length }) => length)) * stepY - GAP.y + GAP.line;
  const totalHeight = (perLine: number): number => linesOf(perLine).reduce((sum, line) => sum + heightOf(line), 0);
  let perLine = 1;
  while (perLine < columns.length && perLine * stepX < ASPECT * totalHeight(perLine)) perLine++;

  const places = new Map<string, Point & { lineTop: number }>();
  let lineTop = GAP.edge;
  for (const line of linesOf(perLine)) {
    for (const [across, column] of line.entries())
      for (const [down, id] of column.entries())
        places.set(id, { x: GAP.edge + across * stepX, y: lineTop + down * stepY, lineTop });
    lineTop += heightOf(line);
  }
  const placeOf = (id: string) => places.get(id) ?? { x: 0, y: 0, lineTop: 0 };
  const courses = links.map(({ from, to, label }) => {
    const [start, end] = [placeOf(from), placeOf(to)];
    const [out, into] = [
      { x: start.x + node.width, y: start.y + node.height / 2 },
      { x: end.x, y: end.y + node.height / 2 },
    ];
    const [right, left] = [out.x + GAP.edge - 4, into.x - GAP.edge + 4];
    // A link to another line runs back in the gap above that line.
    const gapY = end.lineTop - GAP.line / 2;
    const back = start.lineTop === end.lineTop ? [] : [right, right - 20, left + 20, left].map((x) => ({ x, y: gapY }));
    const points = [out, { x: right, y: out.y }, ...back, { x: left, y: into.y }, into];
    return { points, label: label ? { x: into.x - GAP.x / 2, y: into.y - 10 } : undefined };
  });
  const corners = ids.map(placeOf).map(({ x, y }) => ({ x, y }));
  return {
    width: perLine * stepX - GAP.x + 2 * GAP.edge,
    height: lineTop - GAP.line + GAP.edge,
    node,
    corners,
    courses,
  };
}
