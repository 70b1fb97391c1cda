import type { TeamState } from "../team/state.ts";
import type { View } from "./view.ts";

export function talkViews(_state: TeamState): View[] {
  return [];
}
