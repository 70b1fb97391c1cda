import { count } from "../../../../text.ts";
import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import { cost, number } from "../format.ts";
import { Criteria } from "../parts/checks.tsx";
import { Diff } from "../parts/diff.tsx";
import { Opens, WithReason } from "../parts/forms.tsx";
import { Empty, Facts, Heading, Loaded, Pager, Section, Table } from "../parts/layout.tsx";
import { ApprovalForm } from "../parts/questions.tsx";
import { AddTask } from "../parts/task-forms.tsx";
import { Age, LaneLink, Prose, Status, TaskLink } from "../parts/text.tsx";
import { TryIt } from "../parts/try-it.tsx";
import { href } from "../route.ts";
import { useView } from "../server.ts";

type Data = View<"brief">;

const STANDINGS: Partial<Record<Data["status"], string>> = { "plan-waits": "plan waits for you", finished: "STOP" };

const Standing = ({ status }: Pick<Data, "status">) => <Status is={status}>{STANDINGS[status] ?? status}</Status>;

const pullLink = ({ pull }: Pick<Data, "pull">) =>
  pull && (
    <a href={pull.url} target="_blank" rel="noreferrer">
      Pull request {pull.number}
    </a>
  );

export function Briefs({ query }: { query: Query }) {
  return (
    <>
      <Heading title="Briefs" about="All that you have asked for, and where it stands." />
      <Loaded from={useView("briefs", query)}>
        {(briefs) => (
          <Section title="Latest first">
            {briefs.total === 0 ? (
              <Empty text="No brief yet." hint='"New brief" gives the team one.' />
            ) : (
              <Table
                head={["*Brief", "Stands", ">?Landed", ">?Open", ">?Cost", ">?Given"]}
                rows={briefs.rows.map((row) => [
                  row.number,
                  <>
                    <a class="task-link clamp" href={href("brief", { id: String(row.number) })}>
                      <span class="id">{row.number}</span> <bdi>{row.text}</bdi>
                    </a>
                    <p class="row muted">
                      <code>{row.closed?.into ?? row.base}</code>
                      {pullLink(row)}
                      {row.status === "finished" && <a href={href("report", { id: String(row.number) })}>Report</a>}
                    </p>
                  </>,
                  <Standing {...row} />,
                  number(row.landings),
                  number(row.open),
                  row.total && cost(row.total),
                  <Age of={row.at} ago />,
                ])}
              />
            )}
            <Pager of={briefs} />
          </Section>
        )}
      </Loaded>
    </>
  );
}

function Tasks({ tasks, number: brief, closed }: Data) {
  const roles = useView("summary").data?.roles ?? [];
  const add = !closed && (
    <Opens label="Add to it">{(onClose) => <AddTask roles={roles} brief={brief} onClose={onClose} />}</Opens>
  );
  return (
    <Section title="Tasks" aside={add}>
      {tasks.total === 0 ? (
        <Empty text="No task yet." hint="The CEO plans them." />
      ) : (
        <Table
          head={["*Task", "?Lane", "Status"]}
          rows={tasks.rows.map(({ id, title, status, owner, role, deps }) => [
            id,
            <>
              <TaskLink id={id} title={title} />
              {deps.length > 0 && (
                <p class="muted">
                  <Prose text={`after ${deps.join(", ")}`} />
                </p>
              )}
            </>,
            owner ? <LaneLink name={owner} /> : role,
            <Status is={status} />,
          ])}
        />
      )}
      <Pager of={tasks} />
    </Section>
  );
}

function Plan({ question, changes }: Data) {
  if (changes) return <Section title="The plan" aside={`The CEO is to change it: ${changes}`} />;
  if (!question) return null;
  return (
    <Section
      title="The plan waits for you"
      urgent
      aside="No task starts before you approve. You can edit each yourself first."
    >
      <div class="stack note">
        <ApprovalForm id={question.id} approve="Approve the plan" />
      </div>
    </Section>
  );
}

export function Brief({ query }: { query: Query }) {
  const { id = "", page, criteria } = query;
  return (
    <Loaded from={useView("brief", { id, page, criteria })}>
      {(brief) => {
        const { number, text, base, from, closed, landings, total, at } = brief;
        const ending = (verb: string, about: string) => (
          <WithReason
            verb={verb}
            of={`brief ${number}`}
            about={about}
            command={`brief ${verb.toLowerCase()}`}
            input={{ brief: number }}
          />
        );
        return (
          <>
            <Heading title={`Brief ${number}`} about={<a href={href("briefs")}>Briefs</a>}>
              <a class="button" href={href("report", { id })}>
                Report
              </a>
              {!closed && ending("Close", "It ends here. Its criteria that passed stay, as checks on later work.")}
              {!closed &&
                ending("Drop", "Its open tasks and its criteria are given up. Its branch and its commits are kept.")}
            </Heading>
            <div class="columns sided">
              <div>
                <Section title="You asked">
                  <p class="note lead">
                    <Prose text={text} />
                  </p>
                </Section>
                <Plan {...brief} />
                <Criteria criteria={brief.criteria} />
                <Tasks {...brief} />
                <Diff
                  of={{ brief: number }}
                  query={query}
                  outcome={closed ? undefined : "They become the findings of a new task in this brief."}
                />
              </div>
              <div>
                <Section title="Details">
                  <Facts
                    of={{
                      Stands: <Standing {...brief} />,
                      Branch: <code>{base}</code>,
                      "Cut from": from && <code>{from}</code>,
                      Review: pullLink(brief),
                      Reason: closed?.reason,
                      Landed: count(landings, "task"),
                      Cost: total && cost(total),
                      Given: <Age of={at} ago />,
                    }}
                  />
                </Section>
                {!closed && landings > 0 && <TryIt of={{ brief: number }} />}
              </div>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}
