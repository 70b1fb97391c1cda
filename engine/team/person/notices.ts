import { oneLine } from "../../text.ts";
import { isParty, movesOn } from "../disputes/tribunal.ts";
import type { TeamState } from "../state.ts";
import { closeCommand } from "./stops.ts";

/** What stops an instance or waits for its move, most pressing first: one line each, with its command. */
export function noticesFor(state: TeamState, instance: string): string[] {
  const redLines = Object.values(state.redlines).flatMap((line) => {
    if (instance !== line.lane && instance !== "ceo") return [];
    const stops = instance === line.lane ? "you: claim, submit and review nothing" : line.lane;
    return `Red line ${line.id} (${oneLine(line.text, 100)}) stops ${stops}. The CEO closes it: ${closeCommand(line)}`;
  });
  const disputes = Object.values(state.disputes).flatMap((dispute) => {
    const about = `Dispute ${dispute.id} (${oneLine(dispute.topic, 100)})`;
    const move = movesOn(state, dispute).find(({ lane }) => lane === instance);
    if (move) return `${about} needs your move: ${move.command}`;
    return isParty(dispute, instance) ? `${about} waits for a ruling: teamwork dispute show ${dispute.id}` : [];
  });
  const questions = Object.values(instance === "ceo" ? state.questions : {}).map(({ id, text }) => {
    return `Question ${id} (${oneLine(text, 100)}) waits for the person. To relay their answer: teamwork answer ${id} "<answer>" --by ceo`;
  });
  return [...redLines, ...disputes, ...questions];
}
