import type { ComponentChildren } from "preact";
import { duration } from "../../../../team/lanes/usage.ts";
import { PRIORITIES } from "../../../../team/tasks/task.ts";
import { oneLine } from "../../../../text.ts";
import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import { cost } from "../format.ts";
import { useAction } from "../parts/actions.tsx";
import { Diff, Fold, Runs } from "../parts/evidence.tsx";
import { Empty, Heading, Loaded, ProblemNotice, Section } from "../parts/layout.tsx";
import { Age, Command, Hash, Prose, Status, TaskLink } from "../parts/text.tsx";
import { href } from "../route.ts";
import { useView } from "../server.ts";

type TaskView = View<"task">;

/** A fact that a task does not have is left out. */
function Facts({ of }: { of: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(of).map(([name, value]) =>
        value ? (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}

function points(list: string[] = []) {
  return (
    list.length > 0 && (
      <ol>
        {list.map((point) => (
          <li key={point}>
            <Prose text={point} />
          </li>
        ))}
      </ol>
    )
  );
}

function links(tasks: TaskView["deps"]) {
  return (
    tasks.length > 0 &&
    tasks.map(({ id, title, status }) => (
      <div key={id} class="spread">
        <div class="clip">
          <TaskLink id={id} title={title} />
        </div>
        <Status is={status} />
      </div>
    ))
  );
}

function Assignment({ task: { body, accept, forbid, verify, paths = [] } }: TaskView) {
  const facts = {
    Goal: body && <Prose text={body} />,
    Accept: points(accept),
    Forbidden: points(forbid),
    Verify: verify && <code>{verify}</code>,
    Paths: paths.length > 0 && <code>{paths.join(", ")}</code>,
  };
  return (
    <Section title="Assignment">
      {Object.values(facts).some(Boolean) ? <Facts of={facts} /> : <Empty text="The title is the whole assignment." />}
    </Section>
  );
}

function ReviewRounds({ rounds, task }: TaskView) {
  const isOpen = (id: string) => task.findings?.some((finding) => finding.id === id && finding.open);
  return (
    <Section title="Review">
      {rounds.length === 0 && (
        <Empty text="Not submitted yet." hint="Each round appears here with its verdicts and findings." />
      )}
      <ol class="list">
        {rounds.map(({ seq, by, at, note, commit, verdicts, setbacks }, index) => (
          <li key={seq} class="stack">
            <div class="row">
              <strong>Round {index + 1}</strong>
              <span class="muted">
                {by} submitted {commit && <Hash of={commit} />} <Age of={at} ago />
              </span>
            </div>
            <Prose text={note} />
            {verdicts.map(({ reviewer, result, findings, note }) => (
              <div key={reviewer} class="stack verdict">
                <div class="row">
                  <Status is={result} /> {reviewer} {note && <Prose text={note} />}
                </div>
                {findings.map(({ id, severity, text }) => (
                  <p key={id}>
                    <span class="id">{id}</span>{" "}
                    <span class="muted">
                      {severity}, {isOpen(id) ? "open" : "closed"}
                    </span>{" "}
                    <Prose text={text} />
                  </p>
                ))}
              </div>
            ))}
            {setbacks.map(({ detail }) => (
              <div key={detail} class="verdict">
                <Fold
                  summary={
                    <>
                      <Status is="failed">sent back</Status>
                      <span class="grow">{detail.split("\n", 1)}</span>
                    </>
                  }
                >
                  <pre>{detail}</pre>
                </Fold>
              </div>
            ))}
          </li>
        ))}
      </ol>
    </Section>
  );
}

function Details({ task, closing, next, deps, dependents, total }: TaskView) {
  const { run, problem } = useAction();
  const { id, status, priority, mergeCommit, reason } = task;
  return (
    <Section title="Details" aside={<a href={href("graph", { task: id })}>In the graph</a>}>
      <Facts
        of={{
          Status: <Status is={status} />,
          Priority: closing ? (
            priority
          ) : (
            <fieldset class="choices" aria-label="Priority">
              {PRIORITIES.map((each) => (
                <button
                  key={each}
                  type="button"
                  aria-current={each === priority}
                  onClick={() => run("task set", { task: id, priority: each })}
                >
                  {each}
                </button>
              ))}
            </fieldset>
          ),
          Role: task.role,
          Lane: task.owner,
          Area: task.area,
          Reason: reason && <Prose text={reason} />,
          Branch: !closing && task.branch && <code>{task.branch}</code>,
          Closed: closing && (
            <>
              {closing.how} <Age of={closing.at} ago />
            </>
          ),
          "Landed as": mergeCommit && <Command text={mergeCommit} />,
          "Passed by": (closing?.reviewedBy ?? task.passes)?.join(", "),
          "Waits for": links(deps),
          "Holds up": links(dependents),
          Time: total.runs > 0 && duration(total.ms),
          Cost: total.runs > 0 && cost(total),
          Next: next && <Command text={next} />,
        }}
      />
      <ProblemNotice problem={problem} />
    </Section>
  );
}

function History({ history, task: { id } }: TaskView) {
  return (
    <Section title="History" aside={<a href={href("ledger", { id })}>In the ledger</a>}>
      <ol class="list tight">
        {history.map(({ at, text }, index) => (
          <li key={index} class="spread" title={text}>
            <div class="clip">{text}</div>
            <span class="muted">
              <Age of={at} ago />
            </span>
          </li>
        ))}
      </ol>
    </Section>
  );
}

export function Task({ query: { id = "" } }: { query: Query }) {
  return (
    <Loaded from={useView("task", { id })}>
      {(story) => (
        <>
          <Heading
            title={oneLine(story.task.title)}
            about={
              <>
                <a href={href("board")}>Board</a> / {id}
                {story.task.bug && " · bug"}
              </>
            }
          />
          <div class="columns sided">
            <div>
              <Assignment {...story} />
              <ReviewRounds {...story} />
              <Runs {...story} />
              <Diff id={id} />
            </div>
            <div>
              <Details {...story} />
              <History {...story} />
            </div>
          </div>
        </>
      )}
    </Loaded>
  );
}
