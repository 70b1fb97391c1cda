import { follow } from "../../delivery/shared/follow.ts";
import { shareBase, shareBranch, shareEverything } from "../../delivery/shared/share.ts";
import { Failure, failureText } from "../../failure.ts";
import { hasLostDriver, isPlacedElsewhere } from "../../project/liveness.ts";
import type { Session } from "../../project/session.ts";
import { followed } from "../../project/shared/followed.ts";
import type { SharedTeam } from "../../project/shared/machine.ts";
import { Presence } from "../../project/shared/presence.ts";
import { branchTip } from "../../system/git/revisions.ts";
import { baseNames } from "../../team/briefs/scope.ts";
import type { Lanes } from "../../team/lanes/state.ts";
import { expectedPeers, isDriverLost, isRunLost, livePeers, machinesFor } from "../../team/shared/machines.ts";
import type { WorkflowRun } from "../../team/workflows/state.ts";
import { lines } from "../../text.ts";
import type { PeerHooks, Peers } from "./peers.ts";
import { StandIn } from "./stand-in.ts";
import { Troubles } from "./troubles.ts";

/** Nothing tells a supervisor that a person has pushed to the remote, so it looks now and then. */
const LOOK_MS = 60_000;
const AFTER_TROUBLE_MS = 5000;

/** The supervisors of a team on PostgreSQL, as one of them sees them. The one that has been there longest leads. */
export class SharedPeers implements Peers {
  readonly machine: string;
  private hooks?: PeerHooks;
  private readonly presence: Presence;
  private readonly troubles = new Troubles({
    say: (line) => this.hooks?.say(line),
    tell: (text) => this.hooks?.tell(text),
  });
  private nextLook = 0;
  private baseTrouble?: string;
  private standing?: StandIn;

  constructor(
    private readonly team: SharedTeam,
    private readonly session: Session,
    private readonly agents: readonly string[] | undefined,
  ) {
    this.machine = team.machine.name;
    this.presence = new Presence(team, agents, () => this.hooks?.wake());
  }

  /** From here on, whatever needs the database waits for it. */
  async enter(hooks: PeerHooks): Promise<void> {
    this.hooks = hooks;
    this.standing = new StandIn(this.session, hooks, this.troubles);
    this.team.machine.store.connection.retryPolicy = {
      away: ({ message }) => {
        this.troubles.note("database", `${message} Waiting for it. Work goes on by itself once you have it back.`);
        this.presence.awayAt = Date.now();
        return !hooks.isEnding();
      },
      back: () => {
        if (this.troubles.has("database")) hooks.say("The database is back.");
        this.troubles.note("database", undefined);
      },
    };
    await this.presence.beat();
    await this.sayingTrouble(shareEverything(this.team));
    await this.share();
  }

  get leads(): boolean {
    const beats = this.presence.heartbeats;
    return beats !== undefined && livePeers(beats)[0]?.machine === this.machine;
  }

  get hasCompany(): boolean {
    const beats = this.presence.heartbeats;
    return !beats || expectedPeers(beats).length > 1;
  }

  get mayHire(): boolean {
    return this.agents === undefined || this.runs();
  }

  canWork(): boolean {
    const { trouble } = followed(this.team);
    this.troubles.note("fetch", trouble && `No lane starts here for now. ${trouble.text}`);
    return !trouble;
  }

  runs(instance = ""): boolean {
    if (this.agents?.includes(instance)) return true;
    const beats = this.presence.heartbeats;
    return beats !== undefined && machinesFor(beats, instance).includes(this.machine);
  }

  isLost(run: Lanes["running"][string]): boolean {
    const beats = this.presence.heartbeats;
    return (run.machine ?? this.machine) === this.machine || (beats !== undefined && isRunLost(beats, run));
  }

  findsDriverLost(run: WorkflowRun): boolean {
    const { team } = this;
    const beats = this.presence.heartbeats;
    if (!beats || team.state.lanes.paused || !this.canWork()) return false;
    // `beats` allows for the time that this machine was away, but may be older than the run's driver.
    return isDriverLost(beats, run) && hasLostDriver(team, run);
  }

  async standIn(): Promise<void> {
    const beats = this.presence.heartbeats;
    if (beats && this.canWork() && this.leads) await this.standing?.look(beats);
  }

  wasCutOffSince(time: number): boolean {
    const { trouble, lastTroubleAt = 0 } = followed(this.team);
    return Math.max(this.presence.awayAt, lastTroubleAt) >= time || trouble !== undefined;
  }

  async isInStep({ fresh = false } = {}): Promise<boolean> {
    if (fresh || Date.now() >= this.nextLook) await this.share();
    const { seq, trouble } = followed(this.team);
    return this.baseTrouble === undefined && !trouble && seq >= this.team.state.sharedCode.seq;
  }

  async share(task?: string): Promise<void> {
    if (task) return this.sayingTrouble(shareBranch(this.team, task));
    const trouble = await troubleOf(shareBase(this.team));
    // Where the fetch failed, that is the cause, and is told once.
    this.troubles.note("push", this.canWork() ? trouble : undefined);
    this.baseTrouble = trouble;
    this.nextLook = Date.now() + (trouble ? AFTER_TROUBLE_MS : LOOK_MS);
  }

  async fetchIfElsewhere(task: string): Promise<boolean> {
    const { team } = this;
    if (!isPlacedElsewhere(team, task)) return false;
    if (followed(team).seq < team.state.sharedCode.seq) await follow(team);
    return true;
  }

  async mayFetchBases(): Promise<boolean> {
    const { team } = this;
    await troubleOf(follow(team).then(() => this.hooks?.wake()));
    const tips = await Promise.all(baseNames(team).map((name) => branchTip(team.project.root, name)));
    return !this.canWork() || tips.every(Boolean);
  }

  leave(): Promise<void> {
    return this.presence.leave();
  }

  private async sayingTrouble(work: Promise<void>): Promise<void> {
    const trouble = await troubleOf(work);
    if (trouble) this.hooks?.say(trouble);
  }
}

/** Trouble with the remote loses nothing, since the commits stay here. */
async function troubleOf(work: Promise<void>): Promise<string | undefined> {
  try {
    return void (await work);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return lines(failureText(error), error.detail);
  }
}
