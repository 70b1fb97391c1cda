import type { View } from "../../data/catalog.ts";
import { Empty, Fold, Section } from "./layout.tsx";
import { Age, Hash, LaneLink, Prose, Status } from "./text.tsx";

type TaskView = View<"task">;
type Round = TaskView["rounds"][number];

function Setback({ cause, detail }: Round["setbacks"][number]) {
  const [first = "", ...more] = detail.split("\n");
  const summary = (
    <>
      <Status is="failed">{cause === "selfcheck" ? "self-check failed" : "sent back"}</Status>
      <span class="wraps">{first}</span>
    </>
  );
  return (
    <div class="verdict">
      {more.length === 0 ? (
        <div class="row">{summary}</div>
      ) : (
        <Fold summary={summary} open={more.length < 5}>
          <pre>{more.join("\n")}</pre>
        </Fold>
      )}
    </div>
  );
}

export function ReviewRounds({ rounds, task }: TaskView) {
  const isOpen = (id: string) => task.findings?.some((finding) => finding.id === id && finding.open);
  const isTold = ({ submitted, reviews, setbacks }: Round) => submitted || reviews.length + setbacks.length > 0;
  return (
    <Section title="Review">
      {!rounds.some(isTold) && (
        <Empty text="Not submitted yet." hint="Each round appears here with its verdicts and findings." />
      )}
      <ol class="list">
        {rounds.map(
          (round, number) =>
            isTold(round) && (
              <li key={number} class="stack">
                {round.submitted && (
                  <>
                    <div class="row">
                      <strong>Round {number}</strong>
                      <span class="muted">
                        <LaneLink name={round.submitted.by} /> submitted{" "}
                        {round.submitted.commit && <Hash of={round.submitted.commit} />}{" "}
                        <Age of={round.submitted.at} ago />
                      </span>
                    </div>
                    <Prose text={round.submitted.note} />
                  </>
                )}
                {round.reviews.map(({ by, result, findings, note }, at) => (
                  <div key={at} class="stack verdict">
                    <div class="row">
                      <Status is={result} /> <LaneLink name={by} /> {note && <Prose text={note} />}
                    </div>
                    {findings.map(({ id, severity, text }) => (
                      <p key={id}>
                        <span class="id">{id}</span>{" "}
                        <span class="muted">
                          {severity}, {isOpen(id) ? "open" : "closed"}
                        </span>{" "}
                        <Prose text={text} />
                      </p>
                    ))}
                  </div>
                ))}
                {round.setbacks.map((setback, at) => (
                  <Setback key={at} {...setback} />
                ))}
              </li>
            ),
        )}
      </ol>
    </Section>
  );
}
