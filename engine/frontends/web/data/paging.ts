export type Query = Record<string, string | undefined>;

export interface Page<T> {
  rows: T[];
  total: number;
  page: number;
  pages: number;
}

export const PAGE_ROWS = 50;

export function pageNumber({ page }: Query, pages: number): number {
  return Math.max(1, Math.min(Math.floor(Number(page)) || 1, pages));
}

/** Only the rows that are shown are passed through `show`. */
export function pageOf<T, R>(all: readonly T[], query: Query, show: (row: T) => R, size = PAGE_ROWS): Page<R> {
  const pages = Math.ceil(all.length / size);
  const page = pageNumber(query, pages);
  return { rows: all.slice((page - 1) * size, page * size).map(show), total: all.length, page, pages };
}
