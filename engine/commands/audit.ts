import { Exit } from "../failure.ts";
import { LedgerDamage } from "../ledger/record.ts";
import { type Audit, audit, brokenLedger } from "../records/audit/audit.ts";
import { count, lines } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";
import { withSession } from "./core/execute.ts";
import { pagedLines } from "./parts/paged-text.ts";

const auditing = bareCommand({
  name: "audit",
  summary: "Look for faults in the ledger, the team and the base; work in progress is not one",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({ limit: f.optional(f.whole("the most faults, and notes, to print; 0 prints all (default 20)")) }),
  async runBare(input, caller): Promise<Audit> {
    try {
      return await withSession(auditing, input, caller, audit);
    } catch (error) {
      if (error instanceof LedgerDamage) return brokenLedger([error.message]);
      throw error;
    }
  },
  exit: ({ ok }) => (ok ? Exit.yes : Exit.no),
  text: ({ ok, faults, notes }, { limit = 20 }) =>
    lines(
      ok ? "No faults." : `${count(faults.length, "fault")}.`,
      pagedLines(faults, limit, ({ message, fix }) => `- ${message}\n  ${fix}`),
      pagedLines(notes, limit, ({ message }) => `Note: ${message}`),
    ),
});
