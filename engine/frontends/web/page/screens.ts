import type { FunctionComponent } from "preact";
import type { Query } from "../data/paging.ts";
import { Answers } from "./screens/answers.tsx";
import { Board } from "./screens/board.tsx";
import { Brief, Briefs } from "./screens/briefs.tsx";
import { Disputes } from "./screens/disputes.tsx";
import { Graph } from "./screens/graph.tsx";
import { Lane } from "./screens/lane.tsx";
import { Ledger } from "./screens/ledger.tsx";
import { Overview } from "./screens/overview.tsx";
import { Proofs, Run } from "./screens/proofs.tsx";
import { Report } from "./screens/report.tsx";
import { Reviews } from "./screens/reviews.tsx";
import { Task } from "./screens/task.tsx";
import { Teams } from "./screens/teams.tsx";
import { Timeline } from "./screens/timeline.tsx";
import { Usage } from "./screens/usage.tsx";
import { Workflow, Workflows } from "./screens/workflows.tsx";

interface Screen {
  view: string;
  Show: FunctionComponent<{ query: Query }>;
  /** One with a key has a link in the frame. */
  key?: string;
  /** The count beside its link. */
  tally?: "waiting" | "open" | "reviews" | "disputes" | "elsewhere";
  /** For the page of one thing: the view that lists such things. */
  under?: string;
}

export const SCREENS: Screen[] = [
  { view: "overview", Show: Overview, key: "1", tally: "waiting" },
  { view: "briefs", Show: Briefs, key: "b" },
  { view: "board", Show: Board, key: "2", tally: "open" },
  { view: "graph", Show: Graph, key: "3" },
  { view: "timeline", Show: Timeline, key: "4" },
  { view: "proofs", Show: Proofs, key: "5" },
  { view: "reviews", Show: Reviews, key: "6", tally: "reviews" },
  { view: "disputes", Show: Disputes, key: "7", tally: "disputes" },
  { view: "workflows", Show: Workflows, key: "8" },
  { view: "usage", Show: Usage, key: "9" },
  { view: "ledger", Show: Ledger, key: "0" },
  { view: "teams", Show: Teams, key: "t", tally: "elsewhere" },
  { view: "answers", Show: Answers, under: "overview" },
  { view: "lane", Show: Lane, under: "overview" },
  { view: "brief", Show: Brief, under: "briefs" },
  { view: "report", Show: Report, under: "briefs" },
  { view: "task", Show: Task, under: "board" },
  { view: "run", Show: Run, under: "proofs" },
  { view: "workflow", Show: Workflow, under: "workflows" },
];
