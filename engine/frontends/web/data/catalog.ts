import { cannotAnswer } from "../../../failure.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import type { ServedTeams } from "../teams.ts";
import { board, reviews } from "./board.ts";
import { brief, briefs, start } from "./briefs.ts";
import { dev } from "./dev.ts";
import { diff } from "./diff.ts";
import { disputes } from "./disputes.ts";
import { graph } from "./graph.ts";
import { lane } from "./lanes.ts";
import { ledger, verification } from "./ledger.ts";
import { overview, summary } from "./overview.ts";
import type { Query } from "./paging.ts";
import { panel } from "./panel.ts";
import { patch } from "./patch.ts";
import { output, proof, proofs } from "./proofs.ts";
import { report } from "./report.ts";
import { task } from "./task.ts";
import { allTeams } from "./teams.ts";
import { timeline } from "./timeline.ts";
import { transcript } from "./transcript.ts";
import { usage } from "./usage.ts";
import { answers } from "./waiting.ts";
import { workflow, workflows } from "./workflows.ts";

/** What the page can read of one team. Each answer is bounded, however large the team. */
const VIEWS = {
  summary,
  overview,
  answers,
  panel,
  briefs,
  brief,
  start,
  report,
  board,
  task,
  diff,
  patch,
  dev,
  lane,
  transcript,
  graph,
  timeline,
  proofs,
  proof,
  output,
  reviews,
  disputes,
  workflows,
  workflow,
  usage,
  ledger,
  verification,
} satisfies Record<string, (live: LiveTeam, query: Query) => object>;

/** These read no records, and so answer at once, and also where the ledger no longer loads. */
const WITHOUT_STATE = ["verification", "transcript", "patch"];

type Views = typeof VIEWS & { teams: typeof allTeams };
export type ViewName = keyof Views;
export const VIEW_NAMES = [...Object.keys(VIEWS), "teams"] as ViewName[];
export type View<Name extends ViewName> = Awaited<ReturnType<Views[Name]>>;

export async function readView(teams: ServedTeams, name: string, query: Query): Promise<object> {
  if (name === "teams") return allTeams(teams);
  if (!Object.hasOwn(VIEWS, name))
    throw cannotAnswer("unknown-view", `There is no view ${oneLine(name, 40)}.`, "Reload the page.");
  const live = await teams.get(query.team);
  const look = () => VIEWS[name as keyof typeof VIEWS](live, query);
  return WITHOUT_STATE.includes(name) ? look() : live.read<object>(look);
}
