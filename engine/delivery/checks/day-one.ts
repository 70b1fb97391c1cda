import type { Session } from "../../project/session.ts";
import { requireFiltersWork } from "../../system/git/checkout.ts";
import type { Revision } from "../../system/git/revisions.ts";
import type { CheckRun } from "../../team/checks/run.ts";
import { decideGreenBase } from "../../team/gates/base.ts";
import { dayOneOf, decideExamined, redAtStart } from "../../team/gates/day-one.ts";
import { withCleanCheckout } from "./clean-checkout.ts";
import { runGates } from "./gates.ts";
import { filingRepair } from "./red-base.ts";

/** What fails on a commit, of its set-up and its gates. It throws where git cannot even check that out. */
export async function redOn(session: Session, tip: Revision): Promise<CheckRun[]> {
  const failed = await withCleanCheckout(session, tip, async (checkout) => {
    await requireFiltersWork(checkout.path);
    return checkout.prepare();
  });
  return failed ? [failed] : redAtStart(await runGates(session, tip, {}));
}

/** Gates the base, and then asks the person, files the repair that they asked for, or lets the work begin. */
export async function examineBase(session: Session): Promise<void> {
  const tip = await session.base.tip();
  const red = await redOn(session, tip);
  const repairing = await filingRepair(session, tip.commit, red);
  await session.commit((turn) => {
    const { brief = 0, repair } = dayOneOf(turn) ?? {};
    if (red.length === 0) return [...decideExamined(turn, red), ...decideGreenBase(turn, tip.commit)];
    return repair === "wanted"
      ? [...repairing(turn), { type: "base.examined", brief, repair: "filed" }]
      : decideExamined(turn, red);
  });
}
