import { useView } from "../server.ts";
import { Empty, Loaded, Section } from "./layout.tsx";
import { Age, Status } from "./text.tsx";

/** The server runs the command only when it is due, so asking often is cheap. */
export function Panel({ title, index }: { title: string; index: number }) {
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
