import { capacityOf } from "../team/pulse/capacity.ts";
import type { providerLoads } from "../team/pulse/slots.ts";
import { lines, table } from "../text.ts";
import { command } from "./core/command.ts";
import { shortfallLines } from "./pulse.ts";

export function providerLines(rows: ReturnType<typeof providerLoads>): string[] {
  return rows.map(({ provider, used, cap }) => `Provider ${provider}: ${used} of ${cap} slots in use.`);
}

function cells({ role, free, ready }: { role: string; free: number; ready: number }): string[] {
  return [role, String(free), String(ready)];
}

command({
  name: "parallel",
  summary: "Compare each role's free slots with its ready work",
  access: { effect: "reads", who: "anyone", from: "box" },
  run: (_, session) => capacityOf(session.turn()),
  text: ({ roles, reviews, providers: rows, shortfall }) =>
    lines(
      table([["role", "free", "ready"], ...roles.map(cells), cells({ role: "(reviews)", ...reviews })]),
      providerLines(rows),
      shortfallLines(shortfall),
    ),
});
