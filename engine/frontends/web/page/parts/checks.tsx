import type { ComponentChildren } from "preact";
import type { View } from "../../data/catalog.ts";
import { useView } from "../server.ts";
import { Empty, Fold, Loaded, Pager, Section } from "./layout.tsx";
import { BeforeAndAfter, RunFolds } from "./runs.tsx";
import { Age, Prose, Status } from "./text.tsx";

/** A criterion, a test or a gate, which opens to its runs. */
export function CheckFold(props: {
  id: string;
  standing: string;
  text: ComponentChildren;
  facts: ComponentChildren;
  children: ComponentChildren;
}) {
  const summary = (
    <>
      <span class="id">{props.id}</span>
      <div class="wraps">
        {props.text}
        <p class="muted">{props.facts}</p>
      </div>
      <Status is={props.standing} />
    </>
  );
  return <Fold summary={summary}>{props.children}</Fold>;
}

export function ProofRuns({ id }: { id: string }) {
  return (
    <Loaded from={useView("proof", { id })}>
      {({ script, before, after, earlier }) => (
        <div class="inset">
          <BeforeAndAfter before={before} after={after} />
          {script && (
            <Fold summary={<span class="grow">Its script, {script.path}</span>}>
              <pre>{script.contents}</pre>
            </Fold>
          )}
          {earlier.length > 0 && <h3>Earlier runs</h3>}
          <RunFolds runs={earlier} />
        </div>
      )}
    </Loaded>
  );
}

/** A failed run verifies nothing, so whoever asked for it has only run it. */
export const proofText = (summary?: string, proof?: { by: string }): string | undefined =>
  proof && `${summary ?? "It was run"}; run by ${proof.by}.`;

function Criterion({
  id,
  standing,
  text,
  check,
  manual,
  proof,
  answer,
  summary,
}: View<"proofs">["criteria"]["rows"][number]) {
  const said = answer && `${answer.relayed ? "The CEO relayed your answer" : "You answered"}: ${answer.text}`;
  const facts = manual
    ? (said ?? "Only you can confirm it.")
    : [check && <code>{check}</code>, " ", proofText(summary, proof)];
  return (
    <CheckFold id={id} standing={standing} text={<Prose text={text} />} facts={facts}>
      {manual ? (
        <p class="note muted">
          No command proves it.{" "}
          {answer && (
            <>
              It was answered <Age of={answer.at} ago />.
            </>
          )}
        </p>
      ) : (
        <ProofRuns id={id} />
      )}
    </CheckFold>
  );
}

export function Criteria({ criteria }: Pick<View<"proofs">, "criteria">) {
  return (
    <Section title="Criteria">
      {criteria.total === 0 && <Empty text="No criteria yet." hint="The CEO writes them from the brief." />}
      {criteria.rows.map((criterion) => (
        <Criterion key={criterion.id} {...criterion} />
      ))}
      <Pager of={criteria} by="criteria" />
    </Section>
  );
}
