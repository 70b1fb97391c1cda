import type { ComponentChildren } from "preact";
import { count } from "../../../../text.ts";
import type { View } from "../../data/catalog.ts";
import { href } from "../route.ts";
import { useReview } from "./comments.tsx";
import { submitting, useForm } from "./forms.tsx";
import { ProblemNotice } from "./layout.tsx";
import { Prose, Status, TaskLink } from "./text.tsx";

export type OpenQuestion = View<"overview">["questions"][number];

interface AnswerTerms {
  id: string;
  options?: string[];
  recommend?: string;
  placeholder?: string;
  /** It replaces an answer. */
  correct?: true;
  onDone?(): void;
}

/** What is typed beside an option goes with it. */
export function AnswerForm({
  id,
  options = [],
  recommend,
  placeholder = "Your own answer",
  correct,
  onDone,
}: AnswerTerms) {
  const form = useForm(`answer ${id}`, { text: "" });
  const answer = async (option?: string): Promise<unknown> => {
    const text = [option, form.text("text")].filter(Boolean).join(": ");
    return text
      ? (await form.send("answer", { id, text, correct })) && onDone?.()
      : form.refuse("Type your answer first.");
  };
  return (
    <>
      <form class="row" onSubmit={submitting(answer)}>
        {[...new Set([...options, ...(recommend ? [recommend] : [])])].map((option) => (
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
          {...form.field("text")}
          autocomplete="off"
          aria-label={`Your answer to ${id}`}
          placeholder={placeholder}
        />
        <button type="submit" aria-busy={form.busy}>
          Answer
        </button>
      </form>
      <ProblemNotice problem={form.problem} />
    </>
  );
}

/** Once changes are typed, there is no approving by mistake and losing them. */
export function ApprovalForm({
  id,
  approve,
  prefix = "",
  unsent = 0,
}: {
  id: string;
  approve: string;
  prefix?: string;
  unsent?: number;
}) {
  const form = useForm(`answer ${id}`, { text: "" });
  const changes = form.text("text");
  const ask = () =>
    changes ? form.send("answer", { id, text: prefix + changes }) : form.refuse("Say what to change first.");
  return (
    <>
      <form class="row" onSubmit={submitting(ask)}>
        <button
          type="button"
          class="primary"
          disabled={Boolean(changes) || unsent > 0}
          onClick={() => form.send("answer", { id, text: "yes" })}
        >
          {approve}
        </button>
        <input
          {...form.field("text")}
          autocomplete="off"
          aria-label={`Your answer to ${id}`}
          placeholder="Or say what to change"
        />
        <button type="submit" aria-busy={form.busy}>
          Ask for changes
        </button>
      </form>
      {unsent > 0 && (
        <p class="muted">You have {count(unsent, "unsent comment")} on its diff. Send or remove each first.</p>
      )}
      <ProblemNotice problem={form.problem} />
    </>
  );
}

function LandingForm({ id, task }: { id: string; task: string }) {
  return <ApprovalForm id={id} approve="Approve and land" prefix="no: " unsent={useReview({ task }).comment.length} />;
}

export function Asked(props: {
  label: string;
  tone?: string;
  about: ComponentChildren;
  text: string;
  children: ComponentChildren;
}) {
  return (
    <li class="stack">
      <div class="row muted">
        <Status is={props.tone ?? "wait"}>{props.label}</Status>
        {props.about}
      </div>
      <p class={props.text.includes("\n") ? "" : "lead"}>
        <Prose text={props.text} />
      </p>
      {props.children}
    </li>
  );
}

export function Question({ question }: { question: OpenQuestion }) {
  const { id, kind, text, quoted, task, options, recommend, early, plan } = question;
  if (plan)
    return (
      <Asked label="Plan" about={<a href={href("brief", { id: String(plan) })}>Brief {plan} in full</a>} text={text}>
        <ApprovalForm id={id} approve="Approve the plan" />
      </Asked>
    );
  if (kind === "approval")
    return (
      <Asked
        label="Approval"
        about={<a href={href("task", { id: task })}>Read its diff</a>}
        text={text.replace(/ To read it: git diff \w+ \w+$/, "")}
      >
        <LandingForm id={id} task={task ?? ""} />
      </Asked>
    );
  const about = (
    <>
      <span class="id">{id}</span>
      {task && (
        <span>
          about <TaskLink id={task} />
        </span>
      )}
      {early && <span>Work is still open.</span>}
    </>
  );
  return (
    <Asked label={kind === "criterion" ? "Is this true?" : "Question"} about={about} text={text}>
      {quoted && <pre class="quoted">{quoted}</pre>}
      <AnswerForm
        id={id}
        options={options}
        recommend={recommend}
        placeholder={kind === "criterion" ? "Why, or why not" : undefined}
      />
    </Asked>
  );
}

export function Handback({
  id,
  title,
  owner,
  reason = "",
  handback,
}: View<"overview">["optional"]["handbacks"][number]) {
  const about = (
    <span>
      by {owner}: <TaskLink id={id} title={title} />
    </span>
  );
  const recommend =
    handback.options[Number(/^(?:option )?(\d+)$/i.exec(handback.recommend)?.[1]) - 1] ?? handback.recommend;
  const offer = handback.options.length > 0 ? "\nOption 1: " : "\nRecommended: ";
  return (
    <Asked label="Handed back" tone="blocked" about={about} text={reason.split(offer)[0] ?? ""}>
      <AnswerForm id={id} options={handback.options} recommend={recommend} placeholder="Your own way" />
    </Asked>
  );
}
