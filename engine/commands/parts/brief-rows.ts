import { surveyedState } from "../../delivery/loop/survey.ts";
import type { Session } from "../../project/session.ts";
import { type BriefStatus, statusOf } from "../../team/briefs/rules.ts";
import type { Brief } from "../../team/briefs/state.ts";
import type { Pull } from "../../team/remote/state.ts";
import type { Turn } from "../../team/turn.ts";
import { oneLine } from "../../text.ts";

export interface BriefRow extends Pick<Brief, "number" | "text" | "at" | "seq" | "issue" | "landings" | "closed"> {
  status: BriefStatus;
  base: string;
  /** For a branch of its own that is open: what that was cut from, and its pull request. */
  from?: string;
  pull?: Pull;
}

export function rowOf({ state, settings }: Pick<Turn, "state" | "settings">, brief: Brief): BriefRow {
  const { number, text, at, seq, issue, landings, closed, base = settings.Base } = brief;
  const { from, pull } = state.briefBranches.find(({ briefs }) => briefs.includes(number)) ?? {};
  return { number, text, at, seq, issue, landings, closed, status: statusOf(state, brief), base, from, pull };
}

export async function briefRows(session: Session): Promise<BriefRow[]> {
  const state = await surveyedState(session);
  return state.briefs.list.map((brief) => rowOf({ state, settings: session.settings }, brief));
}

export function briefLine({ number, status, base, closed, pull, issue }: BriefRow): string {
  const where = status === "merged" ? `into ${closed?.into}` : closed ? "" : `on ${base}`;
  const stands = [status === "plan-waits" ? "waiting for you to approve its plan" : status, where]
    .filter(Boolean)
    .join(" ");
  return `Brief ${number}${issue ? ` (issue ${issue})` : ""} is ${stands}${pull ? `, at ${oneLine(pull.url, 200)}` : ""}`;
}
