import { moreRows } from "../../project/text/tasks.ts";
import { paged } from "../core/fields.ts";

/** The first `limit` lines of a list, then a line that says how to see the rest. */
export function pagedLines<T>(rows: readonly T[], limit: number | undefined, show: (row: T) => string): string[] {
  const shown = paged(rows, limit).map(show);
  const more = moreRows(shown.length, rows.length);
  return more ? [...shown, more] : shown;
}
