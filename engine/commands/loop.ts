import { Exit } from "../failure.ts";
import { LedgerDamage } from "../ledger/record.ts";
import { findBrief } from "../team/briefs/lookup.ts";
import { ledgerReasons } from "../team/loop/verdict.ts";
import { bareCommand, f } from "./core/command.ts";
import { withSession } from "./core/execute.ts";
import { type Verdict, verdictOf, verdictText } from "./parts/verdict.ts";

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
  async runBare(input, caller): Promise<Verdict> {
    try {
      return await withSession(loop, input, caller, (session) =>
        verdictOf(session, input.brief && findBrief(session.state, input.brief).number),
      );
    } catch (error) {
      if (error instanceof LedgerDamage) return { verdict: "CONTINUE", reasons: ledgerReasons([error.message]) };
      throw error;
    }
  },
  exit: ({ verdict }) => ({ STOP: Exit.yes, CONTINUE: Exit.no, WAIT: Exit.waiting })[verdict],
  text: (result, { limit }) => verdictText(result, limit),
});
