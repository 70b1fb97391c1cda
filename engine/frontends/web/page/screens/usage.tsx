import type { ComponentChildren } from "preact";
import { duration, type Total } from "../../../../team/lanes/usage.ts";
import type { View } from "../../data/catalog.ts";
import type { Page, Query } from "../../data/paging.ts";
import { clock, compact, cost, dollars, number, tokens, zone } from "../format.ts";
import { type Choice, Choices, Empty, Figures, Heading, Loaded, Pager, Section, Table } from "../parts/layout.tsx";
import { CapMeters } from "../parts/supervisor.tsx";
import { TaskLink } from "../parts/text.tsx";
import { useView } from "../server.ts";

type Data = View<"usage">;

const MEASURES = {
  usd: { label: "Cost", show: dollars },
  tokens: { label: "Tokens", show: compact },
  ms: { label: "Time", show: duration },
};
type Measure = keyof typeof MEASURES;
const NAMES = Object.keys(MEASURES) as Measure[];

function Chart({ steps, stepMs, total, chosen }: Data & { chosen?: string }) {
  const measure = NAMES.find((name) => name === chosen) ?? NAMES.find((name) => total[name] !== null) ?? "ms";
  const { label, show } = MEASURES[measure];
  const most = Math.max(...steps.map((step) => step[measure] ?? 0));
  const time = (at = 0): string => clock(at, stepMs * steps.length);
  return (
    <Section
      title={`${label} per ${duration(stepMs)}`}
      aside={<Choices by="of" chosen={measure} among={NAMES.map((name) => [name, MEASURES[name].label])} />}
    >
      {total[measure] === null ? (
        <Empty text="Unknown." hint="The lanes' host does not report it." />
      ) : (
        <div class="chart">
          <div class="scale">
            <span>{show(most)}</span>
            <span>{show(most / 2)}</span>
            <span>0</span>
          </div>
          <div class="bars">
            {steps.map((step) => {
              const text = `${time(step.at)}: ${show(step[measure] ?? 0)}`;
              return (
                <i
                  key={step.at}
                  role="img"
                  aria-label={text}
                  title={text}
                  style={{ height: `${(100 * (step[measure] ?? 0)) / (most || 1)}%` }}
                />
              );
            })}
          </div>
          <div class="axis">
            <span>{time(steps[0]?.at)}</span>
            <span>
              {time(steps.at(-1)?.at)} {zone()}
            </span>
          </div>
        </div>
      )}
    </Section>
  );
}

const SORTS: Choice[] = [...NAMES.map((name): Choice => [name, MEASURES[name].label]), ["runs", "Runs"]];

function Totals({
  by,
  of,
  pageBy,
  aside,
}: {
  by: string;
  of: Page<Total & { name: string; title?: string }>;
  pageBy?: string;
  aside?: ComponentChildren;
}) {
  return (
    <Section title={`By ${by.toLowerCase()}`} aside={aside}>
      <Table
        head={[`*${by}`, ">?Runs", ">Time", ">Tokens", ">Cost"]}
        rows={of.rows.map((row) => [
          row.name,
          <div class="clip">{row.title ? <TaskLink id={row.name} title={row.title} /> : row.name}</div>,
          number(row.runs),
          duration(row.ms),
          tokens(row),
          cost(row),
        ])}
      />
      <Pager of={of} by={pageBy} />
    </Section>
  );
}

export function Usage({ query }: { query: Query }) {
  return (
    <>
      <Heading
        title="Usage"
        about="Lane runs that have ended. A cost with a + leaves out runs whose host reported none."
      />
      <Loaded from={useView("usage", { ...query, of: undefined })}>
        {(data) =>
          data.total.runs === 0 ? (
            <div class="section">
              <Empty text="No lane has run yet." hint="Usage is recorded for the lanes that `teamwork run` starts." />
            </div>
          ) : (
            <>
              <Figures
                of={[
                  { label: "Cost", value: cost(data.total) },
                  { label: "Tokens", value: tokens(data.total) },
                  { label: "Agent time", value: duration(data.total.ms) },
                  { label: "Runs", value: number(data.total.runs) },
                ]}
              />
              {data.caps && (
                <Section title={data.caps.isRunning ? "Against the caps" : "Against the last supervisor's caps"}>
                  <CapMeters caps={data.caps} />
                </Section>
              )}
              <Chart {...data} chosen={query.of} />
              <div class="columns">
                <Totals
                  by="Task"
                  of={data.byTask}
                  aside={
                    <>
                      Most first, by <Choices by="sort" chosen={data.sort} among={SORTS} />
                    </>
                  }
                />
                <div>
                  <Totals by="Brief" of={data.byBrief} pageBy="briefs" />
                  <Totals by="Role" of={data.byRole} />
                  <Totals by="Model" of={data.byModel} pageBy="models" />
                </div>
              </div>
            </>
          )
        }
      </Loaded>
    </>
  );
}
