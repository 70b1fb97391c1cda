import { cannotAnswer } from "../../../failure.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import { board, reviews } from "./board.ts";
import { diff, patch } from "./diff.ts";
import { disputes } from "./disputes.ts";
import { graph } from "./graph.ts";
import { ledger, verification } from "./ledger.ts";
import { overview, summary } from "./overview.ts";
import type { Query } from "./paging.ts";
import { panel } from "./panel.ts";
import { proofs } from "./proofs.ts";
import { output, task } from "./task.ts";
import { timeline } from "./timeline.ts";
import { usage } from "./usage.ts";
import { workflow, workflows } from "./workflows.ts";

/** All that the page can read. Each answer is bounded, however large the team. */
const VIEWS = {
  summary,
  overview,
  panel,
  board,
  task,
  diff,
  patch,
  output,
  graph,
  timeline,
  proofs,
  reviews,
  disputes,
  workflows,
  workflow,
  usage,
  ledger,
  verification,
} satisfies Record<string, (live: LiveTeam, query: Query) => object>;

export type ViewName = keyof typeof VIEWS;
export const VIEW_NAMES = Object.keys(VIEWS) as ViewName[];
export type View<Name extends ViewName> = Awaited<ReturnType<(typeof VIEWS)[Name]>>;

export async function readView(live: LiveTeam, name: string, query: Query): Promise<object> {
  if (!Object.hasOwn(VIEWS, name))
    throw cannotAnswer("unknown-view", `There is no view ${oneLine(name, 40)}.`, "Reload the page.");
  // It must still answer where the ledger no longer loads.
  if (name === "verification") return verification(live, query);
  return live.read<object>(() => VIEWS[name as ViewName](live, query));
}
