import { heldPlans } from "../../../team/briefs/plan.ts";
import { formatId } from "../../../team/ids.ts";
import { answeredQuestion } from "../../../team/person/corrections.ts";
import { openQuestions } from "../../../team/person/open-questions.ts";
import { accessText, isAllowed } from "../../../team/sandbox/access.ts";
import { refusalsSince } from "../../../team/sandbox/rules.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import { PAGE_ROWS, pageNumber, type Query } from "./paging.ts";

const ANSWERS_A_PAGE = 20;

/** All that the person is asked. The badge, the tab's title, "Needs you" and notifications all count this one list. */
export function waitingOf({ session }: LiveTeam) {
  const plans = new Map(heldPlans(session.state).map(({ number, plan }) => [plan?.question, number]));
  const all = openQuestions(session).map((question) => ({ ...question, plan: plans.get(question.id) }));
  const questions = all.filter(({ early }) => !early);
  const redlines = Object.values(session.state.redlines);
  return { questions, redlines, count: questions.length + redlines.length, early: all.filter(({ early }) => early) };
}

/** What the person may decide, although the team does not wait for them. */
export function optionalOf(live: LiveTeam) {
  const { state } = live.session;
  const since = state.briefs.list.find(({ closed }) => !closed)?.at ?? "";
  return {
    questions: live.cached(waitingOf).early.slice(0, PAGE_ROWS),
    handbacks: state.tasks
      .filter(({ status }) => status === "blocked")
      .flatMap(({ id, title, owner, reason, handback }) =>
        handback ? { id, title: oneLine(title, 200), owner, reason, handback } : [],
      )
      .slice(0, PAGE_ROWS),
    refusals: refusalsSince(state, since)
      .filter(({ access }) => !state.access[access] && !isAllowed(live.session.settings, state, access))
      .slice(-PAGE_ROWS)
      .map(({ access, met }) => ({ access, means: accessText(access), met: met.slice(0, 5) })),
  };
}

/** What the person has answered, the latest question first. */
export function answers({ session: { state } }: LiveTeam, query: Query) {
  const total = state.ids.Q ?? 0;
  const pages = Math.ceil(total / ANSWERS_A_PAGE);
  const page = pageNumber(query, pages);
  const newest = total - (page - 1) * ANSWERS_A_PAGE;
  const ids = Array.from({ length: Math.min(ANSWERS_A_PAGE, newest) }, (_, back) => formatId("Q", newest - back));
  const criteria = Object.values(state.criteria.byId).flatMap(({ id, text, answer }) =>
    answer ? { id, text, answer, options: ["yes", "no"], task: undefined, undo: undefined } : [],
  );
  const questions = ids.flatMap((id) => answeredQuestion(state, id) ?? []);
  return { rows: [...(page === 1 ? criteria.slice(-PAGE_ROWS) : []), ...questions], total, page, pages };
}
