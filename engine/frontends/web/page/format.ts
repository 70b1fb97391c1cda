import { localTime } from "../../../local-time.ts";
import type { Total } from "../../../team/lanes/usage.ts";

export const number = (amount: number): string => amount.toLocaleString("en");

export const compact = (amount: number): string => amount.toLocaleString("en", { notation: "compact" });

/** Less than a cent is not shown as nothing. */
export function dollars(usd: number): string {
  return usd.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits: usd < 0.01 ? 4 : 2 });
}

/** A cost that some runs did not report is a lower bound, and one that none reported is not 0. */
export function cost({ usd, unpriced }: Total): string {
  return usd === null ? "unknown" : `${dollars(usd)}${unpriced > 0 ? "+" : ""}`;
}

export const tokens = (total: Total): string => (total.tokens === null ? "unknown" : compact(total.tokens));

/** The part of a local time that tells apart the moments of a chart which spans `spanMs`. */
export function clock(time: number, spanMs: number): string {
  const local = localTime(time);
  return spanMs > 86_400_000 ? local.slice(5, 16) : local.slice(11, spanMs > 1_800_000 ? 16 : 19);
}

export const zone = (): string =>
  new Intl.DateTimeFormat("en", { timeZoneName: "short" }).formatToParts().find(({ type }) => type === "timeZoneName")
    ?.value ?? "";

export function bytes(amount: number): string {
  return amount < 1e6 ? `${Math.ceil(amount / 1000)} kB` : `${(amount / 1e6).toFixed(1)} MB`;
}
