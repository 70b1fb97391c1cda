import { duration } from "../../../../team/lanes/usage.ts";
import { PRIORITIES } from "../../../../team/tasks/task.ts";
import { oneLine } from "../../../../text.ts";
import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import { cost } from "../format.ts";
import { ActionButton } from "../parts/actions.tsx";
import { Diff } from "../parts/diff.tsx";
import { Opens, WithReason } from "../parts/forms.tsx";
import { Empty, Facts, Heading, Loaded, Section } from "../parts/layout.tsx";
import { Handback, Question } from "../parts/questions.tsx";
import { ReviewRounds } from "../parts/rounds.tsx";
import { RunFolds } from "../parts/runs.tsx";
import { EditTask } from "../parts/task-forms.tsx";
import { Age, Command, LaneLink, Prose, Status, TaskLink } from "../parts/text.tsx";
import { TryIt } from "../parts/try-it.tsx";
import { href } from "../route.ts";
import { useView } from "../server.ts";

type TaskView = View<"task">;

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

function Runs({ runs, runCount }: TaskView) {
  return (
    <Section title="Runs" aside={runCount > runs.length && `The last ${runs.length} of ${runCount}`}>
      {runs.length === 0 && (
        <Empty text="Nothing has been run." hint="Each command that the engine runs for this task appears here." />
      )}
      <RunFolds runs={runs} />
    </Section>
  );
}

function Decisions({ task, questions }: TaskView) {
  const { id, title, owner, reason, handback } = task;
  if (questions.length === 0 && !handback) return null;
  return (
    <Section title={questions.length > 0 ? "Needs you" : "Yours to decide, if you wish"} urgent={questions.length > 0}>
      <ul class="list">
        {questions.map((question) => (
          <Question key={question.id} question={question} />
        ))}
        {handback && <Handback {...{ id, title, owner, reason, handback }} />}
      </ul>
    </Section>
  );
}

function Actions({ task, closing, isReverted }: TaskView) {
  const roles = useView("summary").data?.roles ?? [];
  const { id, status, mergeCommit } = task;
  if (closing)
    return mergeCommit && !isReverted ? (
      <WithReason
        verb="Revert"
        of={id}
        about="The inverse of its commit lands, through the gates. That takes as long as they do."
        command="task revert"
        input={{ task: id }}
      />
    ) : null;
  return (
    <>
      {status === "blocked" && (
        <ActionButton command="task set" input={{ task: id, status: "todo" }}>
          Unblock
        </ActionButton>
      )}
      <Opens label="Edit">{(onClose) => <EditTask task={task} roles={roles} onClose={onClose} />}</Opens>
      <WithReason
        verb="Drop"
        of={id}
        about="It will not be done, and tasks that wait for it are held up. Its commits are kept."
        command="task set"
        input={{ task: id, status: "dropped" }}
      />
    </>
  );
}

function outcomeOfComments({ status }: TaskView["task"]): string | undefined {
  if (status === "dropped") return undefined;
  if (status === "done") return "It has landed, so they become the findings of a new task.";
  return status === "review"
    ? "They send it back to its author, as one round of findings."
    : "Its author gets them as findings.";
}

function Details({
  task,
  closing,
  next,
  deps,
  dependents,
  dependentCount,
  total,
  brief,
  laneRuns,
  isReverted,
}: TaskView) {
  const { id, status, priority, mergeCommit, reason } = task;
  return (
    <Section title="Details" aside={<a href={href("graph", { task: id })}>In the graph</a>}>
      <Facts
        of={{
          Status: <Status is={isReverted ? "reverted" : status} />,
          Brief: brief && <a href={href("brief", { id: String(brief) })}>Brief {brief}</a>,
          Priority: closing ? (
            priority
          ) : (
            <fieldset class="choices" aria-label="Priority">
              {PRIORITIES.map((each) => (
                <ActionButton
                  key={each}
                  command="task set"
                  input={{ task: id, priority: each }}
                  isCurrent={each === priority}
                >
                  {each}
                </ActionButton>
              ))}
            </fieldset>
          ),
          Role: task.role,
          Lane: task.owner && <LaneLink name={task.owner} />,
          Reviewer: task.claim && <LaneLink name={task.claim.by} />,
          Transcripts:
            laneRuns.length > 0 &&
            laneRuns.map(({ laneRun, instance, work, ending }) => (
              <p key={laneRun}>
                <LaneLink name={instance} run={ending && laneRun} />{" "}
                <span class="muted">
                  {work}
                  {ending !== "finished" && `, ${ending ?? "under way"}`}
                </span>
              </p>
            )),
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
          "Holds up": dependentCount > 0 && [
            links(dependents),
            dependentCount > dependents.length && `and ${dependentCount - dependents.length} more`,
          ],
          Time: total.runs > 0 && duration(total.ms),
          Cost: total.runs > 0 && cost(total),
          Next: next && <Command text={next} />,
        }}
      />
    </Section>
  );
}

function History({ history, task: { id } }: TaskView) {
  return (
    <Section title="History" aside={<a href={href("ledger", { id })}>In the ledger</a>}>
      <ol class="list tight">
        {history.map(({ at, text }, index) => (
          <li key={index} class="spread" title={text}>
            <div class="clamp">{text}</div>
            <span class="muted">
              <Age of={at} ago />
            </span>
          </li>
        ))}
      </ol>
    </Section>
  );
}

export function Task({ query }: { query: Query }) {
  const { id = "" } = query;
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
          >
            <Actions {...story} />
          </Heading>
          <div class="columns sided">
            <div>
              <Decisions {...story} />
              <Assignment {...story} />
              <ReviewRounds {...story} />
              <Runs {...story} />
              <Diff of={{ task: id }} query={query} outcome={outcomeOfComments(story.task)} />
            </div>
            <div>
              <Details {...story} />
              {story.task.worktree && <TryIt of={{ task: id }} />}
              <History {...story} />
            </div>
          </div>
        </>
      )}
    </Loaded>
  );
}
