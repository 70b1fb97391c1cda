import type { Session } from "../../project/session.ts";
import { unheardMail } from "../../team/messages/unheard.ts";

export async function requireHeard(session: Session, task: string): Promise<void> {
  const unheard = unheardMail(session.turn(), task);
  if (!unheard) return;
  await session.commit(() => unheard.events);
  throw unheard.failure;
}
