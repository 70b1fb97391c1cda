import { duration } from "../../../../team/lanes/usage.ts";
import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import { cost, number, utc } from "../format.ts";
import { useAction } from "../parts/actions.tsx";
import { Empty, Figures, Heading, Loaded, Pager, ProblemNotice, Section, Table } from "../parts/layout.tsx";
import { NeedsYou } from "../parts/needs-you.tsx";
import { Age, Command, Hint, Prose, Status, TaskLink } from "../parts/text.tsx";
import { href } from "../route.ts";
import { useView } from "../server.ts";
import { STATUS_NAMES } from "./board.tsx";

type Data = View<"overview">;

const QUESTIONS = { CONTINUE: "Why it has not stopped", WAIT: "Why it waits for you", STOP: "Why it has stopped" };

const WORK = { work: "", review: "Review of", plan: "Planning", fix: "Clearing what holds off STOP" };

function Verdict({ verdict, reasons }: Data) {
  return (
    <Section title={QUESTIONS[verdict]} aside={<Status is={verdict} />}>
      {verdict === "STOP" && <Empty text="Every criterion and test is proved on the base, and no work is open." />}
      <ul class="list">
        {reasons.rows.map(({ code, subject, message, fix }) => (
          <li key={`${code} ${subject} ${message}`} class="reason">
            <p class="clamp" title={message}>
              <Prose text={message} />
            </p>
            <Command text={fix} />
          </li>
        ))}
      </ul>
      <Pager of={reasons} />
    </Section>
  );
}

function Lanes({ lanes, supervised, pauses }: Data) {
  const { run, problem } = useAction();
  return (
    <Section
      title="Lanes"
      aside={
        supervised ? (
          "The supervisor is running"
        ) : (
          <span>
            <Hint text="No supervisor; `teamwork up` starts one" />
          </span>
        )
      }
    >
      <ProblemNotice problem={problem} />
      {pauses.map(({ provider, until = "" }) => (
        <p key={provider} class="note warn">
          {provider} is paused for a rate limit until {utc(until)}.
        </p>
      ))}
      <Table
        head={["Lane", "?Status", "*Task", ">For", ">?Worked", ">?Cost", "> "]}
        rows={lanes.map(({ agent, status, stopped, work, task, title, note, since, total }) => {
          const state = stopped && status !== "running" ? "stopped" : status;
          const verb = stopped ? "Start" : "Stop";
          return [
            agent,
            <>
              <strong>{agent}</strong>
              <span class="phone-only">
                <Status is={state} />
              </span>
            </>,
            <Status is={state} />,
            <div class="clip">
              {work && <span class="muted">{WORK[work]} </span>}
              {task && <TaskLink id={task} title={title} />}
              {note && (
                <span class="muted" title={note}>
                  {" "}
                  {note}
                </span>
              )}
            </div>,
            since && <Age of={since} />,
            total && duration(total.ms),
            total && <span class={total.usd === null ? "muted" : ""}>{cost(total)}</span>,
            <button
              type="button"
              class="small"
              aria-label={`${verb} ${agent}`}
              onClick={() => run(stopped ? "start" : "stop", { agent })}
            >
              {verb}
            </button>,
          ];
        })}
      />
    </Section>
  );
}

function News({ news }: Data) {
  return (
    <Section title="Latest" aside={<a href={href("ledger")}>Ledger</a>}>
      {news.length === 0 && <Empty text="Nothing of note lately." />}
      <ul class="list tight">
        {news.map(({ key, at, text }) => (
          <li key={key} class="spread">
            <div class="clip">
              <Prose text={text} />
            </div>
            <span class="muted">
              <Age of={at} ago />
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

/** The server runs the command only when it is due, so asking often is cheap. */
function Panel({ title, index }: { title: string; index: number }) {
  const answer = useView("panel", { index: String(index) }, { fixed: true, everyMs: 1000 });
  return (
    <Section title={title} aside={answer.data && <Age of={answer.data.at} ago />}>
      <Loaded from={answer}>
        {({ summary, items, more = 0, error, output }) => (
          <ul class="list panel">
            {error && (
              <li class="stack">
                <p class="trouble" role="alert">
                  {error}
                </p>
                {output && <pre>{output}</pre>}
              </li>
            )}
            {summary && <li class="muted">{summary}</li>}
            {items.map(({ text, detail, status, href, at }, place) => (
              <li key={place} class="spread">
                <div>
                  {href ? (
                    <a href={href} target="_blank" rel="noreferrer">
                      {text || href}
                    </a>
                  ) : (
                    text
                  )}
                  {detail && <p class="muted">{detail}</p>}
                </div>
                <div class="row muted">
                  {at && <Age of={at} ago />}
                  {status && <Status is={status} />}
                </div>
              </li>
            ))}
            {more > 0 && <li class="muted">and {more} more</li>}
            {!error && !summary && items.length === 0 && (
              <li>
                <Empty text="Nothing to show." />
              </li>
            )}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

export function Overview({ query }: { query: Query }) {
  const answer = useView("overview", query);
  return (
    <>
      <Heading
        title="Overview"
        about={
          answer.data && (answer.data.brief ?? <Hint text={'No brief yet. Give one with `teamwork run "<brief>"`.'} />)
        }
      />
      <Loaded from={answer}>
        {(data) => (
          <>
            <Figures
              of={[
                ...data.counts.map(({ status, count }) => ({
                  label: STATUS_NAMES[status],
                  value: number(count),
                  link: href("board", { status }),
                })),
                { label: "Landed", value: number(data.landed), link: href("board", { status: "done" }) },
                { label: "Cost", value: cost(data.total), link: href("usage") },
              ]}
            />
            <div class="columns">
              <div>
                <NeedsYou {...data} />
                <Lanes {...data} />
              </div>
              <div>
                <Verdict {...data} />
                <News {...data} />
              </div>
            </div>
            <div class="tiles">
              {data.panels.map((title, index) => (
                <Panel key={`${index} ${title}`} title={title} index={index} />
              ))}
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}
