import { allConversations, type Conversation, keyOf, note } from "../../agents/hosts/conversations.ts";
import { hasDied } from "../../system/process/under-host.ts";
import type { HookEvent } from "./event.ts";

/**
 * No hook is called for a subagent that is killed, so this notes which have ended, from what the event shows.
 * Hooks run outside the host's sandbox, so they can see its process. At worst a mistake offers a lane its own work again.
 */
export function noteEndings({ project, team }: Conversation, { kind, source, session, running }: HookEvent): void {
  const own = keyOf(session);
  const alive = kind === "end" || (kind === "start" && source !== "compact") ? [] : running;
  const hasEnded = ({ key, notes }: Conversation): boolean => {
    if (key === own) return kind === "end";
    if (!key.startsWith(`${own}+`)) return notes.host !== undefined && hasDied(notes.host);
    return alive?.every((id) => key !== keyOf(session, id)) ?? false;
  };
  for (const each of allConversations(project, team))
    if (!each.notes.stoppedAt && hasEnded(each))
      note(each, { stoppedAt: new Date().toISOString(), calling: undefined });
}
