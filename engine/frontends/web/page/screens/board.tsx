import { ROLE_NAMES } from "../../../../team/roster/roles.ts";
import { PRIORITIES, STATUSES, type Status as TaskStatus } from "../../../../team/tasks/task.ts";
import { count } from "../../../../text.ts";
import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import { number } from "../format.ts";
import { Empty, Heading, Loaded, Pager } from "../parts/layout.tsx";
import { LaneLink, toneOf } from "../parts/text.tsx";
import { here, href, refine } from "../route.ts";
import { useView } from "../server.ts";

type Column = View<"board">["columns"][number];

export const STATUS_NAMES: Record<TaskStatus, string> = {
  todo: "To do",
  doing: "Doing",
  selfcheck: "Self-check",
  review: "Review",
  blocked: "Blocked",
  done: "Done",
  dropped: "Dropped",
};

/** The style sheet hides the rest. */
const CARDS_ON_A_PHONE = 4;

/** The title's link covers the card, but for its lane's name. */
function Card({ id, title, priority, owner, role, bug, waitsFor, findings, reason, setback }: Column["rows"][number]) {
  return (
    <div class="card">
      <span class="spread">
        <span class="id">{id}</span>
        <span class={`priority ${priority}`}>{priority}</span>
      </span>
      <a class="title" href={href("task", { id })}>
        <bdi>{title}</bdi>
      </a>
      {(reason ?? setback) && <span class="muted clamp">{reason ?? setback}</span>}
      <span class="row muted">
        {owner ? <LaneLink name={owner} /> : <span>{role}</span>}
        {bug && <span class="bad">bug</span>}
        {setback && <span class="bad">sent back</span>}
        {waitsFor && <span>after {waitsFor}</span>}
        {findings > 0 && <span class="warn">{count(findings, "finding")}</span>}
      </span>
    </div>
  );
}

function Cards({ column, alone }: { column: Column; alone: boolean }) {
  const { status, rows, total } = column;
  return (
    <section class={`column ${alone ? "alone" : ""} `} aria-label={STATUS_NAMES[status]}>
      <h2>
        <i class={`dot ${toneOf(status)}`} /> {STATUS_NAMES[status]} <span class="muted">{number(total)}</span>
      </h2>
      <div>
        {rows.map((card) => (
          <Card key={card.id} {...card} />
        ))}
      </div>
      {alone ? (
        <Pager of={column} />
      ) : (
        total > CARDS_ON_A_PHONE && (
          <a class={total > rows.length ? "" : "phone-only"} href={here({ status })} onClick={() => scrollTo(0, 0)}>
            Show all {number(total)}
          </a>
        )
      )}
    </section>
  );
}

function Filter({ by, all, among, query }: { by: string; all: string; among: readonly string[]; query: Query }) {
  return (
    <select
      aria-label={`Filter by ${by}`}
      value={query[by] ?? ""}
      onChange={(event) => refine({ [by]: event.currentTarget.value })}
    >
      <option value="">{all}</option>
      {among.map((value) => (
        <option key={value} value={value}>
          {value}
        </option>
      ))}
    </select>
  );
}

export function Board({ query }: { query: Query }) {
  const filtered = [query.q, query.status, query.role, query.priority].some(Boolean);
  return (
    <>
      <Heading title="Board">
        <input
          type="search"
          aria-label="Search tasks"
          placeholder="Search id, title or lane"
          value={query.q ?? ""}
          onInput={(event) => refine({ q: event.currentTarget.value })}
        />
        <Filter by="status" all="Any status" among={STATUSES} query={query} />
        <Filter by="role" all="Any role" among={ROLE_NAMES} query={query} />
        <Filter by="priority" all="Any priority" among={PRIORITIES} query={query} />
        {filtered && <a href={href("board")}>Clear</a>}
      </Heading>
      <Loaded from={useView("board", query)}>
        {({ columns }) =>
          columns.some(({ total }) => total > 0) ? (
            <div class="board">
              {columns
                .filter(({ status, total }) => status !== "dropped" || total > 0)
                .map((column) => (
                  <Cards key={column.status} column={column} alone={columns.length === 1} />
                ))}
            </div>
          ) : (
            <div class="section">
              {filtered ? (
                <Empty text="No task matches." hint="Clear the filters to see them all." />
              ) : (
                <Empty text="No tasks yet." hint='"New brief" lets the team plan them, and "Add a task" adds one.' />
              )}
            </div>
          )
        }
      </Loaded>
    </>
  );
}
