import type { EdgeLabel, GraphLabel, NodeLabel, Point } from "@dagrejs/dagre";
import { foldedLayout } from "./folded.ts";

export interface DiagramLink {
  from: string;
  to: string;
  label?: string;
}

export interface NodeShape {
  width: number;
  height: number;
  direction: "LR" | "TB";
}

/** Each node's top left corner and each link's course, in the order given. */
export interface Layout {
  width: number;
  height: number;
  node: NodeShape;
  corners: Point[];
  courses: { points: Point[]; label?: Point }[];
}

const LABEL_CHAR_WIDTH = 6.5;
const LABEL_HEIGHT = 16;

/** Laying out is slow, and most changes leave a graph's shape alone. */
let last: { key: string; layout: Layout } | undefined;

export async function layOut(ids: readonly string[], links: readonly DiagramLink[], node: NodeShape): Promise<Layout> {
  const key = JSON.stringify([ids, links.map(({ from, to, label }) => [from, to, label]), node]);
  if (last?.key === key) return last.layout;
  const { Graph, layout: arrange } = await import("@dagrejs/dagre");
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ rankdir: node.direction, nodesep: 16, edgesep: 14, ranksep: 40, marginx: 20, marginy: 20 });
  // Numbers stand for the ids, which may be any word, such as `constructor`.
  const names = new Map(ids.map((id, at) => [id, String(at)]));
  for (const name of names.values()) graph.setNode(name, { width: node.width, height: node.height });
  const edges = links.map(({ from, to, label }, at) => {
    const edge: EdgeLabel = label
      ? { width: label.length * LABEL_CHAR_WIDTH, height: LABEL_HEIGHT, labelpos: "c" }
      : {};
    // The page draws a loop by itself, beside its node.
    if (from !== to) graph.setEdge(names.get(from) ?? "", names.get(to) ?? "", edge, String(at));
    return edge;
  });
  if (ids.length > 0) arrange(graph);
  const { width = 0, height = 0 } = graph.graph();
  const corners = [...names.values()].map((name) => {
    const { x = 0, y = 0 } = graph.node(name);
    return { x: x - node.width / 2, y: y - node.height / 2 };
  });
  const courses = edges.map(({ points = [], x, y = 0 }) => ({ points, label: x === undefined ? undefined : { x, y } }));
  last = { key, layout: { width, height, node, corners, courses } };
  return last.layout;
}

/** Beyond this many tasks the layout library takes too long for a live page. */
const MOST_ARRANGED = 60;
/** A picture that is larger than this could not be read once it is fitted to a screen. */
const LARGEST = { width: 2200, height: 1400 };

export async function layOutToFit(
  ids: readonly string[],
  links: readonly DiagramLink[],
  node: NodeShape,
): Promise<Layout> {
  const isSmall = ids.length <= MOST_ARRANGED && links.length <= 2 * MOST_ARRANGED;
  const arranged = isSmall ? await layOut(ids, links, node) : undefined;
  const fits = arranged && arranged.width <= LARGEST.width && arranged.height <= LARGEST.height;
  return fits ? arranged : foldedLayout(ids, links, node);
}
