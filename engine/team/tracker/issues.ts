import { sha256 } from "../../digest.ts";
import { badInput } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { Brief, BriefTerms } from "../briefs/state.ts";
import type { TeamEvent } from "../events.ts";
import type { TeamState } from "../state.ts";
import { decideRequirementChanged } from "../tasks/requirements.ts";
import type { Turn } from "../turn.ts";
import type { Account } from "./feedback.ts";
import { MOST_TEXT_CHARS, type OutsideText, visibleText } from "./trust.ts";

export interface Issue {
  number: number;
  title: string;
  body: string;
  author: Account;
  url: string;
  isOpen: boolean;
}

/** `repository` is the project's own, as `owner/name`. Only its issues can be closed by its pull requests. */
export function issueNumber(typed: string, repository: string): number {
  const path = URL.canParse(typed.trim()) ? new URL(typed.trim()).pathname : undefined;
  const pattern =
    path === undefined ? /^([\w./-]+(?=#))?#?(\d{1,9})$/ : /^(.*?)(?:\/-)?\/(?:issues|work_items)\/(\d{1,9})\/?$/;
  const [, place, number] = pattern.exec(path ?? typed.trim()) ?? [];
  if (!Number(number)) throw badInput(`"${oneLine(typed, 100)}" names no issue.`, "Give its number, or its address.");
  if (place === undefined || `/${place}`.toLowerCase().endsWith(`/${repository}`.toLowerCase())) return Number(number);
  throw badInput(`${oneLine(typed, 100)} is not an issue of ${repository}.`, "Run this in a clone of its repository.");
}

export function textOfIssue({ number, title, body, url }: Issue): OutsideText {
  return { source: `issue ${number}`, text: `${title}\n\n${body}`.slice(0, MOST_TEXT_CHARS), url };
}

/** A label takes an issue once, whatever became of its brief. */
export function wasTaken({ briefs }: TeamState, number: number): boolean {
  return briefs.list.some(({ issue }) => issue === number);
}

export function termsOfIssue(issue: Issue): Required<Omit<BriefTerms, "quick">> {
  const { text } = textOfIssue(issue);
  return { text: visibleText(text) || `Issue ${issue.number}`, issue: issue.number, digest: sha256(text) };
}

export function openBriefOf({ briefs }: TeamState, number: number): Brief | undefined {
  return briefs.list.find(({ issue, closed }) => issue === number && !closed);
}

/** The CEO plans again, and whoever is at work on the brief is told. */
export function decideIssueEdited(turn: Turn, issue: Issue): TeamEvent[] {
  const { text, digest } = termsOfIssue(issue);
  const brief = openBriefOf(turn.state, issue.number);
  if (!brief || brief.digest === digest) return [];
  return [
    { type: "brief.changed", brief: brief.number, text, digest },
    ...decideRequirementChanged(turn, brief.number, `Brief ${brief.number}`, text),
  ];
}
