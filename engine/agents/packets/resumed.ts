import type { Session } from "../../project/session.ts";
import type { LaneWork } from "../../team/lanes/work.ts";
import { printable } from "../../text.ts";
import { mailSection, type Setting } from "./packet.ts";
import { workSection } from "./tasks.ts";

/** For a run that goes on with its task's conversation, which holds the charter and the rules already. */
export async function resumedPacketOf(
  caller: Session,
  { instance, task = "" }: Pick<LaneWork, "instance" | "task">,
  { sandbox, trouble }: Setting,
): Promise<string> {
  const session = caller.forTask(task);
  const gone = sandbox.mode === "none" ? "" : ", and $HOME and $TMPDIR are new";
  const parts = [
    `# ${task} has come back to you\n\nYour charter and the rules above still hold. What you left running has ended${gone}.`,
    mailSection(session, instance),
    await workSection(session, instance, task, trouble),
  ];
  return `${printable(parts.filter(Boolean).join("\n\n"))}\n`;
}
