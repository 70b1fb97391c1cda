import { count } from "../../../../text.ts";
import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import { CheckFold, Criteria, ProofRuns, proofText } from "../parts/checks.tsx";
import { Empty, Heading, Loaded, Pager, Section, Table } from "../parts/layout.tsx";
import { BeforeAndAfter, RunOutput } from "../parts/runs.tsx";
import { Hint, Prose, Status } from "../parts/text.tsx";
import { href } from "../route.ts";
import { useView } from "../server.ts";

type Data = View<"proofs">;

function Lowered({ lowered }: Data) {
  if (lowered.total === 0) return null;
  return (
    <Section title="Look at this first">
      <Table
        head={["Kind", "*What lowered the bar"]}
        rows={lowered.rows.map(({ kind, message, command }) => [
          `${message} ${command}`,
          kind,
          <>
            <p>
              <Prose text={message} />
            </p>
            {command && <code>{command}</code>}
          </>,
        ])}
      />
      <Pager of={lowered} by="lowered" />
    </Section>
  );
}

function Gates({ gates, waiver }: Data) {
  const isSpread = new Set(gates.map(({ base }) => base)).size > 1;
  return (
    <Section title="Gates" aside="Every landing must pass these">
      {gates.length === 0 && <Empty text="The project has no gate." hint={waiver} />}
      {gates.map(({ name, base, command, standing, before, after }) => (
        <CheckFold
          key={`${base} ${name}`}
          id={name}
          standing={standing}
          text={<code>{command}</code>}
          facts={isSpread && `on ${base}`}
        >
          <div class="inset">
            <BeforeAndAfter before={before} after={after} />
          </div>
        </CheckFold>
      ))}
    </Section>
  );
}

function Matrix({ matrix }: Data) {
  const layers = [...new Set(matrix.map(({ layer }) => layer))];
  const cell = (area: string, layer: string) => {
    const found = matrix.find((each) => each.area === area && each.layer === layer);
    if (!found) return <span class="muted">not required</span>;
    return (
      <>
        <Status is={found.standing ?? "missing"} />{" "}
        {found.tests > 0 && <span class="muted">{count(found.tests, "test")}</span>}
      </>
    );
  };
  const areas = [...new Set(matrix.map(({ area }) => area))];
  return (
    <Section title="Test matrix">
      <Table
        head={["Area", ...layers]}
        rows={areas.map((area) => [area, <strong>{area}</strong>, ...layers.map((layer) => cell(area, layer))])}
      />
    </Section>
  );
}

function Tests({ tests }: Data) {
  return (
    <Section title="Tests">
      {tests.total === 0 && (
        <Empty text="No test is registered." hint="`teamwork tests add` registers one for a layer." />
      )}
      {tests.rows.map(({ id, standing, layer, title, command, areas, proof, summary }) => (
        <CheckFold
          key={id}
          id={id}
          standing={standing}
          text={[title && `${title} `, <code>{command}</code>]}
          facts={`${[layer, ...areas].join(", ")}. ${proofText(summary, proof) ?? ""}`}
        >
          <ProofRuns id={id} />
        </CheckFold>
      ))}
      <Pager of={tests} />
    </Section>
  );
}

export function Run({ query: { id = "" } }: { query: Query }) {
  return (
    <>
      <Heading title={id} about={<a href={href("ledger", { id })}>In the ledger</a>} />
      <div class="section whole-output">
        <RunOutput id={id} />
      </div>
    </>
  );
}

export function Proofs({ query }: { query: Query }) {
  return (
    <>
      <Heading
        title="Proofs"
        about={
          <Hint text="Each opens to its output. A proof is stale once the base has changed. `teamwork verify` runs the stale ones again." />
        }
      />
      <Loaded from={useView("proofs", query)}>
        {(data) => (
          <>
            <Lowered {...data} />
            <Criteria {...data} />
            <Gates {...data} />
            <Tests {...data} />
            <Matrix {...data} />
          </>
        )}
      </Loaded>
    </>
  );
}
