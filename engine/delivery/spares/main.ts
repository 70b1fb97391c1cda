import { teamPaths } from "../../project/paths.ts";
import { isSupervised } from "../../project/supervision.ts";
import { readText } from "../../system/files/read.ts";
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
  while (wanted() > 0 && (await addSpare(shelf, commit, wanted)));
}

void fill(JSON.parse(process.argv[2] ?? ""));
