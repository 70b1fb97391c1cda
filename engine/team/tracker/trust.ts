import { sha256 } from "../../digest.ts";
import { oneLine, printable } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { putQuestion } from "../person/questions.ts";
import type { TeamState } from "../state.ts";
import type { Turn } from "../turn.ts";

/** Strangers do not steer the team: their words wait until the person has approved exactly those. */

/** Nor can they bury the person in questions. The rest are asked about as these are answered. */
const MOST_OPEN_QUESTIONS = 10;
export const MOST_TEXT_CHARS = 60_000;

export interface OutsideText {
  /** Names it for good, such as `issue 7`. */
  source: string;
  text: string;
  url: string;
}

/** What the person has said of this very text. An edit voids their word. */
export function approvalOf({ tracker }: TeamState, { source, text }: OutsideText): "yes" | "no" | "asked" | undefined {
  const held = tracker.held[source];
  if (held?.digest !== sha256(text)) return undefined;
  return held.agreed === undefined ? "asked" : held.agreed ? "yes" : "no";
}

/** `strangers` are those behind the text who lack write access. */
export function decideHold(turn: Turn, outside: OutsideText, strangers: readonly string[]): TeamEvent[] {
  const { state } = turn;
  if (approvalOf(state, outside)) return [];
  const { source, text, url } = outside;
  const outdated = state.questions[state.tracker.held[source]?.question ?? ""];
  const open = Object.values(state.questions).filter(({ quoted }) => quoted !== undefined);
  if (!outdated && open.length >= MOST_OPEN_QUESTIONS) return [];
  const who = strangers.map((name) => oneLine(name, 60)).join(" and ");
  const { id, events } = putQuestion(turn, {
    text: `${oneLine(url, 200)} comes from ${who}, without write access. Should the team act on it? \`teamwork ask list\` shows you its exact text.`,
    options: ["yes", "no"],
    quoted: spelledOut(text),
  });
  return [
    ...(outdated
      ? [{ type: "question.withdrawn", question: outdated.id, reason: "Its text was edited." } as const]
      : []),
    ...events,
    { type: "text.held", source, digest: sha256(text), question: id },
  ];
}

/** Takes back the questions on texts, of those whose source starts so, that no longer ask for anything. */
export function decideUnheld({ state }: Turn, prefix: string, standing: readonly string[]): TeamEvent[] {
  return Object.entries(state.tracker.held)
    .filter(
      ([source, { question }]) => source.startsWith(prefix) && !standing.includes(source) && state.questions[question],
    )
    .map(([, { question }]) => ({ type: "question.withdrawn", question, reason: "It is no longer open on the host." }));
}

const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cf}]/gu;

function spelledOut(text: string): string {
  return printable(text.replace(INVISIBLE, (mark) => `<U+${mark.codePointAt(0)?.toString(16).toUpperCase()}>`));
}

/** What a reader of the page saw: no comment outside code, and no invisible character but those that shape a script. */
export function visibleText(text: string): string {
  const shown = text.replace(/(```.*?(?:```|$)|`[^`\n]*`)|<!--.*?(?:-->|$)/gs, (_, code = "") => code);
  return printable(shown.replace(INVISIBLE, (mark) => (/\u200c|\u200d|\ufe0f/.test(mark) ? mark : ""))).trim();
}
