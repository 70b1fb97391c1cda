import { Heading, Loaded, Section, Table } from "../parts/layout.tsx";
import { Status } from "../parts/text.tsx";
import { teamHref, teamId } from "../route.ts";
import { useView } from "../server.ts";

export function Teams() {
  return (
    <>
      <Heading title="Teams" about="Each team that you have made, run or opened on this machine." />
      <Loaded from={useView("teams", {}, { everyMs: 2000 })}>
        {({ rows }) => (
          <Section title="Yours">
            <Table
              head={["*Team", "Supervisor", ">?At work", ">?Open tasks", ">Needs you"]}
              rows={rows.map(({ id, name, root, brief, problem, supervised, paused, running, open, waiting = 0 }) => [
                id,
                <>
                  <a href={teamHref(id, "#/overview")} aria-current={id === teamId()}>
                    <strong>{name}</strong>
                  </a>{" "}
                  <span class="muted">{root}</span>
                  <p class={problem ? "bad" : "clamp"}>{problem ?? brief}</p>
                </>,
                !problem && <Status is={!supervised ? "none" : paused ? "paused" : "running"} />,
                supervised && running,
                open,
                waiting > 0 && <Status is="wait">{waiting}</Status>,
              ])}
            />
          </Section>
        )}
      </Loaded>
    </>
  );
}
