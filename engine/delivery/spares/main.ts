import { constants, setPriority } from "node:os";
import { teamPaths } from "../../project/paths.ts";
import { isSupervised } from "../../project/supervision.ts";
import { readText } from "../../system/files/read.ts";
import { bestEffort } from "../../system/files/write.ts";
import type { Project } from "../../system/git/locate.ts";
import type { Shelf } from "./shelf.ts";
import { addSpare, orderFile } from "./stock.ts";

/** The program that makes spares where no supervisor does: `spares <order>`. It opens no ledger. */
export interface Order {
  project: Project;
  team: string;
  root: string;
  commit: string;
}

async function fill({ project, team, root, commit }: Order): Promise<void> {
  const shelf: Shelf = { project, paths: teamPaths(project, team), root };
  const wanted = (): number => (isSupervised(shelf.paths) ? 0 : Number(readText(orderFile(shelf)) ?? 0));
  // Only the first may be waited for, and the rest must not slow the tasks that have started.
  while (wanted() > 0 && (await addSpare(shelf, commit, wanted)))
    bestEffort(() => setPriority(constants.priority.PRIORITY_BELOW_NORMAL));
}

void fill(JSON.parse(process.argv[2] ?? ""));
