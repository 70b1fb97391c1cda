import { follow } from "../../delivery/shared/follow.ts";
import { shareBase, shareBranch, shareEverything } from "../../delivery/shared/share.ts";
import { Failure } from "../../failure.ts";
import { followed } from "../../project/shared/followed.ts";
import type { SharedTeam } from "../../project/shared/machine.ts";
import { Presence } from "../../project/shared/presence.ts";
import type { Lanes } from "../../team/lanes/state.ts";
import { leaseEnd } from "../../team/tasks/backlog.ts";
import type { Turn } from "../../team/turn.ts";
import { lines } from "../../text.ts";
import type { PeerHooks, Peers } from "./peers.ts";

/** Nothing tells a supervisor that a person has pushed to the remote, so it looks now and then. */
const LOOK_MS = 60_000;
const AFTER_TROUBLE_MS = 5000;

/** The supervisors of a team on PostgreSQL, as one of them sees them. The one that has been there longest leads. */
export class SharedPeers implements Peers {
  readonly machine: string;
  private hooks?: PeerHooks;
  private readonly presence: Presence;
  private away = false;
  private nextLook = 0;
  private baseTrouble?: string;
  private said?: string;

  constructor(
    private readonly team: SharedTeam,
    private readonly agents: readonly string[] | undefined,
  ) {
    this.machine = team.machine.name;
    this.presence = new Presence(team, agents, () => this.hooks?.wake());
  }

  /** From here on, whatever needs the database waits for it. */
  async enter(hooks: PeerHooks): Promise<void> {
    this.hooks = hooks;
    this.team.machine.store.connection.retryPolicy = {
      away: ({ message }) => {
        if (!this.away) hooks.say(`${message} Waiting for it.`);
        this.away = true;
        this.presence.awayAt = Date.now();
        return !hooks.isEnding();
      },
      back: () => {
        if (this.away) hooks.say("The database is back.");
        this.away = false;
      },
    };
    await this.presence.beat();
    await this.reporting(shareEverything(this.team));
    await this.share();
  }

  get leads(): boolean {
    return this.presence.peers[0]?.machine === this.machine;
  }

  get hasCompany(): boolean {
    return !this.presence.isSettled || this.presence.peers.length > 1;
  }

  get mayHire(): boolean {
    return this.agents === undefined;
  }

  canWork(): boolean {
    const { trouble } = followed(this.team);
    if (trouble) this.complain(`No lane starts here for now. ${trouble.text}`);
    return !trouble;
  }

  runs(instance: string): boolean {
    const { peers, isSettled } = this.presence;
    return this.agents?.includes(instance) ?? (isSettled && !peers.some(({ agents }) => agents?.includes(instance)));
  }

  isLost(turn: Turn, { machine = this.machine, instance, at }: Lanes["running"][string]): boolean {
    if (machine === this.machine) return true;
    const { peers, isSettled } = this.presence;
    return isSettled && !peers.some((peer) => peer.machine === machine) && leaseEnd(turn, instance, at) <= turn.now;
  }

  wasCutOffSince(time: number): boolean {
    return this.presence.awayAt >= time || followed(this.team).trouble !== undefined;
  }

  async isInStep({ fresh = false } = {}): Promise<boolean> {
    if (fresh || Date.now() >= this.nextLook) await this.share();
    const { seq, trouble } = followed(this.team);
    return this.baseTrouble === undefined && !trouble && seq >= this.team.state.sharedCode.seq;
  }

  async share(task?: string): Promise<void> {
    const trouble = await this.reporting(task ? shareBranch(this.team, task) : shareBase(this.team));
    if (task) return;
    this.baseTrouble = trouble;
    this.nextLook = Date.now() + (trouble ? AFTER_TROUBLE_MS : LOOK_MS);
  }

  async fetchIfElsewhere(task: string): Promise<boolean> {
    const { team } = this;
    if ((team.state.sharedCode.machines[task] ?? this.machine) === this.machine) return false;
    if (followed(team).seq < team.state.sharedCode.seq) await follow(team);
    return true;
  }

  leave(): Promise<void> {
    return this.presence.leave();
  }

  /** Trouble with the remote loses nothing, since the commits stay here. */
  private async reporting(sharing: Promise<void>): Promise<string | undefined> {
    try {
      return void (await sharing);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const trouble = lines(error.message, error.detail, error.hint);
      this.complain(trouble);
      return trouble;
    }
  }

  private complain(trouble: string): void {
    if (trouble !== this.said) this.hooks?.say(trouble);
    this.said = trouble;
  }
}
