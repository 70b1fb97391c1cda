import type { Query } from "../../data/paging.ts";
import { Empty, Heading, Loaded, Pager, Section, Table } from "../parts/layout.tsx";
import { Age, LaneLink, Prose, Status, TaskLink } from "../parts/text.tsx";
import { useView } from "../server.ts";

export function Reviews({ query }: { query: Query }) {
  return (
    <>
      <Heading title="Reviews" about="In the order that reviewers take them: by priority, then the longest waiting." />
      <Loaded from={useView("reviews", query)}>
        {(queue) => (
          <Section title="Queue">
            {queue.total === 0 ? (
              <Empty text="Nothing waits for review." hint="A task comes here once its self-check passes." />
            ) : (
              <Table
                head={["*Task", "?Priority", "?Author", ">?Round", "Reviewer", ">Waited"]}
                rows={queue.rows.map(
                  ({ id, title, priority, owner, round, claimedBy, approved, needsYou, passes, since, reason }) => [
                    id,
                    <>
                      <TaskLink id={id} title={title} />
                      {reason && <p class="muted">{reason}</p>}
                    </>,
                    <span class={`priority ${priority}`}>{priority}</span>,
                    <LaneLink name={owner} />,
                    round,
                    <>
                      {needsYou ? (
                        <Status is="wait">waits for you</Status>
                      ) : approved ? (
                        <Status is="approved" />
                      ) : claimedBy ? (
                        <LaneLink name={claimedBy} />
                      ) : (
                        <Status is="unclaimed" />
                      )}
                      {passes.length > 0 && (
                        <p class="muted">
                          <Prose text={`passed by ${passes.join(", ")}`} />
                        </p>
                      )}
                    </>,
                    since && <Age of={since} />,
                  ],
                )}
              />
            )}
            <Pager of={queue} />
          </Section>
        )}
      </Loaded>
    </>
  );
}
