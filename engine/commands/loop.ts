import { loopVerdict, type StopFacts, stopFacts } from "../delivery/loop/verdict.ts";
import { Exit } from "../failure.ts";
import { LedgerDamage } from "../ledger/record.ts";
import { findBrief } from "../team/briefs/lookup.ts";
import { type LoopVerdict, ledgerReasons } from "../team/loop/verdict.ts";
import { commandLine, count, lines, oneLine } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";
import { withSession } from "./core/execute.ts";
import { pagedLines } from "./parts/paged-text.ts";

const loop = bareCommand({
  name: "loop",
  summary:
    "Say STOP when everything is proved; otherwise CONTINUE, or WAIT for the person, with every reason and its fix",
  access: { effect: "reads", who: "anyone", from: "box" },
  mcpTool: "plain",
  input: () => ({
    brief: f.brief("only for this brief's branch (default: for all)"),
    limit: f.optional(f.whole("the most reasons to print; 0 prints all (default 20)")),
  }),
  async runBare(input, caller): Promise<LoopVerdict & Partial<StopFacts>> {
    try {
      return await withSession(loop, input, caller, async (session) => {
        const asked = { brief: input.brief && findBrief(session.state, input.brief).number };
        const { verdict, reasons } = await loopVerdict(session, asked);
        return { verdict, reasons, ...(await stopFacts(session, verdict === "STOP", asked)) };
      });
    } catch (error) {
      if (error instanceof LedgerDamage) return { verdict: "CONTINUE", reasons: ledgerReasons([error.message]) };
      throw error;
    }
  },
  exit: ({ verdict }) => ({ STOP: Exit.yes, CONTINUE: Exit.no, WAIT: Exit.waiting })[verdict],
  text: ({ verdict, reasons, lowered = [] }, { limit = 20 }) => {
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
  },
});
