import type { View } from "../../data/catalog.ts";
import { submitted, useAction } from "./actions.tsx";
import { ProblemNotice, Section } from "./layout.tsx";
import { Age, Prose, Status, TaskLink, TaskMention } from "./text.tsx";

type Overview = View<"overview">;

function Question({ question }: { question: Overview["questions"][number] }) {
  const { id, kind, text, task, options = [], recommend, early } = question;
  const { run, busy, problem } = useAction();
  const answer = (text?: string) => run("answer", { id, text });
  const offered = [...new Set([...options, ...(recommend ? [recommend] : [])])];
  return (
    <li class="stack">
      <div class="row muted">
        <Status is="wait">{kind === "criterion" ? "Is this true?" : "Question"}</Status>
        <span class="id">{id}</span>
        {task && (
          <span>
            about <TaskLink id={task} />
          </span>
        )}
        {early && <span>Work is still open.</span>}
      </div>
      <p class="lead">
        <Prose text={text} />
      </p>
      <form class="row" onSubmit={(event) => answer(submitted(event).text)}>
        {offered.map((option) => (
          <button
            key={option}
            type="button"
            class={option === recommend ? "primary" : ""}
            onClick={() => answer(option)}
          >
            {option}
            {option === recommend && <small> recommended</small>}
          </button>
        ))}
        <input
          name="text"
          required
          autocomplete="off"
          aria-label={`Your answer to ${id}`}
          placeholder={kind === "criterion" ? "Yes, or no and why" : "Your own answer"}
        />
        <button type="submit" aria-busy={busy}>
          Answer
        </button>
      </form>
      <ProblemNotice problem={problem} />
    </li>
  );
}

function RedLine({ line: { id, lane, task, text, at } }: { line: Overview["redlines"][number] }) {
  const { run, busy, problem } = useAction();
  return (
    <li class="stack">
      <div class="row muted">
        <Status is="blocked">Red line</Status>
        <span class="id">{id}</span>
        <span>
          stops {lane}
          <TaskMention word="at" task={task} />
        </span>
        <Age of={at} ago />
      </div>
      <p class="lead">
        <Prose text={text} />
      </p>
      <form class="row" onSubmit={(event) => run("redline close", { id, ...submitted(event) })}>
        <input
          name="reason"
          required
          autocomplete="off"
          aria-label={`Your decision on ${id}`}
          placeholder="What you decided"
        />
        <button type="submit" aria-busy={busy}>
          Close the line
        </button>
      </form>
      <ProblemNotice problem={problem} />
    </li>
  );
}

export function NeedsYou({ questions, redlines, waiting }: Overview) {
  const shown = questions.length + redlines.length;
  if (waiting === 0) return <Section title="Needs you" aside="Nothing. Questions and red lines appear here." />;
  return (
    <Section
      title="Needs you"
      urgent
      aside={shown < waiting ? `The first ${shown} of ${waiting}` : `${waiting} waiting`}
    >
      <ul class="list needs">
        {redlines.map((line) => (
          <RedLine key={line.id} line={line} />
        ))}
        {questions.map((question) => (
          <Question key={question.id} question={question} />
        ))}
      </ul>
    </Section>
  );
}
