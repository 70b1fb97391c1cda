import { localTime } from "../../../../local-time.ts";
import { duration } from "../../../../team/lanes/usage.ts";
import type { View } from "../../data/catalog.ts";
import { cost } from "../format.ts";
import { ActionButton } from "./actions.tsx";
import { Section, Table } from "./layout.tsx";
import { Age, LaneLink, Status, TaskLink } from "./text.tsx";

type Data = View<"overview">;
type Lane = Data["lanes"][number];

const WORK = { work: "", review: "Review of", plan: "Planning", fix: "Clearing what holds off STOP" };

/** It is another button after each press, so a key that is pressed twice does not undo the first. */
export function LaneSwitch({ agent, stopped, status }: Lane) {
  const verb = stopped ? "Start" : "Stop";
  return (
    <ActionButton key={verb} command={verb.toLowerCase()} input={{ agent }} class="small" label={`${verb} ${agent}`}>
      {stopped && status === "running" ? "Stopping…" : verb}
    </ActionButton>
  );
}

export function LaneWork({ work, task, title, note, standing }: Lane) {
  return (
    <>
      {standing === "idle" && (work || task) && <span class="muted">Last: </span>}
      {work && <span class="muted">{WORK[work]} </span>}
      {task && <TaskLink id={task} title={title} />}
      {note && (
        <span class="muted" title={note}>
          {" "}
          {note}
        </span>
      )}
    </>
  );
}

export function Lanes({ lanes, pauses }: Data) {
  return (
    <Section title="Lanes" aside="A name opens its transcript">
      {pauses.map(({ provider, until = "", outage }) => (
        <p key={provider} class="note warn">
          {provider} is paused for {outage ? "an outage" : "a rate limit"} until {localTime(until)}.
        </p>
      ))}
      <Table
        head={["Lane", "?Status", "*Task", ">For", ">?Worked", ">?Cost", "> "]}
        rows={lanes.map((lane) => {
          const { agent, standing, since, total } = lane;
          return [
            agent,
            <>
              <strong>
                <LaneLink name={agent} />
              </strong>
              <span class="phone-only">
                <Status is={standing} />
              </span>
            </>,
            <Status is={standing} />,
            <div class="clip">
              <LaneWork {...lane} />
            </div>,
            since && <Age of={since} />,
            total && duration(total.ms),
            total && <span class={total.usd === null ? "muted" : ""}>{cost(total)}</span>,
            <LaneSwitch {...lane} />,
          ];
        })}
      />
    </Section>
  );
}
