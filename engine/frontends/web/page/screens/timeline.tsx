import { duration } from "../../../../team/lanes/usage.ts";
import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import type { Span } from "../../data/timeline.ts";
import { clock, zone } from "../format.ts";
import { type Choice, Choices, Empty, Heading, Loaded, Section } from "../parts/layout.tsx";
import { LaneLink } from "../parts/text.tsx";
import { href } from "../route.ts";
import { useView } from "../server.ts";

const KINDS = {
  work: "Work",
  review: "Review",
  plan: "Plan or prove",
  failed: "Failed or timed out",
  waited: "Held up or stopped",
  lost: "Lost",
  idle: "Idle",
};

/** The kind of bar for each way that a run can go wrong, and its words. */
const TROUBLES: Partial<Record<NonNullable<Span["trouble"]>, [kind: keyof typeof KINDS, words: string]>> = {
  nothing: ["failed", "got nowhere"],
  timeout: ["failed", "timed out"],
  lost: ["lost", "lost"],
  stopped: ["waited", "stopped"],
  "rate-limited": ["waited", "rate-limited"],
  unavailable: ["waited", "provider unavailable"],
};

const WINDOWS: Choice[] = [
  ["", "Fit"],
  ["1", "1 h"],
  ["6", "6 h"],
  ["24", "24 h"],
  ["168", "7 d"],
];

function Tracks({ from, to, lanes }: View<"timeline">) {
  const share = (ms: number): number => (100 * ms) / (to - from);
  return (
    <div class="timeline">
      <span class="muted">{zone()}</span>
      <div class="axis">
        {[0, 1, 2, 3, 4].map((step) => (
          <span key={step}>{clock(from + ((to - from) * step) / 4, to - from)}</span>
        ))}
      </div>
      <span class="muted figure">Idle</span>
      {lanes.map(({ name, spans, idleMs }) => (
        <div key={name} class="lane">
          <strong>
            <LaneLink name={name} />
          </strong>
          <div class="track">
            {spans.map(({ work, task, trouble, laneRun, ...span }) => {
              const [kind, words] = trouble ? (TROUBLES[trouble] ?? ["failed", trouble]) : [work];
              const label = `${name}: ${work} ${task ?? ""} for ${duration(span.to - span.from)}${words ? `, ${words}` : ""}`;
              return (
                <a
                  key={`${span.from} ${span.to} ${task}`}
                  class={`span ${kind}`}
                  href={laneRun ? href("lane", { id: name, run: laneRun }) : href("task", { id: task })}
                  title={label}
                  style={{
                    left: `min(${share(span.from - from)}%, 100% - 4px)`,
                    width: `${share(span.to - span.from)}%`,
                  }}
                >
                  <span>
                    {task ?? work} {words}
                  </span>
                </a>
              );
            })}
          </div>
          <span class="figure">
            <span class="muted optional">{duration(idleMs)} · </span>
            {Math.round(share(idleMs))}%
          </span>
        </div>
      ))}
    </div>
  );
}

export function Timeline({ query }: { query: Query }) {
  const key = Object.entries(KINDS).map(([kind, label]) => (
    <span key={kind}>
      <i class={`swatch ${kind}`} /> {label}
    </span>
  ));
  return (
    <>
      <Heading title="Timeline" about="When each lane worked, and when it stood idle. A bar opens its transcript.">
        <Choices by="hours" chosen={query.hours ?? ""} among={WINDOWS} />
      </Heading>
      <Loaded from={useView("timeline", query)}>
        {(data) => (
          <Section title="Lanes" aside={key}>
            {data.shortened && <p class="note muted">The period is shortened to hold the latest runs only.</p>}
            {data.lanes.some(({ spans }) => spans.length > 0) ? (
              <Tracks {...data} />
            ) : (
              <Empty text="No lane worked in this period." hint="`teamwork run` starts them." />
            )}
          </Section>
        )}
      </Loaded>
    </>
  );
}
