import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { localTime } from "../../../local-time.ts";
import { NotifySwitch, useNotifications, useTitle, waitingElsewhere } from "./away.tsx";
import { address, offlineSince } from "./connection.ts";
import { number } from "./format.ts";
import { notice } from "./notice.ts";
import { Empty, ProblemNotice, teamProblem } from "./parts/layout.tsx";
import { StartTeam } from "./parts/new-brief.tsx";
import { AddTask } from "./parts/task-forms.tsx";
import { Hint, Status } from "./parts/text.tsx";
import { href, route, teamHref, teamId } from "./route.ts";
import { SCREENS } from "./screens.ts";
import { UNREACHABLE, useView } from "./server.ts";
import { useShortcuts } from "./shortcuts.ts";
import { useSignal } from "./signal.ts";

const THEMES = ["system", "light", "dark"];
const TEAMS_EVERY_MS = 3000;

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

function Links({ current, tallies }: { current?: string; tallies: Partial<Record<string, unknown>> }) {
  return (
    <nav aria-label="Views">
      {SCREENS.filter(({ key }) => key).map(({ view, key, tally = "" }) => {
        const amount = Number(tallies[tally] ?? 0);
        return (
          <a key={view} href={href(view)} aria-keyshortcuts={key} aria-current={view === current ? "page" : undefined}>
            {view.charAt(0).toUpperCase() + view.slice(1)}
            {amount > 0 && (
              <span class={tally === "waiting" || tally === "elsewhere" ? "status warn" : "muted"}>
                {number(amount)}
              </span>
            )}
          </a>
        );
      })}
    </nav>
  );
}

/** It stays on the screen however far the page is scrolled. */
function Offline({ since }: { since: number }) {
  return (
    <p class="offline" role="alert">
      <strong>Offline.</strong> {UNREACHABLE.message} This is how things stood at {localTime(since).slice(11)}.{" "}
      <Hint text={UNREACHABLE.hint ?? ""} />
    </p>
  );
}

function Notice() {
  const said = useSignal(notice);
  return <output class={`notice ${said?.isRefusal ? "refusal" : ""}`}>{said && <Hint text={said.text} />}</output>;
}

export function Frame() {
  const { view: asked, query } = useSignal(route);
  const { data: summary, problem } = useView("summary");
  const { data: teams } = useView("teams", {}, { everyMs: TEAMS_EVERY_MS, whileHidden: true });
  // The address names its team, so that another server on this port cannot put another in its place.
  if (!teamId() && teams?.home) history.replaceState(history.state, "", teamHref(teams.home, location.hash));
  const hasNoTeam = !teamId() && teams !== undefined;
  const view = hasNoTeam ? "teams" : asked;
  const offline = useSignal(offlineSince);
  const [dialog, setDialog] = useState<"brief" | "task">();
  const main = useRef<HTMLElement>(null);
  const screen = SCREENS.find((each) => each.view === view);
  const shown = `${view} ${screen?.under && query.id}`;
  const trouble = problem === UNREACHABLE || hasNoTeam ? undefined : (problem ?? summary?.damage);
  const [newBrief, addTask, onClose] = [() => setDialog("brief"), () => setDialog("task"), () => setDialog(undefined)];
  useShortcuts({ n: addTask, s: newBrief });
  useTitle(teams?.rows);
  useNotifications(teams?.rows);
  useLayoutEffect(() => teamProblem.set(offline === undefined ? trouble : UNREACHABLE), [trouble, offline]);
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
          <strong class="clip">{summary?.team ?? teams?.rows.find(({ id }) => id === teamId())?.name}</strong>
          {summary && <Status is={summary.verdict} />}
        </div>
        <div class="begin" hidden={hasNoTeam}>
          <button type="button" class="primary" aria-keyshortcuts="s" onClick={newBrief}>
            New brief
          </button>
          <button type="button" aria-keyshortcuts="n" onClick={addTask}>
            Add a task
          </button>
        </div>
        {!hasNoTeam && (
          <Links
            current={screen?.under ?? view}
            tallies={{ ...summary, elsewhere: waitingElsewhere(teams?.rows ?? []) }}
          />
        )}
        <footer class="muted">
          <p>
            <kbd>1</kbd>–<kbd>0</kbd> views <kbd>/</kbd> search <kbd>n</kbd> add
          </p>
          <p>
            <i class={`dot ${offline === undefined ? "good" : "bad"}`} /> {offline === undefined ? "Live" : "Offline"}
          </p>
          <div class="row">
            <NotifySwitch />
            <Theme />
          </div>
        </footer>
      </aside>
      <main ref={main} tabIndex={-1} class={offline === undefined ? "" : "stale"}>
        {offline !== undefined && <Offline since={offline} />}
        <ProblemNotice problem={trouble} />
        {screen ? (
          <screen.Show key={shown} query={query} />
        ) : (
          <Empty text="There is no such view." hint="Choose one from the list." />
        )}
      </main>
      {dialog === "task" && <AddTask roles={summary?.roles ?? []} onClose={onClose} />}
      {dialog === "brief" && <StartTeam withBrief onClose={onClose} />}
      <Notice />
    </>
  );
}
