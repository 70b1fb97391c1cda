import type { Session } from "../../project/session.ts";
import { isSupervised } from "../../project/supervision.ts";
import { bestEffort, replaceFile } from "../../system/files/write.ts";
import { packageFile } from "../../system/package.ts";
import { startChore } from "../../system/process/chore.ts";
import { sparesWanted } from "../../team/gates/spares.ts";
import type { Order } from "./main.ts";
import { shelfOf } from "./shelf.ts";
import { addSpare, nextSpare, orderFile } from "./stock.ts";

/** Who makes spares: a supervisor, whose git runs the project's filters in a box, or else a process of their own. */

function wantedBy({ state }: Session): number {
  return sparesWanted(state.tasks.count(({ branch }) => branch === undefined));
}

export function isShortOfSpares(session: Session): boolean {
  return nextSpare(shelfOf(session.team), wantedBy(session)) !== undefined;
}

/** For a supervisor. False where that failed, which the next task will say if it fails for that too. */
export async function restockOne(session: Session): Promise<boolean> {
  const adding = async (): Promise<unknown> =>
    addSpare(shelfOf(session.team), (await session.base.tip()).commit, () => wantedBy(session));
  return adding().then(
    () => true,
    () => false,
  );
}

export async function restockLater(session: Session): Promise<void> {
  const { team } = session;
  if (isSupervised(team.paths) || !isShortOfSpares(session)) return;
  const shelf = shelfOf(team);
  const order: Order = {
    project: team.project,
    team: team.name,
    root: shelf.root,
    commit: (await session.base.tip()).commit,
  };
  bestEffort(() => replaceFile(orderFile(shelf), String(wantedBy(session))));
  startChore([process.execPath, packageFile("dist", "spares.cjs"), JSON.stringify(order)]);
}
