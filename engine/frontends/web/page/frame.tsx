import type { FunctionComponent } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { View } from "../data/catalog.ts";
import type { Query } from "../data/paging.ts";
import { number } from "./format.ts";
import { notice } from "./parts/actions.tsx";
import { AddTask } from "./parts/add-task.tsx";
import { Empty, ProblemNotice } from "./parts/layout.tsx";
import { Hint, Status } from "./parts/text.tsx";
import { href, route } from "./route.ts";
import { Board } from "./screens/board.tsx";
import { Disputes } from "./screens/disputes.tsx";
import { Graph } from "./screens/graph.tsx";
import { Ledger } from "./screens/ledger.tsx";
import { Overview } from "./screens/overview.tsx";
import { Proofs } from "./screens/proofs.tsx";
import { Reviews } from "./screens/reviews.tsx";
import { Task } from "./screens/task.tsx";
import { Timeline } from "./screens/timeline.tsx";
import { Usage } from "./screens/usage.tsx";
import { Workflow, Workflows } from "./screens/workflows.tsx";
import { address, connected, UNREACHABLE, useView } from "./server.ts";
import { useSignal } from "./signal.ts";

interface Screen {
  view: string;
  Show: FunctionComponent<{ query: Query }>;
  /** The count beside its link. */
  tally?: keyof View<"summary"> & ("waiting" | "open" | "reviews" | "disputes");
  /** For the page of one thing, which has no link of its own: the view that lists such things. */
  under?: string;
}

const SCREENS: Screen[] = [
  { view: "overview", Show: Overview, tally: "waiting" },
  { view: "board", Show: Board, tally: "open" },
  { view: "graph", Show: Graph },
  { view: "timeline", Show: Timeline },
  { view: "proofs", Show: Proofs },
  { view: "reviews", Show: Reviews, tally: "reviews" },
  { view: "disputes", Show: Disputes, tally: "disputes" },
  { view: "workflows", Show: Workflows },
  { view: "usage", Show: Usage },
  { view: "ledger", Show: Ledger },
  { view: "task", Show: Task, under: "board" },
  { view: "workflow", Show: Workflow, under: "workflows" },
];

const LINKED = SCREENS.filter(({ under }) => !under);
const THEMES = ["system", "light", "dark"];

function Theme() {
  const [theme, setTheme] = useState(localStorage.getItem("theme") ?? "system");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem("theme", theme);
  }, [theme]);
  return (
    <select class="small" aria-label="Theme" value={theme} onChange={(event) => setTheme(event.currentTarget.value)}>
      {THEMES.map((each) => (
        <option key={each} value={each}>
          {each}
        </option>
      ))}
    </select>
  );
}

function search(): void {
  if (!document.querySelector("[type=search]")) {
    location.hash = href("board");
    addEventListener("hashchange", () => setTimeout(search), { once: true });
  }
  document.querySelector<HTMLElement>("[type=search]")?.focus();
}

function useShortcuts(addTask: () => void): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (
        event.ctrlKey ||
        event.metaKey ||
        event.altKey ||
        (event.target as Element).closest("input, textarea, select, dialog")
      )
        return;
      const screen = LINKED["1234567890".indexOf(event.key)];
      if (screen) location.hash = href(screen.view);
      else if (event.key === "n") addTask();
      else if (event.key === "/") search();
      else return;
      event.preventDefault();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}

export function Frame() {
  const { view, query } = useSignal(route);
  const { data: summary } = useView("summary");
  const [live, said] = [useSignal(connected), useSignal(notice)];
  const dialog = useRef<HTMLDialogElement>(null);
  const main = useRef<HTMLElement>(null);
  const screen = SCREENS.find((each) => each.view === view);
  const shown = `${view} ${screen?.under && query.id}`;
  const addTask = () => dialog.current?.showModal();
  useShortcuts(addTask);
  useLayoutEffect(() => {
    document.querySelector("nav [aria-current]")?.scrollIntoView({ inline: "center", block: "nearest" });
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [shown]);
  return (
    <>
      <aside class="side">
        <div class="team">
          <img src={address("/icon.svg")} alt="" width="20" height="20" />
          <strong class="clip">{summary?.team}</strong>
          {summary && <Status is={summary.verdict} />}
        </div>
        <button type="button" class="add" aria-keyshortcuts="n" onClick={addTask}>
          Add a task
        </button>
        <nav aria-label="Views">
          {LINKED.map(({ view: name, tally }) => {
            const amount = (tally && summary?.[tally]) || 0;
            return (
              <a key={name} href={href(name)} aria-current={name === (screen?.under ?? view) ? "page" : undefined}>
                {name.charAt(0).toUpperCase() + name.slice(1)}
                {amount > 0 && <span class={tally === "waiting" ? "status warn" : "muted"}>{number(amount)}</span>}
              </a>
            );
          })}
        </nav>
        <footer class="muted">
          <p>
            <kbd>1</kbd>–<kbd>0</kbd> views <kbd>/</kbd> search <kbd>n</kbd> add
          </p>
          <div class="spread">
            <span>
              <i class={`dot ${live ? "good" : "bad"}`} /> {live ? "Live" : "Offline"}
            </span>
            <Theme />
          </div>
        </footer>
      </aside>
      <main ref={main} tabIndex={-1}>
        {!live && <ProblemNotice problem={UNREACHABLE} />}
        {screen ? (
          <screen.Show key={shown} query={query} />
        ) : (
          <Empty text="There is no such view." hint="Choose one from the list." />
        )}
      </main>
      <AddTask dialog={dialog} roles={summary?.roles ?? []} />
      <output class="notice">{said && <Hint text={said} />}</output>
    </>
  );
}
