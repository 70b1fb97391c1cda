import { duration } from "../../../../team/lanes/usage.ts";
import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import { dollars } from "../format.ts";
import { submitting, useForm } from "../parts/forms.tsx";
import { LaneSwitch, LaneWork } from "../parts/lanes.tsx";
import { Empty, Heading, Loaded, ProblemNotice, Section } from "../parts/layout.tsx";
import { Age, Status, TaskMention } from "../parts/text.tsx";
import { Transcript } from "../parts/transcript.tsx";
import { here } from "../route.ts";
import { useView } from "../server.ts";

type Data = View<"lane">;

function Steer({ name, running, messages }: Data) {
  const form = useForm(`message ${name}`, { text: "" });
  const text = form.text("text");
  const send = () => (text ? form.send("send", { to: name, text }) : form.refuse("Type your message first."));
  return (
    <Section title="Message">
      <form class="stack note" onSubmit={submitting(send)}>
        <textarea
          {...form.field("text")}
          rows={3}
          aria-label={`Your message to ${name}`}
          onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && send()}
        />
        <div class="spread">
          <span class="muted">{running ? "It is told at its next command." : "It reads this when it next runs."}</span>
          <button type="submit" class="primary" aria-busy={form.busy}>
            Send
          </button>
        </div>
        <ProblemNotice problem={form.problem} />
      </form>
      <ul class="list tight">
        {messages.toReversed().map(({ number, text, read }) => (
          <li key={number} class="spread">
            <span class="clamp">{text}</span>
            <Status is={read ? "done" : "wait"}>{read ? "read" : "unread"}</Status>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Runs({ runs, running, chosen }: Data & { chosen?: string }) {
  const row = (
    { laneRun, work, task, at }: Omit<Data["runs"][number], "ending" | "ms" | "usd">,
    ending: string,
    facts = "",
  ) => (
    <li key={laneRun}>
      <div class="spread">
        <span>
          <a class="id" href={here({ run: laneRun })} aria-current={laneRun === chosen}>
            {laneRun}
          </a>{" "}
          {work}
          <TaskMention word="on" task={task} />
        </span>
        <Status is={ending} />
      </div>
      <span class="muted">
        <Age of={at} ago />
        {facts}
      </span>
    </li>
  );
  return (
    <Section title="Runs">
      {!running && runs.length === 0 && <Empty text="No supervisor has run it." />}
      <ul class="list tight">
        {running && row({ task: undefined, ...running }, "begun")}
        {runs.map((run) =>
          row(run, run.ending, ` · ${duration(run.ms)}${run.usd === undefined ? "" : ` · ${dollars(run.usd)}`}`),
        )}
      </ul>
    </Section>
  );
}

export function Lane({ query: { id = "", run } }: { query: Query }) {
  return (
    <Loaded from={useView("lane", { id })}>
      {(lane) => {
        const { name, now, elsewhere } = lane;
        const none = elsewhere
          ? `Its transcript is on ${elsewhere}, where it runs.`
          : "It has no transcript on this machine. Only a supervisor keeps one.";
        const transcript = <Transcript lane={name} run={run} none={none} />;
        return (
          <>
            <Heading title={name} about={now && <LaneWork {...now} />}>
              {now && [<Status is={now.standing} />, <LaneSwitch {...now} />]}
            </Heading>
            {name === "supervisor" ? (
              transcript
            ) : (
              <div class="columns sided main-first">
                <div>{transcript}</div>
                <div>
                  {now && <Steer {...lane} />}
                  <Runs {...lane} chosen={run} />
                </div>
              </div>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
