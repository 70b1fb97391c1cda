import type { Lanes } from "../../team/lanes/state.ts";
import type { WorkflowRun } from "../../team/workflows/state.ts";

export interface PeerHooks {
  wake(): void;
  say(line: string): void;
  /** For a person who is not watching. */
  tell(text: string): void;
  /** Whether the supervisor has been told to end, which it then does without waiting for the store. */
  isEnding(): boolean;
}

/** What a supervisor knows of the team's other supervisors. A team on files has none, which is `ALONE`. */
export interface Peers {
  /** Goes on record with each run that starts here. */
  readonly machine?: string;
  /** One supervisor at a time lands, runs schedules and stale evidence, and exports. */
  readonly leads: boolean;
  readonly hasCompany: boolean;
  /** Whether instances that it adds would be its own to run. */
  readonly mayHire: boolean;
  enter(hooks: PeerHooks): Promise<void>;
  /** False while this machine cannot get the team's code, when a run here would only use up an attempt. */
  canWork(): boolean;
  runs(instance: string): boolean;
  /** Whether a run that has no process here is over. */
  isLost(run: Lanes["running"][string]): boolean;
  /** Whether the driver of a workflow run on another machine is gone, and this machine is fit to see to that. */
  findsDriverLost(run: WorkflowRun): boolean;
  /** Says which machines are lost, and tells the person of work that no machine will move. */
  standIn(): Promise<void>;
  /** Whether the store or the remote was away at some time since, so that a run's commands may have failed through no fault of its own. */
  wasCutOffSince(time: number): boolean;
  /** Exchanges the base with the remote where that is due. False means that git here cannot be trusted to be the team's. */
  isInStep(options?: { fresh: boolean }): Promise<boolean>;
  /** Sends out what a run has committed: on its task's branch or, for a run with no task, on the base. */
  share(task?: string): Promise<void>;
  /** Brings a task's commit here if its worktree is on another machine, and says whether it is. */
  fetchIfElsewhere(task: string): Promise<boolean>;
  /** For a base that was found missing: whether it was only yet to be fetched, or cannot be for now. */
  mayFetchBases(): Promise<boolean>;
  leave(): Promise<void>;
}

export const ALONE: Peers = {
  leads: true,
  hasCompany: false,
  mayHire: true,
  enter: async () => {},
  canWork: () => true,
  runs: () => true,
  isLost: () => true,
  findsDriverLost: () => false,
  standIn: async () => {},
  wasCutOffSince: () => false,
  isInStep: async () => true,
  share: async () => {},
  fetchIfElsewhere: async () => false,
  mayFetchBases: async () => false,
  leave: async () => {},
};
