import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import { number } from "../format.ts";
import { ActionButton } from "../parts/actions.tsx";
import { Diagram } from "../parts/diagram.tsx";
import { Empty, Heading, Loaded, Pager, Section, Table } from "../parts/layout.tsx";
import { Question } from "../parts/questions.tsx";
import { RunFolds } from "../parts/runs.tsx";
import { Age, Command, Prose, Status, TaskLink } from "../parts/text.tsx";
import { href } from "../route.ts";
import { useView } from "../server.ts";

export function Workflows({ query }: { query: Query }) {
  return (
    <>
      <Heading title="Workflows" about="Open runs first, then those that have ended." />
      <Loaded from={useView("workflows", query)}>
        {(runs) => (
          <Section title="Runs">
            {runs.total === 0 ? (
              <Empty text="No workflow has run." hint="`teamwork workflow run <name>` starts one." />
            ) : (
              <Table
                head={["*Run", "Status", "State", ">?Moves", "?Started by", ">?Moved"]}
                rows={runs.rows.map(({ runId, workflow, label, status, state, move, by, since }) => [
                  runId,
                  <a class="task-link" href={href("workflow", { id: runId })}>
                    <span class="id">{runId}</span> {workflow} {label && <span class="muted">{label}</span>}
                  </a>,
                  <Status is={status} />,
                  state,
                  number(move),
                  by,
                  <Age of={since} ago />,
                ])}
              />
            )}
            <Pager of={runs} />
          </Section>
        )}
      </Loaded>
    </>
  );
}

function NextStep({ runId, status, questions, tasks, next }: View<"workflow">) {
  if (status !== "waiting" && status !== "lost") return null;
  const mayGoOn =
    status === "lost" ||
    tasks.some((task) => task.status === "done" || task.status === "dropped") ||
    questions.length + tasks.length === 0;
  const aside = mayGoOn && (
    <ActionButton command="workflow continue" input={{ runId }} class="primary">
      Continue
    </ActionButton>
  );
  return (
    <Section title="Next" urgent={questions.length > 0} aside={aside}>
      <ul class="list">
        {questions.map((question) => (
          <Question key={question.id} question={question} />
        ))}
        {tasks.map((task) => (
          <li key={task.id} class="row">
            {task.status === "done" || task.status === "dropped" ? "It waited for" : "It waits for"}{" "}
            <TaskLink {...task} /> <Status is={task.status} />
          </li>
        ))}
        {mayGoOn && next && (
          <li>
            It goes on with <Command text={next} />
          </li>
        )}
      </ul>
    </Section>
  );
}

function Trail({ trail, move }: View<"workflow">) {
  return (
    <Section
      title="Trail"
      aside={move > trail.length ? `The last ${trail.length} of ${number(move)} moves` : "Latest first"}
    >
      <ol class="list">
        {trail.map(({ move, state, iteration, at, actions }) => (
          <li key={move} class="stack">
            <div class="spread">
              <span>
                <span class="id">{move}</span> <strong>{state}</strong>{" "}
                {iteration > 1 && <span class="muted">visit {iteration}</span>}
              </span>
              <span class="muted">
                <Age of={at} ago />
              </span>
            </div>
            {actions.map(({ slot, kind, status, text, command, runs }) => (
              <div key={slot} class="stack verdict">
                <p>
                  <Status is={status}>
                    {kind} {status}
                  </Status>{" "}
                  {!command && text && <Prose text={text} />}
                </p>
                <RunFolds runs={runs} open={status === "failed" && move > (trail[3]?.move ?? 0)} />
              </div>
            ))}
          </li>
        ))}
      </ol>
    </Section>
  );
}

export function Workflow({ query: { id = "" } }: { query: Query }) {
  return (
    <Loaded from={useView("workflow", { id })}>
      {(run) => (
        <>
          <Heading
            title={run.workflow}
            about={
              <>
                <a href={href("workflows")}>Workflows</a> / {id} · started by {run.by} <Age of={run.startedAt} ago />
              </>
            }
          />
          <NextStep {...run} />
          <div class="columns">
            <Section
              title="States"
              aside={
                <>
                  {run.states > run.nodes.length && `${run.nodes.length} of ${run.states}`} <Status is={run.status} />
                </>
              }
            >
              {run.note && <p class="note muted">Note: {run.note}</p>}
              <Diagram layout={run.layout} links={run.links} ids={run.nodes.map((node) => node.id)} current={run.state}>
                {run.nodes.map(({ id, visits }) => (
                  <div
                    key={id}
                    class={`node state ${visits > 0 ? "strong" : "muted"}`}
                    aria-current={id === run.state}
                    title={id}
                  >
                    <bdi class="clip">{id}</bdi>
                    {visits > 0 && <span class="muted">×{number(visits)}</span>}
                  </div>
                ))}
              </Diagram>
            </Section>
            <Trail {...run} />
          </div>
        </>
      )}
    </Loaded>
  );
}
