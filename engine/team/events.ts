import type { BarEvent } from "./bar/state.ts";
import type { BranchEvent } from "./briefs/branches.ts";
import type { BriefEvent } from "./briefs/state.ts";
import type { CanFailEvent, HollowEvent, ReuseEvent, RunEvent } from "./checks/run.ts";
import type { CriteriaEvent } from "./criteria/state.ts";
import type { DisputeEvent } from "./disputes/state.ts";
import type { EditEvent } from "./edits/state.ts";
import type { GateEvent } from "./gates/state.ts";
import type { ImportEvent } from "./imports/state.ts";
import type { CapEvent } from "./lanes/allowance.ts";
import type { LaneEvent } from "./lanes/state.ts";
import type { MemoryEvent } from "./memory/state.ts";
import type { MessageEvent } from "./messages/state.ts";
import type { ModelEvent } from "./models/state.ts";
import type { OriginEvent } from "./origin.ts";
import type { OverrideEvent } from "./overrides/state.ts";
import type { PersonEvent } from "./person/state.ts";
import type { SlotEvent } from "./pulse/state.ts";
import type { RemoteEvent } from "./remote/state.ts";
import type { RosterEvent } from "./roster/state.ts";
import type { SandboxEvent } from "./sandbox/state.ts";
import type { ScheduleEvent } from "./schedules/state.ts";
import type { SharedCodeEvent } from "./shared/state.ts";
import type { SkillEvent } from "./skills/state.ts";
import type { TaskEvent } from "./tasks/events.ts";
import type { TestEvent } from "./tests/state.ts";
import type { TrackerEvent } from "./tracker/state.ts";
import type { WorkflowEvent } from "./workflows/state.ts";

export type TeamEvent =
  | OriginEvent
  | RosterEvent
  | TaskEvent
  | RunEvent
  | ReuseEvent
  | CanFailEvent
  | HollowEvent
  | BarEvent
  | BriefEvent
  | BranchEvent
  | TrackerEvent
  | GateEvent
  | CriteriaEvent
  | TestEvent
  | OverrideEvent
  | SlotEvent
  | MemoryEvent
  | EditEvent
  | MessageEvent
  | PersonEvent
  | DisputeEvent
  | ModelEvent
  | SkillEvent
  | LaneEvent
  | SharedCodeEvent
  | CapEvent
  | SandboxEvent
  | WorkflowEvent
  | ScheduleEvent
  | RemoteEvent
  | ImportEvent;

export type EventType = TeamEvent["type"];
export type EventOf<T extends EventType> = Extract<TeamEvent, { type: T }>;

/** The record that an event arrived in. */
export interface Stamp {
  seq: number;
  at: string;
  by: string;
  hash: string;
}

export interface RecordedEvent<E extends TeamEvent = TeamEvent> extends Stamp {
  event: E;
}
