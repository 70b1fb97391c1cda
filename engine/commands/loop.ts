import { loopVerdict } from "../delivery/loop/verdict.ts";
import { Exit } from "../failure.ts";
import { LedgerDamage } from "../ledger/record.ts";
import { type LoopVerdict, ledgerReasons } from "../team/loop/verdict.ts";
import { count, lines } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";
import { withSession } from "./core/execute.ts";
import { pagedLines } from "./parts/paged-text.ts";

const loop = bareCommand({
  name: "loop",
  summary:
    "Say STOP when everything is proved; otherwise CONTINUE, or WAIT for the person, with every reason and its fix",
  access: { effect: "reads", who: "anyone", from: "box" },
  mcpTool: "plain",
  input: () => ({ limit: f.optional(f.whole("the most reasons to print; 0 prints all (default 20)")) }),
  async runBare(input, caller): Promise<LoopVerdict> {
    try {
      return await withSession(loop, input, caller, loopVerdict);
    } catch (error) {
      if (error instanceof LedgerDamage) return { verdict: "CONTINUE", reasons: ledgerReasons([error.message]) };
      throw error;
    }
  },
  exit: ({ verdict }) => ({ STOP: Exit.yes, CONTINUE: Exit.no, WAIT: Exit.waiting })[verdict],
  text: ({ verdict, reasons }, { limit = 20 }) => {
    if (verdict === "STOP") return "STOP: every criterion and test is proved on the base, and no work is open.";
    return lines(
      `${verdict}: ${count(reasons.length, "reason")}${verdict === "WAIT" ? " that only the person can clear" : ""}.`,
      pagedLines(reasons, limit, ({ message, fix }) => `- ${message}\n  ${fix}`),
    );
  },
});
