import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { packetOf } from "../commands/packets/packet.ts";
import { startBranch } from "../delivery/start.ts";
import { asFailure, Failure } from "../failure.ts";
import { branchTip } from "../git/revisions.ts";
import type { Lane, LaneReport, LaneSpec } from "../hosts/host.ts";
import { startLane } from "../hosts/lane.ts";
import { expandHome } from "../project/home.ts";
import { Session } from "../project/session.ts";
import { laneLog } from "../project/supervision.ts";
import { capReached, nextShare, type Reached } from "../team/lanes/caps.ts";
import type { Job } from "../team/lanes/job.ts";
import { decideLaneEnd, hasDelivered } from "../team/lanes/outcome.ts";
import { decidePause } from "../team/lanes/pauses.ts";
import type { LaneEnd, LaneStart } from "../team/lanes/state.ts";
import { replayTask } from "../team/tasks/lookup.ts";
import { lines, pascalCase } from "../text.ts";
import type { Fleet } from "./fleet.ts";
import type { Options } from "./options.ts";
import { type Outfit, writeLauncher } from "./outfit.ts";

/** How long a process may go on once its task has left its hands. */
const WIND_DOWN_MS = 60_000;

interface Member {
  start: LaneStart;
  /** The record that started it, and that record's time. */
  since: number;
  startedAt: string;
  /** Its share of `--max-usd`, where its host reports cost. */
  budget?: number;
  lane?: Lane;
  /** In place of a worktree that is on another machine. */
  lent?: Awaited<ReturnType<Fleet["lendCheckout"]>>;
  stopping: AbortController;
  windDown?: NodeJS.Timeout;
  done?: Promise<void>;
}

/** The lane processes of one supervisor, from preparing a worktree to recording what came of the run. */
export class Crew {
  /** Every run that has ended under this supervisor. */
  readonly ended: LaneEnd[] = [];
  readonly startedAt = Date.now();
  private readonly members = new Map<string, Member>();
  private readonly session: Session;
  private readonly outfit: Outfit;
  private readonly options: Options;
  private readonly fleet: Fleet;
  private readonly binFolder: string;
  private readonly hooks: { onEnd(error?: unknown): void; whenQuiet(instance: string): Promise<unknown> };

  constructor(session: Session, outfit: Outfit, options: Options, fleet: Fleet, hooks: Crew["hooks"]) {
    this.session = session;
    this.outfit = outfit;
    this.options = options;
    this.fleet = fleet;
    this.hooks = hooks;
    this.binFolder = writeLauncher(session.team);
  }

  get size(): number {
    return this.members.size;
  }

  cap(): Reached | undefined {
    const live = [...this.members.values()].map(({ lane }) => lane?.usage() ?? {});
    return capReached(this.options, this.ended, live, Date.now() - this.startedAt);
  }

  hasRoom(): boolean {
    return this.size < this.options.lanes && !this.cap() && this.nextShare() !== undefined;
  }

  private nextShare(): number | undefined {
    return nextShare(
      this.options,
      this.ended,
      [...this.members.values()].map(({ budget = 0 }) => budget),
    );
  }

  has(instance: string): boolean {
    return this.members.has(instance);
  }

  /** `start` is on record already. */
  launch(start: LaneStart, job: Job): void {
    const [{ seq: since, at: startedAt } = { seq: 0, at: "" }] = this.session.state.past(start.laneRun);
    const { priced } = this.outfit.of(this.session.state, start.instance).host;
    const member: Member = {
      start,
      since,
      startedAt,
      budget: priced ? this.nextShare() : undefined,
      stopping: new AbortController(),
    };
    this.members.set(start.instance, member);
    const leave = (error?: unknown): void => {
      clearTimeout(member.windDown);
      this.members.delete(start.instance);
      this.hooks.onEnd(error);
    };
    member.done = this.run(member, job).then(() => leave(), leave);
  }

  /** Ends the processes that should not go on: of an instance that was stopped or retired, or whose job is long done. */
  police(): void {
    const turn = this.session.turn();
    const { lanes, roster } = turn.state;
    for (const [instance, member] of this.members) {
      // Another machine gives a run up for lost while this one is cut off.
      const givenUp = lanes.running[instance]?.laneRun !== member.start.laneRun;
      if (givenUp || lanes.stopped.includes(instance) || roster.retired.includes(instance)) this.stop(member);
      else if (hasDelivered(turn, member.start, member.since))
        member.windDown ??= setTimeout(() => this.stop(member), WIND_DOWN_MS);
    }
  }

