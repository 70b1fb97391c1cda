import { headline } from "../../../agents/supervisor/narration.ts";
import { loopVerdict, quickVerdict } from "../../../delivery/loop/verdict.ts";
import { isSupervised } from "../../../project/supervision.ts";
import { laneStatuses } from "../../../team/lanes/status.ts";
import type { LoopVerdict } from "../../../team/loop/verdict.ts";
import { openQuestions } from "../../../team/person/open-questions.ts";
import { reviewQueue } from "../../../team/review/claims.ts";
import { staffedRoles } from "../../../team/roster/names.ts";
import { STATUSES } from "../../../team/tasks/task.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import { grandTotal, titleOf, totalsBy } from "./history.ts";
import { PAGE_ROWS, pageOf, type Query } from "./paging.ts";

const REASONS_A_PAGE = 5;
const RECENT_RECORDS = 40;
const MOST_HEADLINES = 8;

const provedAt = new WeakMap<LiveTeam, string>();

/** What `loop` would say. Proving a STOP rehashes the whole ledger, so that is done once for each head and base. */
export async function verdictOf(live: LiveTeam): Promise<LoopVerdict & { fingerprint?: string }> {
  const { session } = live;
  const quick = await quickVerdict(session);
  const mark = `${session.team.head.hash} ${quick.fingerprint}`;
  if (quick.verdict !== "STOP" || provedAt.get(live) === mark) return quick;
  const proved = await loopVerdict(session);
  if (proved.verdict === "STOP") provedAt.set(live, mark);
  return { ...quick, ...proved };
}

/** What the frame of every page shows. */
export async function summary(live: LiveTeam) {
  const { verdict } = await live.cached(verdictOf);
  const { state, team } = live.session;
  return {
    team: team.name,
    verdict,
    roles: staffedRoles(state.roster),
    waiting: openQuestions(state).filter(({ early }) => !early).length + Object.keys(state.redlines).length,
    open: state.tasks.size,
    reviews: reviewQueue(state.tasks.filter(({ status }) => status === "review")).length,
    disputes: Object.keys(state.disputes).length,
  };
}

function lanesOf(live: LiveTeam, supervised: boolean) {
  const { state, team } = live.session;
  const totals = totalsBy(live, ({ instance }) => instance);
  return laneStatuses(state, supervised, team.machine?.name).map(({ note, ...lane }) => {
    const stopped = state.lanes.stopped.includes(lane.agent);
    const task = state.tasks.get(lane.task ?? "");
    const heldSince = task?.claim?.by === lane.agent ? task.claim.since : task?.owner === lane.agent && task.since;
    return {
      ...lane,
      since: lane.since ?? (heldSince || undefined),
      note: stopped ? undefined : note && oneLine(note, 200),
      title: titleOf(live, lane.task),
      stopped,
      total: totals.get(lane.agent),
    };
  });
}

async function latestNews({ session: { team } }: LiveTeam) {
  const records = await team.store.last(team.head, RECENT_RECORDS);
  const news = records.flatMap(({ events, by, at, seq }) =>
    events.slice(-MOST_HEADLINES).flatMap((event, index) => {
      const text = headline(event, by);
      return text === undefined ? [] : { key: `${seq}.${index}`, at, text: oneLine(text, 200) };
    }),
  );
  return news.slice(-MOST_HEADLINES).reverse();
}

export async function overview(live: LiveTeam, query: Query) {
  const { verdict, reasons } = await live.cached(verdictOf);
  const { state, team, settings } = live.session;
  const supervised = isSupervised(team.paths);
  const questions = openQuestions(state);
  const brief = state.briefs.list.at(-1)?.text;
  return {
    brief: brief && oneLine(brief, 300),
    questions: questions.slice(0, PAGE_ROWS),
    redlines: Object.values(state.redlines).slice(0, PAGE_ROWS),
    waiting: questions.length + Object.keys(state.redlines).length,
    verdict,
    reasons: pageOf(reasons, query, (reason) => reason, REASONS_A_PAGE),
    supervised,
    lanes: lanesOf(live, supervised),
    pauses: state.lanes.pauses.filter(({ until }) => until && Date.parse(until) > Date.now()),
    counts: STATUSES.filter((status) => status !== "done" && status !== "dropped").map((status) => ({
      status,
      count: state.tasks.count((task) => task.status === status),
    })),
    landed: state.landed.count,
    total: grandTotal(live),
    news: await latestNews(live),
    panels: settings.Panels.map(({ Title }) => Title),
  };
}
