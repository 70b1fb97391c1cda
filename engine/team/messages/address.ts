import { refusal } from "../../failure.ts";
import type { TeamEvent } from "../events.ts";
import { findInstance, instancesOf, managerOf, parseName } from "../roster/names.ts";
import { namesRole } from "../roster/roles.ts";
import type { Roster } from "../roster/state.ts";
import { findTask } from "../tasks/lookup.ts";
import type { Turn } from "../turn.ts";
import { decideSend } from "./inbox.ts";

/** A role stands for all of its instances but the sender. Naming yourself leaves a note to self. */
export function recipientsOf({ state, by }: Turn, typed: string): string[] {
  const { role, instance } = parseName(typed);
  const peers = instance ? [] : instancesOf(state.roster, role).filter((name) => name !== by);
  return peers.length > 0 ? peers : [findInstance(state.roster, typed)];
}

/** Detects a message whose text was left out, so that only the recipient's name remains. */
export function isOnlyAName(word: string): boolean {
  return namesRole(word.toLowerCase());
}

export function everyoneElse({ state, by }: Turn): string[] {
  const others = state.roster.instances.map(({ name }) => name).filter((name) => name !== by);
  if (others.length > 0) return others;
  throw refusal("nobody-else", `${by} is alone on the team.`, "Run `teamwork roster add developer`.");
}

export function escalateCommand(roster: Roster, lane: string): string {
  return managerOf(roster, lane) === "user" ? 'teamwork ask "<question>"' : `teamwork escalate "<text>" --by ${lane}`;
}

/** Sends the text to the sender's manager. */
export function decideEscalation(turn: Turn, text: string, task?: string): { to: string; events: TeamEvent[] } {
  const { state, by } = turn;
  const to = managerOf(state.roster, by);
  if (to === "user") {
    const hint = `Run \`${escalateCommand(state.roster, by)}\`. A lane names itself with --by.`;
    throw refusal("top-of-line", "The CEO has no manager but the person.", hint);
  }
  const about = task ? ` about ${findTask(state, task).id}` : "";
  return { to, events: decideSend(turn, [to], `Escalation${about}: ${text}`) };
}
