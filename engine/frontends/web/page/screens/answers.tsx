import { useState } from "preact/hooks";
import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import { Empty, Heading, Loaded, Pager, Section } from "../parts/layout.tsx";
import { AnswerForm } from "../parts/questions.tsx";
import { Age, Hint, Prose, TaskMention } from "../parts/text.tsx";
import { useView } from "../server.ts";

function Answer({ id, text, task, options, answer, undo }: View<"answers">["rows"][number]) {
  const [isOpen, setOpen] = useState(false);
  return (
    <li class="stack">
      <div class="row muted">
        <span class="id">{id}</span>
        <span>
          {answer.relayed ? "relayed by the CEO" : "answered"} <Age of={answer.at} ago />
          <TaskMention word="about" task={task} />
        </span>
        {!undo && !isOpen && (
          <button type="button" class="small" aria-label={`Correct ${id}`} onClick={() => setOpen(true)}>
            Correct
          </button>
        )}
      </div>
      <p class="clamp" title={text}>
        <Prose text={text} />
      </p>
      <p class="verdict">
        <strong>
          <Prose text={answer.text} />
        </strong>
      </p>
      {undo && (
        <p class="muted">
          The engine has carried this out. <Hint text={undo} />
        </p>
      )}
      {isOpen && (
        <AnswerForm id={id} options={options} correct placeholder="Your new answer" onDone={() => setOpen(false)} />
      )}
    </li>
  );
}

export function Answers({ query }: { query: Query }) {
  return (
    <>
      <Heading title="Your answers" about="Whoever acted on an answer is told when you correct it." />
      <Loaded from={useView("answers", query)}>
        {(answers) => (
          <Section title="Latest first">
            {answers.rows.length === 0 && <Empty text="You have answered none of these yet." />}
            <ul class="list">
              {answers.rows.map((row) => (
                <Answer key={row.id} {...row} />
              ))}
            </ul>
            <Pager of={answers} />
          </Section>
        )}
      </Loaded>
    </>
  );
}
