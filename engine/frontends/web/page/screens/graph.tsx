import { count } from "../../../../text.ts";
import type { Query } from "../../data/paging.ts";
import { number } from "../format.ts";
import { Diagram } from "../parts/diagram.tsx";
import { Empty, Heading, Loaded, Section } from "../parts/layout.tsx";
import { Prose, Status } from "../parts/text.tsx";
import { href } from "../route.ts";
import { useView } from "../server.ts";

export function Graph({ query }: { query: Query }) {
  return (
    <>
      <Heading
        title="Graph"
        about="An arrow leads to the task that waits. The critical path is the longest chain of open tasks."
      >
        {query.task && <a href={href("graph")}>Whole graph</a>}
      </Heading>
      <Loaded from={useView("graph", query)}>
        {({ nodes, links, layout, path, pathLength, total }) => (
          <Section
            title={query.task ? `Around ${query.task}` : "Dependencies"}
            aside={
              total > nodes.length &&
              `${nodes.length} of ${number(total)} linked tasks; a task's page shows those around it`
            }
          >
            {pathLength > 0 && (
              <p class="note">
                <strong>Critical path, {count(pathLength, "task")}:</strong> <Prose text={path.join(" → ")} />
                {pathLength > path.length && " → …"}
              </p>
            )}
            {nodes.length === 0 ? (
              <Empty text="No task waits for another." hint="`teamwork task set <task> --deps <tasks>` links them." />
            ) : (
              <Diagram layout={layout} links={links}>
                {nodes.map(({ id, title, status, strong }) => (
                  <a
                    key={id}
                    class={`node ${strong ? "strong" : ""}`}
                    aria-current={id === query.task}
                    href={href("task", { id })}
                    title={title}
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
        )}
      </Loaded>
    </>
  );
}
