import { eventLine } from "../../../commands/parts/event-text.ts";
import type { LedgerRecord } from "../../../ledger/record.ts";
import { type ExportCheck, verifyWithManifest } from "../../../records/audit/verify.ts";
import type { RecordedEvent } from "../../../team/events.ts";
import type { LiveTeam } from "../live.ts";
import { PAGE_ROWS, type Page, pageNumber, pageOf, type Query } from "./paging.ts";
import { searchLedger } from "./search.ts";

/** A store reads backwards from its head, so showing an old page means reading every newer one. */
const MOST_PAGES = 100;
const MOST_EVENTS = 8;
/** A verification is cached for this many times as long as it took, which caps the time spent on rehashing. */
const CACHE_FACTOR = 100;

function entryOf({ event, ...stamp }: RecordedEvent) {
  const line = eventLine(stamp, event);
  return { ...stamp, type: event.type, detail: line.slice(line.indexOf(event.type) + event.type.length + 1) };
}

function rowOf({ seq, at, by, hash, events }: LedgerRecord) {
  return {
    entries: events.slice(0, MOST_EVENTS).map((event) => entryOf({ seq, at, by, hash, event })),
    more: Math.max(0, events.length - MOST_EVENTS),
  };
}

type Row = ReturnType<typeof rowOf>;

/** The latest records first; or with `id`, every event about that id, the record of that number, or all that has those words. */
export async function ledger(
  { session: { team, state } }: LiveTeam,
  query: Query,
): Promise<Page<Row> & { isPartial?: boolean }> {
  const typed = query.id?.trim() ?? "";
  const about = /^[A-Z]+-[\w.-]+$/i.test(typed) ? state.past(typed.toUpperCase()) : [];
  if (about.length > 0)
    return pageOf(about.toReversed(), query, (recorded) => ({ entries: [entryOf(recorded)], more: 0 }));
  const { head, store } = team;
  if (typed !== "") {
    const wanted = pageNumber(query, MOST_PAGES) * PAGE_ROWS;
    const { records, isPartial } = await searchLedger(store.file, head.size, typed, wanted + 1);
    return { ...pageOf(records, query, rowOf), isPartial };
  }
  const pages = Math.min(MOST_PAGES, Math.ceil(head.seq / PAGE_ROWS));
  const page = pageNumber(query, pages);
  const records = (await store.last(head, page * PAGE_ROWS)).reverse().slice((page - 1) * PAGE_ROWS);
  return { rows: records.map(rowOf), total: head.seq, page, pages };
}

const verified = new WeakMap<
  LiveTeam,
  { result: Promise<ExportCheck & { at: string }>; until: number; asked?: string }
>();

/** What `ledger verify` says. A value of `again` that is new has it run at once. */
export function verification(live: LiveTeam, { again }: Query): Promise<ExportCheck & { at: string }> {
  const known = verified.get(live);
  if (known && Date.now() < known.until && (!again || again === known.asked)) return known.result;
  const started = Date.now();
  const result = verifyWithManifest(live.session.team)
    .then((verdict) => ({ ...verdict, at: new Date().toISOString() }))
    .finally(() => {
      entry.until = started + (Date.now() - started) * CACHE_FACTOR;
    });
  const entry = { result, until: Infinity, asked: again };
  verified.set(live, entry);
  return result;
}
