import { countsText, hasPassed, outcomeOf } from "../../../../team/checks/run.ts";
import { duration } from "../../../../team/lanes/usage.ts";
import { printable } from "../../../../text.ts";
import type { RunRow } from "../../data/proofs.ts";
import { useView } from "../server.ts";
import { Empty, Fold, Loaded } from "./layout.tsx";
import { Age, Hash, Status } from "./text.tsx";

/** What a command printed when the engine ran it. */
export function RunOutput({ id }: { id: string }) {
  return (
    <Loaded from={useView("output", { id }, { fixed: true })}>
      {({ run, text }) => (
        <>
          <p class="note muted">
            <code>{run.command}</code> {outcomeOf(run)}
            {run.commit && (
              <>
                {" "}
                at <Hash of={run.commit} />
              </>
            )}
            {run.tests && `, with ${countsText(run.tests)}`}, <Age of={run.at} ago />.
            {run.claimed && ` It was claimed to give: ${run.claimed}`}
          </p>
          {text ? (
            <pre class="output">{printable(text)}</pre>
          ) : (
            <Empty text={text === null ? "Its output is not kept on this machine." : "It printed nothing."} />
          )}
        </>
      )}
    </Loaded>
  );
}

export function RunFolds({ runs, open }: { runs: readonly RunRow[]; open?: boolean }) {
  return runs.map((run) => (
    <Fold
      key={run.run}
      open={open}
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
      <RunOutput id={run.run} />
    </Fold>
  ));
}

export function BeforeAndAfter({ before, after }: { before: readonly RunRow[]; after: readonly RunRow[] }) {
  const side = (title: string, runs: readonly RunRow[], none: string) => (
    <section aria-label={title}>
      <h3>{title}</h3>
      {runs.length === 0 ? <Empty text={none} /> : <RunFolds runs={runs} open />}
    </section>
  );
  return (
    <div class="sides">
      {side("Before the work", before, "It was not run on the code from before.")}
      {side("After", after, "It has not been run on the work yet.")}
    </div>
  );
}
