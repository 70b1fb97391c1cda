import { duration } from "../../../../team/lanes/usage.ts";
import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import { clock } from "../format.ts";
import { type Choice, Choices, Empty, Heading, Loaded, Section } from "../parts/layout.tsx";
import { href } from "../route.ts";
import { useView } from "../server.ts";

const KINDS = { work: "Work", review: "Review", plan: "Plan or prove", failed: "Got nowhere", idle: "Idle" };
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
      <span class="muted">UTC</span>
      <div class="axis">
        {[0, 1, 2, 3, 4].map((step) => (
          <span key={step}>{clock(from + ((to - from) * step) / 4, to - from)}</span>
        ))}
      </div>
      <span class="muted figure">Idle</span>
      {lanes.map(({ name, spans, idleMs }) => (
        <div key={name} class="lane">
          <strong>{name}</strong>
          <div class="track">
            {spans.map(({ work, task, failed, ...span }) => {
              const label = `${name}: ${work} ${task ?? ""} for ${duration(span.to - span.from)}`;
              return (
                <a
                  key={`${span.from} ${span.to} ${task}`}
                  class={`span ${failed ? "failed" : work}`}
                  href={task && href("task", { id: task })}
                  title={label}
                  style={{ left: `${share(span.from - from)}%`, width: `${share(span.to - span.from)}%` }}
                >
                  <span>{task ?? work}</span>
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
      <Heading title="Timeline" about="When each lane worked, and when it stood idle.">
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
