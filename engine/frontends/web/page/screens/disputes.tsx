import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import { Empty, Heading, Loaded, Pager, Section } from "../parts/layout.tsx";
import { Age, Command, LaneLink, Prose, Status, TaskMention } from "../parts/text.tsx";
import { useView } from "../server.ts";

type Data = View<"disputes">;

function Arguments({ said }: Pick<Data["open"]["rows"][number], "said">) {
  return said.map(({ by, did, text }, at) => (
    <p key={at} class="verdict">
      <strong>
        <LaneLink name={by} />
      </strong>{" "}
      <span class="muted">
        {did}
        {text && ":"}
      </span>{" "}
      <Prose text={text} />
    </p>
  ));
}

function Dispute(dispute: Data["open"]["rows"][number]) {
  const { id, status, parties, task, at, topic, said, tribunal, proposal, next } = dispute;
  return (
    <li class="stack">
      <div class="row muted">
        <Status is={status} />
        <span class="id">{id}</span>
        <span>
          {parties.join(" against ")}
          <TaskMention word="on" task={task} />
        </span>
        <Age of={at} ago />
      </div>
      <p class="lead">
        <Prose text={topic} />
      </p>
      <Arguments said={said} />
      {tribunal.length > 0 && <p class="muted">The tribunal is {tribunal.join(", ")}.</p>}
      {proposal && <p class="muted">The proposal is signed by {proposal.signedBy.join(", ")}.</p>}
      <Command text={next} />
    </li>
  );
}

function Decision({
  id,
  kind,
  by,
  signedBy,
  task,
  at,
  topic,
  text,
  reason,
  parties,
  said,
}: Data["decisions"]["rows"][number]) {
  return (
    <li class="stack">
      <div class="row muted">
        <span class="id">{id}</span>
        <span>
          {kind} by {signedBy?.join(", ") ?? by}
          <TaskMention word="on" task={task} />
        </span>
        <Age of={at} ago />
      </div>
      {topic && <strong>{topic}</strong>}
      {parties && <span class="muted">{parties.join(" against ")}</span>}
      <Arguments said={said} />
      <p>
        {kind === "ruling" && <strong>Ruling: </strong>}
        <Prose text={text} />
      </p>
      {reason && (
        <p class="muted">
          <Prose text={reason} />
        </p>
      )}
    </li>
  );
}

export function Disputes({ query }: { query: Query }) {
  return (
    <>
      <Heading title="Disputes" about="Where lanes disagree on evidence, and what was ruled." />
      <Loaded from={useView("disputes", query)}>
        {({ open, decisions }) => (
          <>
            <Section title="Open">
              {open.total === 0 && (
                <Empty
                  text="No dispute is open."
                  hint="A third failed review opens one, and so does `teamwork dispute open`."
                />
              )}
              <ul class="list">
                {open.rows.map((dispute) => (
                  <Dispute key={dispute.id} {...dispute} />
                ))}
              </ul>
              <Pager of={open} by="open" />
            </Section>
            <Section title="Rulings and decisions">
              {decisions.total === 0 && <Empty text="None is on record." hint="`teamwork decision add` records one." />}
              <ul class="list">
                {decisions.rows.map((decision) => (
                  <Decision key={decision.id} {...decision} />
                ))}
              </ul>
              <Pager of={decisions} />
            </Section>
          </>
        )}
      </Loaded>
    </>
  );
}
