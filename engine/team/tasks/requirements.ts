import { indent, lines } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { decideTell } from "../messages/inbox.ts";
import type { Turn } from "../turn.ts";
import type { Changes } from "./events.ts";
import { type Assignment, isInProgress, type Task } from "./task.ts";

/** What is asked of a task can change while a lane holds it. */

const REQUIREMENTS = ["body", "accept", "verify", "forbid", "paths"] as const;
type Requirement = (typeof REQUIREMENTS)[number];

export function changedRequirements(task: Task & Assignment, changes: Changes): Requirement[] {
  return REQUIREMENTS.filter((field) => field in changes && String(changes[field]) !== String(task[field] ?? ""));
}

export function newTermsText(id: string, fields: readonly Requirement[], changes: Changes): string {
  return lines(
    fields.map((field) => `The ${field} of ${id} is now:\n${indent([changes[field]].flat().join("\n") || "(none)")}`),
  );
}

export function tellOfChange(turn: Turn, tasks: readonly Task[], text: string): TeamEvent[] {
  const told = tasks.filter(isInProgress).flatMap(({ owner, claim }) => [owner, claim?.by]);
  return decideTell(turn, told, `A requirement has changed. ${text}`).flatMap((sent) =>
    sent.type === "message.sent" ? { ...sent, changes: tasks.map(({ id }) => id) } : [],
  );
}

/** A brief's words and its criteria are requirements of all its tasks. What was checked under the old ones is checked again. */
export function decideRequirementChanged(turn: Turn, brief: number, id: string, text: string): TeamEvent[] {
  const tasks = turn.state.tasks.filter((task) => task.brief === brief && isInProgress(task));
  const detail = `${id} changed after it was submitted, so it needs a new self-check. It now says: ${text}`;
  const checked = tasks.filter(({ id: task, status }) => status !== "doing" && !turn.state.landings[task]);
  return [
    ...tellOfChange(turn, tasks, `${id} now says:\n${indent(text)}`),
    ...checked.map((task): TeamEvent => ({ type: "task.returned", task: task.id, cause: "withdrawn", detail })),
  ];
}
