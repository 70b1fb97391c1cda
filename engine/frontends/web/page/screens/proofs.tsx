import type { Proof } from "../../../../team/checks/run.ts";
import { count } from "../../../../text.ts";
import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import { Empty, Heading, Loaded, Pager, Section, Table } from "../parts/layout.tsx";
import { Hash, Hint, Prose, Status } from "../parts/text.tsx";
import { useView } from "../server.ts";

type Data = View<"proofs">;

const provedBy = (proof?: Proof) =>
  proof && (
    <>
      {proof.by} at <Hash of={proof.commit} />
    </>
  );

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
            <p>{message}</p>
            {command && <code>{command}</code>}
          </>,
        ])}
      />
      <Pager of={lowered} by="lowered" />
    </Section>
  );
}

function Criteria({ criteria }: Data) {
  return (
    <Section title="Criteria">
      {criteria.total === 0 ? (
        <Empty
          text="No criteria yet."
          hint="The CEO writes them from the brief; `teamwork criteria add` records one."
        />
      ) : (
        <Table
          head={["Id", "Standing", "*Must be true", "?Owner", "?Verified by"]}
          rows={criteria.rows.map(({ id, standing, text, check, manual, owner, proof, answer, summary }) => [
            id,
            <span class="id">{id}</span>,
            <Status is={standing} />,
            <>
              <Prose text={text} />
              <p class="muted">{manual ? "Only the person can confirm it." : check && <code>{check}</code>}</p>
              {proof && <p class="muted">{summary}</p>}
            </>,
            owner,
            answer ? "the person" : provedBy(proof),
          ])}
        />
      )}
      <Pager of={criteria} by="criteria" />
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
      {tests.total === 0 ? (
        <Empty text="No test is registered." hint="`teamwork tests add` registers one for a layer." />
      ) : (
        <Table
          head={["Id", "Standing", "?Layer", "*Command", "?Areas", "?Run by"]}
          rows={tests.rows.map(({ id, standing, layer, title, command, areas, proof, summary }) => [
            id,
            <span class="id">{id}</span>,
            <Status is={standing} />,
            layer,
            <>
              {title && <p>{title}</p>}
              <code>{command}</code>
              {proof && <p class="muted">{summary}</p>}
            </>,
            areas.join(", "),
            provedBy(proof),
          ])}
        />
      )}
      <Pager of={tests} />
    </Section>
  );
}

export function Proofs({ query }: { query: Query }) {
  return (
    <>
      <Heading
        title="Proofs"
        about={<Hint text="A proof is stale once the base has changed. `teamwork verify` runs the stale ones again." />}
      />
      <Loaded from={useView("proofs", query)}>
        {(data) => (
          <>
            <Lowered {...data} />
            <Criteria {...data} />
            <Matrix {...data} />
            <Tests {...data} />
          </>
        )}
      </Loaded>
    </>
  );
}
