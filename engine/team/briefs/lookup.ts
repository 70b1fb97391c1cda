import { cannotAnswer, refusal } from "../../failure.ts";
import type { TeamState } from "../state.ts";
import type { Brief } from "./state.ts";

export function findBrief({ briefs }: TeamState, number: number): Brief {
  const brief = briefs.list[number - 1];
  if (!brief) throw cannotAnswer("unknown-brief", `There is no brief ${number}.`, "Run `teamwork brief list`.");
  return brief;
}

export function requireOpenBrief(state: TeamState, number: number): Brief {
  const brief = findBrief(state, number);
  if (!brief.closed) return brief;
  const hint =
    'The person gives the team a new one: `teamwork run "<what you want>"`, or `teamwork brief add "<what you want>"`.';
  throw refusal("brief-closed", `Brief ${number} is already ${brief.closed.how}.`, hint);
}
