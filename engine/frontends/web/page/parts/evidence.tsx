import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { hasPassed, outcomeOf } from "../../../../team/checks/run.ts";
import { duration } from "../../../../team/lanes/usage.ts";
import { count } from "../../../../text.ts";
import type { View } from "../../data/catalog.ts";
import { useView } from "../server.ts";
import { Empty, Loaded, Section } from "./layout.tsx";
import { Hash, Status } from "./text.tsx";

const FILES_OPEN = 4;
const LINES_OPEN = 200;

/** Its content is made, and so read from the server, only once it is open. */
export function Fold(props: { open?: boolean; summary: ComponentChildren; children: ComponentChildren }) {
  const [open, setOpen] = useState(props.open ?? false);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.summary}</summary>
      {open && props.children}
    </details>
  );
}

const LINE_KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

function Patch(query: { id: string; path: string; commit?: string }) {
  return (
    <Loaded from={useView("patch", query, { fixed: true })}>
      {({ lines, more }) =>
        lines.length === 0 ? (
          <Empty text="No lines to show." hint="The file is empty, binary or over 1 MiB." />
        ) : (
          <pre class="patch">
            {lines.map((line, at) => (
              <span key={at} class={LINE_KINDS[line.charAt(0)]}>{`${line}\n`}</span>
            ))}
            {more > 0 && <span class="hunk">{count(more, "more line")}</span>}
          </pre>
        )
      }
    </Loaded>
  );
}

export function Diff({ id }: { id: string }) {
  const answer = useView("diff", { id });
  const { commit, total = 0 } = answer.data ?? {};
  return (
    <Section
      title="Diff"
      aside={
        commit && (
          <span>
            {count(total, "file")} at <Hash of={commit} />
          </span>
        )
      }
    >
      <Loaded from={answer}>
        {({ files }) => (
          <>
            {total === 0 && <Empty text="No committed change to show." />}
            {files.map(({ path, added, removed }, at) => (
              <Fold
                key={path}
                open={at < FILES_OPEN && added + removed <= LINES_OPEN}
                summary={
                  <>
                    <code class="grow">{path}</code>
                    <span class="good">+{added}</span>
                    <span class="bad">−{removed}</span>
                  </>
                }
              >
                <Patch id={id} path={path} commit={commit} />
              </Fold>
            ))}
            {total > files.length && <Empty text={`${count(total - files.length, "more file")}.`} />}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Output({ id }: { id: string }) {
  return (
    <Loaded from={useView("output", { id }, { fixed: true })}>
      {({ text }) =>
        text ? (
          <pre class="output">{text}</pre>
        ) : (
          <Empty text={text === null ? "Its output is not kept on this machine." : "It printed nothing."} />
        )
      }
    </Loaded>
  );
}

export function Runs({ runs, runCount }: View<"task">) {
  return (
    <Section title="Runs" aside={runCount > runs.length && `The last ${runs.length} of ${runCount}`}>
      {runs.length === 0 && (
        <Empty text="Nothing has been run." hint="Each command that the engine runs for this task appears here." />
      )}
      {runs.map((run) => (
        <Fold
          key={run.run}
          summary={
            <>
              <Status is={hasPassed(run) ? "passed" : "failed"} />
              <span class="id optional">{run.run}</span>
              <span>{run.gate ? `gate ${run.gate}` : run.purpose}</span>
              <code class="grow">{run.command}</code>
              <span class="muted">{run.ms < 1000 ? `${run.ms} ms` : duration(run.ms)}</span>
            </>
          }
        >
          <p class="note muted">
            <code>{run.command}</code> {outcomeOf(run)}
            {run.commit && (
              <>
                {" "}
                at <Hash of={run.commit} />
              </>
            )}
            .{run.claimed && ` It was claimed to give: ${run.claimed}`}
          </p>
          <Output id={run.run} />
        </Fold>
      ))}
    </Section>
  );
}
