import { headline } from "../../../agents/supervisor/narration.ts";
import { loopVerdict, quickVerdict } from "../../../delivery/loop/verdict.ts";
import { isSupervised } from "../../../project/supervision.ts";
import { livePauses } from "../../../team/lanes/status.ts";
import { personSteps } from "../../../team/loop/person-reasons.ts";
import type { Reason } from "../../../team/loop/reason.ts";
import type { LoopVerdict } from "../../../team/loop/verdict.ts";
import { reviewQueue } from "../../../team/review/claims.ts";
import { staffedRoles } from "../../../team/roster/names.ts";
import { OPEN_STATUSES } from "../../../team/tasks/task.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import { capsOf, grandTotal } from "./history.ts";
import { lanesOf } from "./lanes.ts";
import { PAGE_ROWS, pageOf, type Query } from "./paging.ts";
import { optionalOf, waitingOf } from "./waiting.ts";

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

/** What `loop` asks of the person beyond questions and red lines. It takes a look at git, so only a team at rest has one. */
export async function stepsOf(live: LiveTeam): Promise<Reason[]> {
  const { briefs, lanes } = live.session.state;
  if (Object.keys(lanes.running).length > 0 || briefs.list.every(({ closed }) => closed)) return [];
  return personSteps((await live.cached(verdictOf)).reasons);
}

/** What the frame of every page shows. It fails on a ledger that was changed, and so every view says so. */
export async function summary(live: LiveTeam) {
  const { verdict, reasons } = await live.cached(verdictOf);
  const { state, team } = live.session;
  const broken = reasons.find(({ code }) => code === "ledger-broken");
  return {
    team: team.name,
    verdict,
    damage: broken && { message: broken.message, hint: `Run \`${broken.fix}\`.` },
    roles: staffedRoles(state.roster),
    waiting: live.cached(waitingOf).count + (await stepsOf(live)).length,
    open: state.tasks.size,
    reviews: reviewQueue(state.tasks.filter(({ status }) => status === "review")).length,
    disputes: Object.keys(state.disputes).length,
  };
}

function supervisorOf(live: LiveTeam) {
  const { state, team } = live.session;
  const { outcome, note, endedAt, seq } = state.allowance;
  const running = isSupervised(team.paths);
  return {
    running,
    isShared: team.isShared(),
    paused: Boolean(state.lanes.paused) && (running || team.isShared()),
    ended: running || !endedAt ? undefined : { outcome, note, at: endedAt },
    hasDied: !running && !team.isShared() && seq > 0 && !endedAt,
    caps: live.cached(capsOf),
  };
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
  const { state, settings } = live.session;
  const { questions, redlines, count } = live.cached(waitingOf);
  const steps = await stepsOf(live);
  const brief = state.briefs.list.at(-1);
  return {
    brief: brief && { number: brief.number, text: oneLine(brief.text, 300) },
    questions: questions.slice(0, PAGE_ROWS),
    redlines: redlines.slice(0, PAGE_ROWS),
    steps: steps.slice(0, PAGE_ROWS),
    waiting: count + steps.length,
    optional: optionalOf(live),
    hasAnswers: Boolean(state.ids.Q) || Object.values(state.criteria.byId).some(({ answer }) => answer),
    verdict,
    reasons: pageOf(reasons, query, (reason) => reason, REASONS_A_PAGE),
    supervisor: supervisorOf(live),
    lanes: lanesOf(live),
    pauses: livePauses(state, live.session.team.store.now()),
    counts: OPEN_STATUSES.map((status) => ({
      status,
      count: state.tasks.count((task) => task.status === status),
    })),
    landed: state.landed.count,
    total: grandTotal(live),
    news: await latestNews(live),
    panels: settings.Panels.map(({ Title }) => Title),
  };
}
