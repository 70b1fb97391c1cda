import type { Team } from "../../project/team.ts";
import type { LaneStatus } from "../../team/lanes/status.ts";
import { allConversations, mainAgent } from "./conversations.ts";

/** What the hooks have seen of the lanes that work in conversations, and not under a supervisor. */
export interface Presence {
  busy: Set<string>;
  /** Every conversation of theirs has ended, and they have recorded nothing since. */
  gone: Set<string>;
  /** Since when each has waited on a permission prompt. */
  prompts: Map<string, string>;
}

export function presenceIn({ project, name, state }: Pick<Team, "project" | "name" | "state">): Presence {
  const presence: Presence = { busy: new Set(), gone: new Set(), prompts: new Map() };
  for (const { notes } of allConversations(project, name)) {
    if (notes.agents.length === 0) continue;
    const { stoppedAt, promptedAt = "" } = notes;
    const agent = mainAgent(notes);
    const heard = state.activity[agent] ?? "";
    if (!stoppedAt && promptedAt > heard) presence.prompts.set(agent, promptedAt);
    if (state.lanes.running[agent]) continue;
    if (!stoppedAt) presence.busy.add(agent);
    else if (stoppedAt >= heard) presence.gone.add(agent);
  }
  for (const agent of presence.busy) presence.gone.delete(agent);
  return presence;
}

export function withPresence(lane: LaneStatus, { busy, gone, prompts }: Presence): LaneStatus {
  const { agent, status, task } = lane;
  const since = prompts.get(agent);
  if (since) return { ...lane, status: "waiting", since, note: "at a permission prompt" };
  if (status !== "waiting" || lane.note) return lane;
  if (busy.has(agent)) return { ...lane, status: "running", note: "in a conversation" };
  return task && gone.has(agent) && agent !== "ceo" ? { ...lane, note: "its conversation has ended" } : lane;
}
