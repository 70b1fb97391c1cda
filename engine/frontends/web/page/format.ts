import type { Total } from "../../../team/lanes/usage.ts";

export const number = (amount: number): string => amount.toLocaleString("en");

export const compact = (amount: number): string => amount.toLocaleString("en", { notation: "compact" });

export const dollars = (usd: number): string => usd.toLocaleString("en", { style: "currency", currency: "USD" });

/** A cost that some runs did not report is a lower bound, and one that none reported is not 0. */
export function cost({ usd, unpriced }: Total): string {
  return usd === null ? "unknown" : `${dollars(usd)}${unpriced > 0 ? "+" : ""}`;
}

export const tokens = (total: Total): string => (total.tokens === null ? "unknown" : compact(total.tokens));

/** The part of a UTC time that tells apart the moments of a chart which spans `spanMs`. */
export function clock(time: number, spanMs: number): string {
  const iso = new Date(time).toISOString().replace("T", " ");
  return spanMs > 86_400_000 ? iso.slice(5, 16) : iso.slice(11, spanMs > 1_800_000 ? 16 : 19);
}

export const utc = (at: string): string => `${at.slice(0, 19).replace("T", " ")} UTC`;