  async stopAll(): Promise<void> {
    for (const member of this.members.values()) this.stop(member);
    await Promise.all([...this.members.values()].map(({ done }) => done));
  }

  private stop(member: Member): void {
    member.stopping.abort();
    member.lane?.stop();
  }

  private async run(member: Member, job: Job): Promise<void> {
    const { session } = this;
    const { start, since } = member;
    const { host, provider } = this.outfit.of(session.state, start.instance);
    const tipNow = async (): Promise<string | undefined> => {
      const branch = start.task && replayTask(session.state, start.task)?.branch;
      return branch && (await branchTip(session.team.project.root, branch))?.commit;
    };
    const { signal } = member.stopping;
    // A set-up or an errand can take half an hour, and a stop does not wait for it.
    const stopped = once(signal, "abort").then(() => undefined);
    const unlessStopped = <T>(work: Promise<T>): Promise<T | undefined> => Promise.race([work, stopped]);
    const began = Date.now();
    let tip: string | undefined;
    const report = await (async (): Promise<LaneReport> => {
      const packet = await packetOf(session, job, await unlessStopped(this.prepare(member)));
      tip = await tipNow();
      if (signal.aborted) return { ending: "stopped", ms: 0 };
      member.lane = startLane(host, this.specOf(member, packet, host.sandboxed));
      return member.lane.done;
    })().catch((error): LaneReport => ({ ending: "failed", ms: 0, message: asFailure(error).message }));

    await unlessStopped(this.hooks.whenQuiet(start.instance));
    const moved = tip !== undefined && tip !== (await tipNow());
    await member.lent?.remove();
    if (!start.task || (start.work === "work" && moved)) await this.fleet.share(start.task);
    const { retryAt, ...seen } = report;
    const events = await session.commit((turn) => {
      const changed = start.task ? moved : (turn.state.activity[start.instance] ?? "") > member.startedAt;
      const pause = report.ending === "rate-limited" ? decidePause(turn, provider, member.startedAt, retryAt) : [];
      const cutOff = this.fleet.wasCutOffSince(began) || (report.usd ?? 0) >= (member.budget ?? Infinity);
      return [...decideLaneEnd(turn, { ...start, ...seen }, { since, changed, cutOff }), ...pause];
    });
    member.budget = undefined;
    this.ended.push(...events.filter((event) => event.type === "lane.ended"));
  }

  /** Gives a task its worktree. A set-up that fails is the lane's to look into, so it is returned, not thrown. */
  private async prepare(member: Member): Promise<string | undefined> {
    const { work, task, instance } = member.start;
    if (work === "review" && task !== undefined) member.lent = await this.fleet.lendCheckout(instance, task);
    if (work !== "work" || task === undefined) return undefined;
    const { team, caller } = this.session;
    try {
      await startBranch(new Session(team, caller, { actor: instance }), task, instance, false);
    } catch (error) {
      if (error instanceof Failure && error.code === "setup-failed") return lines(error.message, error.detail);
      throw error;
    }
    return undefined;
  }

  private specOf({ start, budget, lent }: Member, packet: string, sandboxed: boolean): LaneSpec {
    const { team, state } = this.session;
    const { instance, work, model } = start;
    const task = start.task === undefined ? undefined : replayTask(state, start.task);
    const scratch = join(team.paths.supervisor, "Lanes", pascalCase(instance));
    mkdirSync(scratch, { recursive: true });
    return {
      cwd: lent?.path ?? expandHome(task?.worktree ?? team.project.root),
      packet,
      model,
      env: {
        TEAMWORK_TEAM: team.name,
        TEAMWORK_AGENT: instance,
        TEAMWORK_TASK: task?.id ?? "",
        TEAMWORK_WORK: work,
        TEAMWORK_SANDBOXED: sandboxed ? "1" : "",
      },
      binFolder: this.binFolder,
      scratch,
      writable: [team.paths.tree],
      gitDir: team.project.gitDir,
      mayEdit: work === "work",
      commands: [
        ...state.gates.list.map(({ command }) => command),
        task?.verify ?? "",
        this.session.settings.Worktree.Setup,
      ]
        .filter(Boolean)
        .map(expandHome),
      logPath: laneLog(team.paths, instance),
      timeoutMs: this.options.laneMinutes * 60_000,
      maxUsd: budget,
      laneCommand: this.options.laneCommand,
    };
  }
}
