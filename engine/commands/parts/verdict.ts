import { loopVerdict, type StopFacts, stopFacts } from "../../delivery/loop/verdict.ts";
import type { Session } from "../../project/session.ts";
import type { LoopVerdict } from "../../team/loop/verdict.ts";
import { commandLine, count, lines, oneLine } from "../../text.ts";
import { pagedLines } from "./paged-text.ts";

export type Verdict = LoopVerdict & Partial<StopFacts>;

export async function verdictOf(session: Session, brief?: number): Promise<Verdict> {
  const { verdict, reasons } = await loopVerdict(session, { brief });
  return { verdict, reasons, ...(await stopFacts(session, verdict === "STOP", { brief })) };
}

export function verdictText({ verdict, reasons, lowered = [] }: Verdict, limit = 20): string {
  if (verdict === "STOP") {
    return lines(
      "STOP: every gate, criterion and test is proved on the base, and no work is open.",
      lowered.length > 0 && "Tell the person first:",
      pagedLines(
        lowered,
        limit,
        ({ message, command }) => `- ${oneLine(message)}${command ? `: ${commandLine(command)}` : ""}`,
      ),
    );
  }
  return lines(
    `${verdict}: ${count(reasons.length, "reason")}${verdict === "WAIT" ? " that only the person can clear" : ""}.`,
    pagedLines(reasons, limit, ({ message, fix, base }) => `- ${base ? `[${base}] ` : ""}${message}\n  ${fix}`),
  );
}
