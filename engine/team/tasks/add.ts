import { badInput, cannotAnswer, Failure } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import { requireOpenBrief } from "../briefs/lookup.ts";
import { baseOfBrief, currentBrief, namedBase } from "../briefs/scope.ts";
import type { EventOf, TeamEvent } from "../events.ts";
import { formatId } from "../ids.ts";
import { findRole } from "../roster/names.ts";
import { decideStaffFor } from "../roster/staffing.ts";
import { requireRight, type Turn } from "../turn.ts";
import { requireNoCycle, requireSameBase, resolveDeps } from "./deps.ts";
import { taskAbout, taskWithKey } from "./lookup.ts";
import type { Assignment, TaskTerms } from "./task.ts";

export interface TaskDraft extends Partial<Omit<TaskTerms, "role" | "title">>, Assignment {
  role: string;
  title: string;
  key?: string;
}

export interface Additions {
  events: EventOf<"task.added">[];
  /** For each draft: its task, which is an earlier one where the key was already used. */
  outcomes: { task: string; created: boolean }[];
}

/** All or nothing. Drafts may depend on each other by key, in any order. `source` names a draft in an error. */
export function decideAdd(turn: Turn, drafts: readonly TaskDraft[], source?: (at: number) => string): Additions {
  const { state } = turn;
  const newKeys = new Map<string, string>();
  let number = state.ids.T ?? 0;
  const outcomes = drafts.map(({ key }) => {
    const known = key === undefined ? undefined : (newKeys.get(key) ?? taskWithKey(state, key));
    if (known) return { task: known, created: false };
    const task = formatId("T", ++number);
    if (key !== undefined) newKeys.set(key, task);
    return { task, created: true };
  });

  const events = drafts.flatMap((draft, at) => {
    const { task = "", created } = outcomes[at] ?? {};
    try {
      return created ? added(turn, task, draft, newKeys) : [];
    } catch (error) {
      if (error instanceof Failure && source) error.message = `${source(at)}: ${error.message}`;
      throw error;
    }
  });
  // Only new tasks can be on a cycle, since no earlier task waits for one of them.
  const deps = new Map(events.map((event) => [event.task, event.deps]));
  requireNoCycle(deps.keys(), (id) => deps.get(id) ?? []);
  return { events, outcomes };
}

/** For tasks that someone gives to a role. Those that the engine files go to whoever covers it. */
export function decideGive(
  turn: Turn,
  drafts: readonly TaskDraft[],
  source?: (at: number) => string,
): { outcomes: Additions["outcomes"]; events: TeamEvent[] } {
  const { events, outcomes } = decideAdd(turn, drafts, source);
  const staffing = decideStaffFor(
    turn,
    events.map(({ role }) => role),
  );
  return { outcomes, events: [...events, ...staffing] };
}

function added(turn: Turn, task: string, draft: TaskDraft, newKeys: Map<string, string>): EventOf<"task.added"> {
  if (draft.exempt) requireRight(turn, "direct", "exempt a task from review");
  if (draft.report && draft.bug)
    throw badInput("A report changes no code, so it fixes no bug.", "Give one of the two.");
  if (draft.key !== undefined && /^T-\d+$|@(done|review|started)$/.test(draft.key)) {
    throw cannotAnswer(
      "bad-key",
      `The key "${oneLine(draft.key, 80)}" would read as a dependency.`,
      "Pick another key.",
    );
  }
  const brief = draft.brief ?? currentBrief(turn);
  if (draft.brief !== undefined) requireOpenBrief(turn.state, draft.brief);
  const base = namedBase({ settings: turn.settings, base: brief === undefined ? turn.base : baseOfBrief(turn, brief) });
  const deps = resolveDeps(turn.state, draft.deps ?? [], newKeys);
  requireSameBase(turn.state, { base }, deps);
  return {
    type: "task.added",
    task,
    ...draft,
    role: findRole(turn.state.roster, draft.role),
    brief,
    base,
    priority: draft.priority ?? "P2",
    deps,
  };
}

/** Files a task for trouble that the engine met, unless one is open for it already. */
export function decideTroubleTask(turn: Turn, draft: TaskDraft & { trouble: string }): TeamEvent[] {
  return taskAbout(turn, draft.trouble) ? [] : decideAdd(turn, [draft]).events;
}
