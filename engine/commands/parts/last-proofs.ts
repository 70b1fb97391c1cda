import { checkedText } from "../../delivery/checks/text.ts";
import { Failure, failureText } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { hasOpenTasks } from "../../team/briefs/scope.ts";

/** Nothing follows a quick brief's task, or a brief's acceptance, but the proofs. So whoever does that runs those too. */
export async function proveLast(session: Session, brief: number | undefined): Promise<string[]> {
  if (hasOpenTasks(session.turn())) return [];
  const [{ verifyBase }, { verdictOf, verdictText }] = await Promise.all([
    import("../../delivery/loop/verify.ts"),
    import("./verdict.ts"),
  ]);
  try {
    const { checked, notes } = await verifyBase(session, {});
    return [...notes, ...checked.map(checkedText), verdictText(await verdictOf(session, brief))];
  } catch (error) {
    if (error instanceof Failure) return [`Its proofs could not be run: ${failureText(error)}`];
    throw error;
  }
}
