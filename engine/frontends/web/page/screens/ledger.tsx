import { useState } from "preact/hooks";
import { localTime } from "../../../../local-time.ts";
import { count } from "../../../../text.ts";
import type { Query } from "../../data/paging.ts";
import { number } from "../format.ts";
import { Empty, Heading, Loaded, Pager, type Row, Section, Table } from "../parts/layout.tsx";
import { Age, Hash, Hint, LaneLink, Prose, Status } from "../parts/text.tsx";
import { refine } from "../route.ts";
import { useView } from "../server.ts";

function Verification() {
  const [again, setAgain] = useState("");
  return (
    <Section
      title="Verification"
      aside={
        <button type="button" class="small" onClick={() => setAgain(String(Date.now()))}>
          Verify again
        </button>
      }
    >
      <Loaded from={useView("verification", { again })}>
        {({ intact, records, head, trailers, at, problems, gaps, notes, hint }) => (
          <div class="note stack">
            <p>
              <Status is={intact ? "intact" : "broken"} /> {count(records, "record")} rehashed up to <Hash of={head} />,
              and {count(trailers, "commit trailer")} checked, <Age of={at} ago />.
            </p>
            {problems.map((problem) => (
              <p key={problem} class="bad">
                {problem}
              </p>
            ))}
            {[...gaps, ...notes].map((note) => (
              <p key={note} class="muted">
                {note}
              </p>
            ))}
            {hint && (
              <p>
                <Hint text={hint} />
              </p>
            )}
          </div>
        )}
      </Loaded>
    </Section>
  );
}

export function Ledger({ query }: { query: Query }) {
  const search = (
    <input
      type="search"
      aria-label="Search the records"
      placeholder="Id, agent, kind or word"
      value={query.id ?? ""}
      onInput={(event) => refine({ id: event.currentTarget.value })}
    />
  );
  return (
    <>
      <Heading title="Ledger" about="All that the board shows is a replay of these hash-chained records." />
      <Verification />
      <Section title="Records" aside={search}>
        <Loaded from={useView("ledger", query)}>
          {(records) =>
            records.total === 0 ? (
              <Empty
                text={records.isPartial ? "None of the latest 256 MiB of records has that." : "No record has that."}
              />
            ) : (
              <>
                <Table
                  head={[">No.", "?Time", "?By", "*Events", "?Hash"]}
                  rows={records.rows.flatMap(({ entries, more }, at) =>
                    entries.slice(0, 1).map(
                      ({ seq, by, hash, ...first }): Row => [
                        `${seq} ${query.id && at}`,
                        <span class="id">{number(seq)}</span>,
                        <span class="muted">{localTime(first.at)}</span>,
                        <LaneLink name={by} />,
                        <>
                          {entries.map(({ type, detail }, place) => (
                            <p key={place} class="clamp" title={detail}>
                              <strong>{type}</strong>{" "}
                              <span class="muted">
                                <Prose text={detail} />
                              </span>
                            </p>
                          ))}
                          {more > 0 && <p class="muted">and {count(more, "more event")}</p>}
                        </>,
                        <Hash of={hash} />,
                      ],
                    ),
                  )}
                />
                <Pager of={records} />
              </>
            )
          }
        </Loaded>
      </Section>
    </>
  );
}
