import type { Point } from "@dagrejs/dagre";
import type { ComponentChildren } from "preact";
import type { DiagramLink, Layout } from "../../data/layout.ts";
import { Zoomable } from "./zoomable.tsx";

/** How far a link from a node to itself stands out from its side. */
const LOOP = 44;

/** A curve that starts and ends on the outer points, and is drawn toward the others. */
function curve([first, ...rest]: Point[]): string {
  const bends = rest.slice(0, -1).map((point, at) => {
    const next = rest[at + 1] as Point;
    const share = at === rest.length - 2 ? 1 : 0.5;
    return `Q${point.x} ${point.y} ${point.x + (next.x - point.x) * share} ${point.y + (next.y - point.y) * share}`;
  });
  return first ? `M${first.x} ${first.y}${bends.join("")}` : "";
}

function loopAt({ x, y }: Point, { width, height }: Layout["node"]): Layout["courses"][number] {
  const [side, middle] = [x + width, y + height / 2];
  const points = [
    [0, -8],
    [LOOP, -26],
    [LOOP, 26],
    [0, 8],
  ].map(([right = 0, down = 0]) => ({ x: side + right, y: middle + down }));
  return { points, label: { x: side + LOOP + 4, y: middle } };
}

/** The nodes are ordinary elements over a picture of the links, so that they can be read, searched and focused. */
export function Diagram(props: {
  layout: Layout;
  ids: string[];
  /** The node that is kept in view. */
  current?: string;
  links: (DiagramLink & { strong: boolean; dashed?: boolean })[];
  children: ComponentChildren[];
}) {
  const { ids, links, layout } = props;
  const { height, node, corners } = layout;
  const cornerOf = (id = ""): Point | undefined => corners[ids.indexOf(id)];
  const courses = links.map(({ from, to }, at) =>
    from === to ? loopAt(cornerOf(from) ?? { x: 0, y: 0 }, node) : layout.courses[at],
  );
  const loopEnds = links.flatMap(({ from, to, label = "" }, at) =>
    from === to ? (courses[at]?.label?.x ?? 0) + 7 * label.length + 16 : [],
  );
  const width = Math.max(layout.width, ...loopEnds);
  const chief = cornerOf(props.current);
  return (
    <Zoomable
      width={width}
      height={height}
      subject={props.current ?? ""}
      keep={chief && { x: chief.x + node.width / 2, y: chief.y + node.height / 2 }}
    >
      <svg width={width} height={height} aria-hidden="true">
        {["plain", "strong"].map((kind) => (
          <marker
            key={kind}
            id={kind}
            class={kind}
            viewBox="0 0 8 8"
            refX="7"
            refY="4"
            markerWidth="8"
            markerHeight="8"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0 0L8 4L0 8z" />
          </marker>
        ))}
        {links.map(({ from, to, strong, dashed }, at) => {
          const kind = strong ? "strong" : "plain";
          return (
            <path
              key={`${from} ${to}`}
              class={`link ${kind} ${dashed ? "dashed" : ""}`}
              d={curve(courses[at]?.points ?? [])}
              marker-end={`url(#${kind})`}
            />
          );
        })}
      </svg>
      {links.map(({ from, to, label }, at) => {
        const place = courses[at]?.label;
        return (
          label &&
          place && (
            <span
              key={`${from} ${to}`}
              class={`link-label ${from === to ? "beside" : ""}`}
              style={{ left: `${place.x}px`, top: `${place.y}px` }}
            >
              {label}
            </span>
          )
        );
      })}
      {corners.map(({ x, y }, at) => (
        <div
          key={ids[at]}
          class="place"
          style={{ left: `${x}px`, top: `${y}px`, width: `${node.width}px`, height: `${node.height}px` }}
        >
          {props.children[at]}
        </div>
      ))}
    </Zoomable>
  );
}
