import type { Point } from "@dagrejs/dagre";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { DiagramLink, Layout } from "../../data/layout.ts";

/** A curve that starts and ends on the outer points, and is drawn toward the others. */
function curve([first, ...rest]: Point[]): string {
  const bends = rest.slice(0, -1).map((point, at) => {
    const next = rest[at + 1] as Point;
    const share = at === rest.length - 2 ? 1 : 0.5;
    return `Q${point.x} ${point.y} ${point.x + (next.x - point.x) * share} ${point.y + (next.y - point.y) * share}`;
  });
  return first ? `M${first.x} ${first.y}${bends.join("")}` : "";
}

/** The nodes are ordinary elements over a picture of the links, so that they can be read, searched and focused. */
export function Diagram(props: {
  layout: Layout;
  links: (DiagramLink & { strong: boolean })[];
  children: ComponentChildren[];
}) {
  const { width, height, node, corners, courses } = props.layout;
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const find = (selector: string) => frame.current?.querySelector<HTMLElement>(`.place:has(${selector})`);
    const chief = find("[aria-current=true]") ?? find(".strong");
    const { clientWidth = 0, clientHeight = 0 } = frame.current ?? {};
    if (chief)
      frame.current?.scrollTo(
        chief.offsetLeft + (chief.offsetWidth - clientWidth) / 2,
        chief.offsetTop - clientHeight / 2,
      );
  }, []);
  return (
    <div ref={frame} class="scroll diagram">
      <div style={{ width: `${width}px`, height: `${height}px` }}>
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
          {props.links.map(({ from, to, strong }, at) => {
            const kind = strong ? "strong" : "plain";
            return (
              <path
                key={`${from} ${to}`}
                class={`link ${kind}`}
                d={curve(courses[at]?.points ?? [])}
                marker-end={`url(#${kind})`}
              />
            );
          })}
        </svg>
        {courses.map(
          ({ label }, at) =>
            label && (
              <span key={at} class="link-label" style={{ left: `${label.x}px`, top: `${label.y}px` }}>
                {props.links[at]?.label}
              </span>
            ),
        )}
        {corners.map(({ x, y }, at) => (
          <div
            key={at}
            class="place"
            style={{ left: `${x}px`, top: `${y}px`, width: `${node.width}px`, height: `${node.height}px` }}
          >
            {props.children[at]}
          </div>
        ))}
      </div>
    </div>
  );
}
