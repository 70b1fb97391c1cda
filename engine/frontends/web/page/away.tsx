import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { View } from "../data/catalog.ts";
import { announce } from "./notice.ts";
import { pageTitle } from "./parts/layout.tsx";
import { teamHref, teamId } from "./route.ts";
import { useSignal } from "./signal.ts";
import { store, stored, useStored } from "./stored.ts";

/** For a person who is not looking: the tab's title, and the browser's notifications. */

type Teams = View<"teams">["rows"];

const MUTED = "muted";
const MOST_AT_ONCE = 5;

export function waitingElsewhere(teams: Teams): number {
  return teams.reduce((sum, { id, waiting = 0 }) => sum + (id === teamId() ? 0 : waiting), 0);
}

export function useTitle(teams: Teams = []): void {
  const title = useSignal(pageTitle);
  const { name, waiting = 0 } = teams.find(({ id }) => id === teamId()) ?? {};
  const elsewhere = waitingElsewhere(teams);
  useLayoutEffect(() => {
    const parts = [title, name, waiting > 0 && elsewhere > 0 && `${elsewhere} in other teams`, "teamwork"];
    document.title = `${waiting + elsewhere > 0 ? `(${waiting + elsewhere}) ` : ""}${parts.filter(Boolean).join(" · ")}`;
  }, [title, name, waiting, elsewhere]);
}

const permission = (): string => globalThis.Notification?.permission ?? "denied";

/** What a team had when the page first read it is no news. A tag keeps several tabs from each showing their own. */
export function useNotifications(teams: Teams = []): void {
  const seen = useRef(new Map<string, Set<string>>());
  useLayoutEffect(() => {
    for (const { id, name, alerts } of teams) {
      if (!alerts) continue;
      const known = seen.current.get(id);
      seen.current.set(id, new Set(alerts.map(({ key }) => key)));
      if (!known || permission() !== "granted" || stored(MUTED)) continue;
      for (const { key, text } of alerts.filter((each) => !known.has(each.key)).slice(0, MOST_AT_ONCE)) {
        const notification = new Notification(`teamwork: ${name}`, { body: text, tag: `${id} ${key}` });
        notification.onclick = () => {
          focus();
          location.href = teamHref(id, "#/overview");
        };
      }
    }
  }, [teams]);
}

export function NotifySwitch() {
  const [allowed, setAllowed] = useState(permission());
  const isOn = !useStored(MUTED) && allowed === "granted";
  const toggle = async (): Promise<void> => {
    store(MUTED, isOn || undefined);
    if (isOn) return;
    const answer = (await globalThis.Notification?.requestPermission()) ?? "denied";
    setAllowed(answer);
    if (answer !== "granted")
      announce("The browser does not let this page notify. Its site settings can change that.", true);
  };
  return (
    <button type="button" class="small" aria-pressed={isOn} onClick={toggle}>
      {isOn ? "Notifying" : "Notify me"}
    </button>
  );
}
