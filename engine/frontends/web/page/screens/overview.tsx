import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import { cost, number } from "../format.ts";
import { Lanes } from "../parts/lanes.tsx";
import { Empty, Figures, Heading, Loaded, Pager, Section } from "../parts/layout.tsx";
import { MayDecide, NeedsYou } from "../parts/needs-you.tsx";
import { SupervisorBar } from "../parts/supervisor.tsx";
import { Age, Command, Prose, Status } from "../parts/text.tsx";
import { href } from "../route.ts";
import { useView } from "../server.ts";
import { STATUS_NAMES } from "./board.tsx";

type Data = View<"overview">;

const QUESTIONS = { CONTINUE: "Why it has not stopped", WAIT: "Why it waits for you", STOP: "Why it has stopped" };

function Verdict({ verdict, reasons, brief }: Data) {
  return (
    <Section title={QUESTIONS[verdict]} aside={<Status is={verdict} />}>
      {verdict === "STOP" && (
        <p class="note">
          Every criterion and test is proved on the base, and no work is open.{" "}
          {brief && <a href={href("report", { id: String(brief.number) })}>Read the report</a>}
        </p>
      )}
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
    <Section title={title} aside={answer.data?.at && <Age of={answer.data.at} ago />}>
      <Loaded from={answer}>
        {({ summary, items, more = 0, error, output, pending }) => (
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
                <Empty text={pending ? "Its command is running." : "Nothing to show."} />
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
  const brief = answer.data?.brief;
  return (
    <>
      <Heading
        title="Overview"
        about={
          answer.data &&
          (brief ? (
            <a class="task-link" href={href("brief", { id: String(brief.number) })}>
              {brief.text}
            </a>
          ) : (
            'No brief yet. "New brief" gives the team one.'
          ))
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
                <MayDecide {...data.optional} />
              </div>
              <div>
                <SupervisorBar {...data.supervisor} />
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
