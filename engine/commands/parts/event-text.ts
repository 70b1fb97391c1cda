import type { Stamp, TeamEvent } from "../../team/events.ts";
import { commandLine } from "../../text.ts";

/** Too long to read and of no use to a reader; `--json` has them. */
const HIDDEN = new Set([
  "type",
  "padding",
  "digest",
  "gateKey",
  "tree",
  "settings",
  "approval",
  "fingerprint",
  "sha256",
  "keptAt",
]);

function brief(value: unknown): string {
  if (Array.isArray(value)) return value.map(brief).join(", ");
  if (typeof value === "object" && value !== null) return `(${fields(value)})`;
  return /^[\da-f]{40,64}$/.test(String(value))
    ? String(value).slice(0, 8)
    : commandLine(String(value).slice(0, 400), 160);
}

export function fields(holder: object): string {
  const shown = Object.entries(holder).filter(
    ([key, value]) => !HIDDEN.has(key) && value !== undefined && String(value) !== "",
  );
  return shown.map(([key, value]) => `${key}=${brief(value)}`).join(" ");
}

/** Any event on one line, so that a new kind of event needs no code here. */
export function eventLine({ seq, at, by }: Stamp, event: TeamEvent): string {
  return commandLine(`#${seq} ${at.slice(0, 19)}Z ${by} ${event.type} ${fields(event)}`, 500);
}
