import type { Point } from "@dagrejs/dagre";
import { select } from "d3-selection";
import { zoom, zoomIdentity } from "d3-zoom";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

/** Below this, text cannot be read. */
const READABLE = 0.6;
const STEP = 1.5;

/** A picture that is dragged, pinched and zoomed. It is fitted as it opens, and again when its `subject` changes. */
export function Zoomable(props: {
  width: number;
  height: number;
  subject: string;
  keep?: Point;
  children: ComponentChildren;
}) {
  const { width, height, subject, keep } = props;
  const [frame, picture] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const zooming = useMemo(
    () =>
      zoom<HTMLDivElement, unknown>()
        .scaleExtent([0.02, 2])
        .on("zoom", ({ transform: { x, y, k } }) =>
          picture.current?.style.setProperty("transform", `translate(${x}px, ${y}px) scale(${k})`),
        ),
    [],
  );
  const area = () => select(frame.current as HTMLDivElement);
  const fitting = (): number =>
    Math.min(1, (frame.current?.clientWidth ?? 0) / width, (frame.current?.clientHeight ?? 0) / height);
  const show = ({ x, y }: Point, scale: number): void => {
    zooming.transform(area(), zoomIdentity.scale(scale));
    zooming.translateTo(area(), x, y);
  };
  const showAll = (): void => show({ x: width / 2, y: height / 2 }, fitting());
  useLayoutEffect(() => void area().call(zooming), []);
  useLayoutEffect(() => (keep && fitting() < READABLE ? show(keep, READABLE + 0.2) : showAll()), [subject]);
  const reveal = ({ target }: FocusEvent): void => {
    const place =
      target instanceof Element && target.matches(":focus-visible") && target.closest<HTMLElement>(".place");
    if (place)
      zooming.translateTo(area(), place.offsetLeft + place.offsetWidth / 2, place.offsetTop + place.offsetHeight / 2);
  };
  const button = (label: string, sign: string, onClick: () => void) => (
    <button type="button" class="small" data-repeats aria-label={label} onClick={onClick}>
      {sign}
    </button>
  );
  return (
    <div class="zoomable">
      <div class="row zoom">
        {button("Zoom out", "−", () => zooming.scaleBy(area(), 1 / STEP))}
        {button("Zoom in", "+", () => zooming.scaleBy(area(), STEP))}
        {button("Fit", "Fit", showAll)}
      </div>
      <div ref={frame} class="diagram" style={{ height: `${Math.max(200, height + 40)}px` }} onFocusIn={reveal}>
        <div ref={picture} style={{ width: `${width}px`, height: `${height}px` }}>
          {props.children}
        </div>
      </div>
    </div>
  );
}
