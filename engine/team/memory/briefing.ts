import { indent, lines, oneLine, printable } from "../../text.ts";
import { stepOf } from "../loop/blockers.ts";
import { unreadOf } from "../messages/inbox.ts";
import { noticesFor } from "../person/notices.ts";
import { redLineOn } from "../person/stops.ts";
import { managerOf } from "../roster/names.ts";
import { type Role, roleOf } from "../roster/roles.ts";
import { tasksOf } from "../tasks/lookup.ts";
import { startCommand } from "../tasks/next-step.ts";
import { isBeingWorked, openFindings, SEVERITIES, type Task } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";
import { Budget, clip, type Section } from "./budget.ts";
import { activeMemory, leastValuedFirst } from "./lookup.ts";
import type { Memory } from "./state.ts";

/** All that an agent with an empty context needs. As text or as JSON, it is at most `BRIEFING_BYTES`. */
interface Briefing {
  agent: string;
  role: Role;
  reportsTo: string;
  notices: Section;
  claims: Section;
  handoff: { at: string; text: string; cut: boolean } | null;
  messages: Section;
  memory: Section;
  next: string;
}

export const BRIEFING_BYTES = 8000;
export const HANDOFF_BYTES = 2400;

/** For the headings, the hints and the next command. */
const FIXED_BYTES = 900;
const MOST_MESSAGES = 10;

/** `showPath` turns a recorded path into one that can be opened. */
export function briefingOf(turn: Turn, agent: string, showPath = (path: string) => path): Briefing {
  const { state, now } = turn;
  const role = roleOf(agent);
  const held = tasksOf(state, agent).sort((a, b) => urgency(a, agent) - urgency(b, agent));
  const saved = state.handoffs[agent];
  const unread = unreadOf(state, agent, now, MOST_MESSAGES);
  const memory = leastValuedFirst([...activeMemory(state, role), ...activeMemory(state, "global")]).reverse();

  // Each part has a share of its own, and memory also takes whatever the others leave.
  const budget = new Budget(BRIEFING_BYTES - FIXED_BYTES);
  const notices = budget.fill(700, noticesFor(state, agent), (notice) => clip(notice, 340));
  const claimShare = 2000 / Math.min(held.length, 3);
  const claims = budget.fill(2000, held, (task) => claimText(task, agent, claimShare, showPath));
  const note = saved && budget.spend(clip(saved.text, HANDOFF_BYTES));
  const messages = budget.fill(900, unread.messages, ({ from, text }) => `${from}: ${gistOf(text, 280)}`);
  return {
    agent,
    role,
    reportsTo: managerOf(state.roster, agent),
    notices,
    claims,
    handoff: saved && note !== undefined ? { at: saved.at, text: note, cut: note !== printable(saved.text) } : null,
    messages: { ...messages, total: unread.total },
    memory: budget.fill(Infinity, memory, memoryText),
    next: nextFor(turn, agent, held),
  };
}

/** Work that came back, then work in hand, then work not begun, then work that waits on others. */
function urgency(task: Task, agent: string): number {
  if (isBeingWorked(task) || task.claim?.by === agent) return task.returned ? 0 : 1;
  return task.status === "todo" ? 2 : 3;
}

function nextFor(turn: Turn, agent: string, held: readonly Task[]): string {
  if (agent !== "ceo" && redLineOn(turn.state, agent)) return `teamwork inbox ${agent}`;
  const [first] = held;
  if (first && urgency(first, agent) < 3) return stepOf(turn, first).command;
  if (agent === "ceo") return "teamwork loop";
  return startCommand(agent);
}

function gistOf(text: string, bytes: number): string {
  return clip(oneLine(text.slice(0, bytes * 4)), bytes);
}

function claimText(task: Task, agent: string, bytes: number, showPath: (path: string) => string): string {
  const { id, status, priority, title, worktree, reason, setback } = task;
  const findings = openFindings(task).sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const each = Math.max(100, Math.floor((bytes - 400) / findings.length));
  const text = lines(
    `${id} ${task.owner === agent ? status : "to review"} ${priority}: ${gistOf(title, 120)}`,
    worktree && `  Worktree: ${showPath(worktree)}`,
    reason && `  Reason: ${gistOf(reason, 160)}`,
    findings.length > 0
      ? findings.map((finding) => `  Open finding ${finding.id} (${finding.severity}): ${gistOf(finding.text, each)}`)
      : setback && `  Came back: ${gistOf(setback, 300)}`,
  );
  return clip(text, bytes - 16);
}

function memoryText({ id, scope, key, pinned, text }: Memory): string {
  const marks = [scope === "global" && scope, pinned && "pinned", key && gistOf(key, 40)].filter(Boolean);
  return `${id}${marks.length > 0 ? ` (${marks.join(", ")})` : ""}: ${gistOf(text, 400)}`;
}

function sectionText(title: string, { shown, total }: Section, hint: string): string[] {
  if (total === 0) return [];
  const amount = shown.length < total ? `${shown.length} of ${total}` : total;
  return [`${title} (${amount}${hint}):`, ...shown.map((item) => indent(item))];
}

function identityLine({ agent, role, reportsTo }: Briefing): string {
  return `You are ${agent}, in the ${role} role, and report to ${reportsTo === "user" ? "the user" : reportsTo}.`;
}

function handoffLines({ agent, handoff }: Briefing): string[] {
  const rest = handoff?.cut ? `; \`teamwork handoff show ${agent}\` has the rest` : "";
  return handoff ? [`Hand-off (saved ${handoff.at}${rest}):`, indent(handoff.text)] : [];
}

function memoryLines({ memory }: Briefing): string[] {
  return sectionText("Memory", memory, "; `teamwork recall <words>` searches all of it");
}

export function briefingText(briefing: Briefing): string {
  const { agent, notices, claims, messages, next } = briefing;
  return lines(
    identityLine(briefing),
    sectionText("Notices", notices, ""),
    claims.total === 0
      ? "You hold no task."
      : sectionText("Claims", claims, "; `teamwork task show <id>` has each in full"),
    handoffLines(briefing),
    sectionText("Unread messages", messages, `; \`teamwork inbox ${agent} --ack\` reads and marks them`),
    memoryLines(briefing),
    `Next: ${next}`,
  );
}

/** The part of a briefing that goes in a packet, which has its own sections for the assignment and messages. */
export function packetBriefing(turn: Turn, instance: string): string {
  const briefing = briefingOf(turn, instance);
  return lines(
    identityLine(briefing),
    sectionText("Notices", briefing.notices, ""),
    handoffLines(briefing),
    memoryLines(briefing),
  );
}
