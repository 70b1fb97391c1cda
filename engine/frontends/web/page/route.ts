import type { Query } from "../data/paging.ts";
import { Signal } from "./signal.ts";

/** All that a page shows follows from its address, `#/view?key=value`, so any of it can be bookmarked. */
interface Route {
  view: string;
  query: Query;
}

function current(): Route {
  const [, view, query] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view: view || "overview", query: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = new Signal(current());
addEventListener("hashchange", () => route.set(current()));

export function queryText(query: Query): string {
  return String(new URLSearchParams(Object.entries(query).flatMap(([key, value]) => (value ? [[key, value]] : []))));
}

export function href(view: string, query: Query = {}): string {
  return `#/${view}?${queryText(query)}`.replace(/\?$/, "");
}

/** This view with some of its query changed. */
export function here(changes: Query): string {
  return href(route.value.view, { ...route.value.query, ...changes });
}

/** For filters, which start at the first page and should not fill the browser's history. */
export function refine(changes: Query): void {
  history.replaceState(history.state, "", here({ page: undefined, ...changes }));
  route.set(current());
}

/** The team that this page shows. */
export const teamId = (): string => new URLSearchParams(location.search).get("team") ?? "";

export function teamHref(team: string, hash = ""): string {
  const query = new URLSearchParams(location.search);
  query.set("team", team);
  return `/?${query}${hash}`;
}
