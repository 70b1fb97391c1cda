import { briefBranches } from "./briefs/branches.ts";
import { briefs } from "./briefs/state.ts";
import { criteria } from "./criteria/state.ts";
import { disputes } from "./disputes/state.ts";
import { edits, viewNotes } from "./edits/state.ts";
import type { RecordedEvent, TeamEvent } from "./events.ts";
import { gates } from "./gates/state.ts";
import { ids, idsIn } from "./ids.ts";
import { backlogs } from "./imports/state.ts";
import { allowance } from "./lanes/allowance.ts";
import { lanes } from "./lanes/state.ts";
import { handoffs, memory, memoryArchive } from "./memory/state.ts";
import { messages } from "./messages/state.ts";
import { models } from "./models/state.ts";
import { origin } from "./origin.ts";
import { overrides } from "./overrides/state.ts";
import { questions, redlines } from "./person/state.ts";
import { slots } from "./pulse/state.ts";
import { alerts, shipping } from "./remote/state.ts";
import { mayLowerBar } from "./report/filing.ts";
import { activity, roster } from "./roster/state.ts";
import { access } from "./sandbox/state.ts";
import { schedules } from "./schedules/state.ts";
import { sharedCode } from "./shared/state.ts";
import { skills } from "./skills/state.ts";
import type { Slice } from "./slice.ts";
import { Subject } from "./subjects.ts";
import { landed, landings, tasks, worktrees } from "./tasks/state.ts";
import { testing } from "./tests/state.ts";
import { tracker } from "./tracker/state.ts";
import { workflows } from "./workflows/state.ts";

export const SLICES = {
  origin,
  ids,
  roster,
  activity,
  tasks,
  worktrees,
  landings,
  landed,
  gates,
  briefs,
  briefBranches,
  tracker,
  criteria,
  testing,
  overrides,
  slots,
  memory,
  memoryArchive,
  handoffs,
  edits,
  viewNotes,
  messages,
  questions,
  redlines,
  disputes,
  models,
  skills,
  lanes,
  sharedCode,
  allowance,
  access,
  workflows,
  schedules,
  shipping,
  alerts,
  backlogs,
};

const FILERS = Object.values<Pick<Slice<never>, "files">>(SLICES).flatMap(({ files }) => files ?? []);

export function subjectsOf(event: TeamEvent): string[] {
  const subjects = idsIn(event);
  if ("artifacts" in event && event.artifacts?.length) subjects.push(Subject.artifacts);
  if (mayLowerBar(event)) subjects.push(Subject.lowered);
  for (const files of FILERS) subjects.push(...(files(event) ?? []));
  return subjects;
}

export type SliceName = keyof typeof SLICES;

/** Slices hold what is open now. Whatever is closed, long or rarely read is looked up through `past`. */
export type TeamState = { readonly [Name in SliceName]: ReturnType<(typeof SLICES)[Name]["initial"]> } & {
  /** The events filed under a subject by `subjectsOf`, oldest first: all, or so many of the latest. */
  past(subject: string, latest?: number): RecordedEvent[];
  countPast(subject: string): number;
};
