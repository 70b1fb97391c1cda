import type { View } from "../../data/catalog.ts";
import { href } from "../route.ts";
import { ActionButton } from "./actions.tsx";
import { submitting, useForm } from "./forms.tsx";
import { ProblemNotice, Section } from "./layout.tsx";
import { Asked, Handback, Question } from "./questions.tsx";
import { Age, Command, LaneLink, Prose, TaskMention } from "./text.tsx";

type Overview = View<"overview">;

function RedLine({ line: { id, lane, task, text, at } }: { line: Overview["redlines"][number] }) {
  const form = useForm(`close ${id}`, { reason: "" });
  const reason = form.text("reason");
  const close = () =>
    reason ? form.send("redline close", { id, reason }) : form.refuse("Type what you decided first.");
  const about = (
    <>
      <span class="id">{id}</span>
      <span>
        stops <LaneLink name={lane} />
        <TaskMention word="at" task={task} />
      </span>
      <Age of={at} ago />
    </>
  );
  return (
    <Asked label="Red line" tone="blocked" about={about} text={text}>
      <form class="row" onSubmit={submitting(close)}>
        <input
          {...form.field("reason")}
          autocomplete="off"
          aria-label={`Your decision on ${id}`}
          placeholder="What you decided"
        />
        <button type="submit" aria-busy={form.busy}>
          Close the line
        </button>
      </form>
      <ProblemNotice problem={form.problem} />
    </Asked>
  );
}

function Refusal({ access, means, met }: Overview["optional"]["refusals"][number]) {
  return (
    <Asked
      label="Refused by the sandbox"
      about={<Prose text={`met by ${met.join(", ")}`} />}
      text={`May every sandbox of this team ${means}?`}
    >
      <div class="row">
        <ActionButton command="answer" input={{ id: access, text: "yes" }} label={`Allow ${access}`}>
          Allow
        </ActionButton>
        <ActionButton command="answer" input={{ id: access, text: "no" }} label={`Keep refusing ${access}`}>
          Keep refusing
        </ActionButton>
      </div>
    </Asked>
  );
}

export function NeedsYou({ questions, redlines, steps, waiting, hasAnswers }: Overview) {
  const shown = questions.length + redlines.length + steps.length;
  const count = shown < waiting ? `The first ${shown} of ${waiting}` : `${waiting} waiting`;
  const aside = (
    <>
      <span>{waiting === 0 ? "Nothing. Questions and red lines appear here." : count}</span>
      {hasAnswers && <a href={href("answers")}>Your answers</a>}
    </>
  );
  return (
    <Section title="Needs you" urgent={waiting > 0} aside={aside}>
      <ul class="list">
        {redlines.map((line) => (
          <RedLine key={line.id} line={line} />
        ))}
        {questions.map((question) => (
          <Question key={question.id} question={question} />
        ))}
        {steps.map(({ subject, message, fix }) => (
          <Asked key={fix} label="Only you can do this" about={<span class="id">{subject}</span>} text={message}>
            <Command text={fix} />
          </Asked>
        ))}
      </ul>
    </Section>
  );
}

export function MayDecide({ questions, handbacks, refusals }: Overview["optional"]) {
  if (questions.length + handbacks.length + refusals.length === 0) return null;
  return (
    <Section title="Yours to decide, if you wish" aside="The team does not wait for these.">
      <ul class="list">
        {handbacks.map((each) => (
          <Handback key={each.id} {...each} />
        ))}
        {refusals.map((each) => (
          <Refusal key={each.access} {...each} />
        ))}
        {questions.map((question) => (
          <Question key={question.id} question={question} />
        ))}
      </ul>
    </Section>
  );
}
