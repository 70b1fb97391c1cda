import { judge } from "../../engine/team/loop/verdict.ts";
import { unreadOf } from "../../engine/team/messages/inbox.ts";
import { planPulse } from "../../engine/team/pulse/plan.ts";
import { decideCheck, decideSubmit } from "../../engine/team/review/submit.ts";
import { decideVerdict } from "../../engine/team/review/verdict.ts";
import { decideAdd } from "../../engine/team/tasks/add.ts";
import { decideNext } from "../../engine/team/tasks/claims.ts";
import { MemoryTeam } from "../support/memory-team.ts";

export const [ONE, TWO] = ["developer-1", "developer-2"];
export const FACTS = { fingerprint: "now", missingLandings: [], branches: [], ledgerProblems: [] };

export function teamWith(drafts = [], { agents = "developer,developer,reviewer,reviewer", settings } = {}) {
  const team = new MemoryTeam({ agents, settings });
  const filled = drafts.map((draft, at) => ({ role: "developer", title: "Work", key: `k${at + 1}`, ...draft }));
  if (filled.length > 0) team.act("ceo", (turn) => decideAdd(turn, filled));
  return team;
}

export const next = (team, lane = ONE) => team.act(lane, (turn) => decideNext(turn, lane)).task.id;
export const checking = (id, tree) => (turn) => decideCheck(turn, id, { tree, strayPaths: [] });

export function submit(team, id, tree, lane = ONE) {
  team.act(lane, checking(id, tree));
  team.act(lane, (turn) => decideSubmit(turn, id, team.seq, { tree, note: "Done.", runs: [] }));
}

export function failReview(team, id, tree, reviewer = "reviewer-1") {
  submit(team, id, tree);
  const opinion = { result: "fail", findings: ["It is wrong."] };
  team.act(reviewer, (turn) => decideVerdict(turn, id, team.state.tasks.get(id).round, opinion, {}));
}

export const mail = (team, instance) => unreadOf(team.state, instance, team.now, 0).messages.map(({ text }) => text);
export const dispatched = (team) => planPulse(team.turn()).assignments.map(({ agent, task }) => `${agent} ${task}`);

/** The lane that each of `loop`'s reasons falls to, by subject. */
export function lanes(team, facts = FACTS) {
  return Object.fromEntries(judge(team.turn(), facts).reasons.map(({ subject, lane }) => [subject, lane]));
}
