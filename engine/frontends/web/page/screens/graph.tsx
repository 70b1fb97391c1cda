import { useState } from "preact/hooks";
import { count } from "../../../../text.ts";
import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import { number } from "../format.ts";
import { Diagram } from "../parts/diagram.tsx";
import { submitting } from "../parts/forms.tsx";
import { Empty, Heading, Loaded, Section } from "../parts/layout.tsx";
import { Prose, Status, TaskLink, toneOf } from "../parts/text.tsx";
import { href } from "../route.ts";
import { useView } from "../server.ts";

type Data = View<"graph">;

function Choose() {
  const [typed, setTyped] = useState("");
  const go = (): void => {
    const digits = /^(?:T-?)?(\d+)$/i.exec(typed.trim())?.[1];
    location.hash = href("graph", { task: digits ? `T-${digits.padStart(4, "0")}` : typed.trim() });
  };
  return (
    <form class="row" onSubmit={submitting(go)}>
      <input
        type="search"
        aria-label="Choose a task"
        placeholder="A task, such as T-0007"
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <button type="submit">Show</button>
    </form>
  );
}

function Chosen({ id, title, status, reason, heldUpBy }: NonNullable<Data["focus"]>) {
  return (
    <Section title="What holds it up" aside={[<TaskLink id={id} title={title} />, <Status is={status} />]}>
      {reason && (
        <p class="note">
          <Prose text={reason} />
        </p>
      )}
      {heldUpBy.length === 0 && <Empty text="No other task does." />}
      <ul class="list tight short">
        {heldUpBy.map((task) => (
          <li key={task.id} class="spread">
            <div class="clip">
              <TaskLink {...task} />
            </div>
            <Status is={task.status} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Picture({ nodes, links, layout, path, pathLength, total, isFull, focus }: Data) {
  return (
    <Section
      title={focus ? `Around ${focus.id}` : "Dependencies"}
      aside={isFull && `${nodes.length} of ${number(total)} linked tasks. Choose any to see those around it.`}
    >
      {pathLength > 0 && !focus && (
        <p class="note">
          <strong>Critical path, {count(pathLength, "task")}:</strong> <Prose text={path.join(" → ")} />
          {pathLength > path.length && " → …"}
        </p>
      )}
      {nodes.length === 0 ? (
        <Empty text="No task waits for another." hint="A task's Edit button links it to others." />
      ) : (
        <Diagram layout={layout} links={links} ids={nodes.map(({ id }) => id)} current={focus?.id}>
          {nodes.map(({ id, title, status, strong }) => (
            <a
              key={id}
              class={`node is-${toneOf(status)} ${strong ? "strong" : ""}`}
              aria-current={id === focus?.id}
              href={id === focus?.id ? href("task", { id }) : href("graph", { task: id })}
              title={title}
              draggable={false}
            >
              <span class="spread">
                <span class="id">{id}</span>
                <Status is={status} />
              </span>
              <bdi class="clip">{title}</bdi>
            </a>
          ))}
        </Diagram>
      )}
    </Section>
  );
}

export function Graph({ query }: { query: Query }) {
  return (
    <>
      <Heading
        title="Graph"
        about="An arrow leads to the task that waits; a dashed one waits only for a review or a start. Choose a task to see what holds it up."
      >
        {query.task && <a href={href("graph")}>Whole graph</a>}
        <Choose />
      </Heading>
      <Loaded from={useView("graph", query)}>
        {(data) => (
          <div class={data.focus ? "columns sided" : ""}>
            <div>
              <Picture {...data} />
            </div>
            <div>{data.focus && <Chosen {...data.focus} />}</div>
          </div>
        )}
      </Loaded>
    </>
  );
}
