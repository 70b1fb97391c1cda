import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { TOKEN_VARIABLES } from "../../delivery/remote/forge/address.ts";
import { asFailure } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { laneLog } from "../../project/supervision.ts";
import { branchTip } from "../../system/git/revisions.ts";
import { writeLauncher } from "../../system/package.ts";
import { capReached, nextShare, type Reached } from "../../team/lanes/caps.ts";
import { hasDelivered, isDroppedUnder } from "../../team/lanes/outcome.ts";
import { decideRunEnd, type Observed } from "../../team/lanes/run-end.ts";
import type { LaneEnd, LaneStart } from "../../team/lanes/state.ts";
import { isAcceptance, type LaneWork } from "../../team/lanes/work.ts";
import { personNotice } from "../../team/messages/unheard.ts";
import { replayTask } from "../../team/tasks/lookup.ts";
import { pascalCase } from "../../text.ts";
import type { Lane, LaneReport } from "../hosts/host.ts";
import { packetOf } from "../packets/packet.ts";
import { resumedPacketOf } from "../packets/resumed.ts";
import type { SupervisorSetup } from "../supervisor/supervisor.ts";
import { type LaneCheckout, withLaneCheckout } from "./checkout.ts";
import { KeptConversations } from "./kept.ts";
import { postNotice } from "./notice.ts";
import { startLane } from "./process.ts";

type Report = LaneReport & Pick<Observed, "silent" | "refused" | "resumed">;

/** How long a process may go on after it has submitted, ruled on or given back its task. */
const WIND_DOWN_MS = 60_000;

interface Running {
  start: LaneStart;
  /** The record that started it, and that record's time. */
  since: number;
  startedAt: string;
  /** Its share of `--max-usd`, where its host reports cost. */
  budget?: number;
  lane?: Lane;
  stopping: AbortController;
  notice?: string;
  windDown?: NodeJS.Timeout;
  done?: Promise<void>;
}

/** The lane processes of one supervisor, from preparing a worktree to recording what came of the run. */
export class RunningLanes {
  /** Every run that has ended under this supervisor. */
  readonly ended: LaneEnd[] = [];
  readonly startedAt = Date.now();
  private readonly members = new Map<string, Running>();
  private readonly binFolder: string;
  private readonly conversations: KeptConversations;

  constructor(
    private readonly session: Session,
    private readonly setup: SupervisorSetup,
    private readonly onEnd: (error?: unknown) => void,
  ) {
    this.binFolder = join(session.team.paths.supervisor, "Bin");
    writeLauncher(this.binFolder);
    this.conversations = new KeptConversations(session);
  }

  get size(): number {
    return this.members.size;
  }

  cap(): Reached | undefined {
    const live = [...this.members.values()].map(({ lane }) => lane?.usage() ?? {});
    return capReached(this.setup.options, this.ended, live, Date.now() - this.startedAt);
  }

  hasRoom(): boolean {
    return this.size < this.setup.options.lanes && !this.cap() && this.nextShare() !== undefined;
  }

  private nextShare(): number | undefined {
    return nextShare(
      this.setup.options,
      this.ended,
      [...this.members.values()].map(({ budget = 0 }) => budget),
    );
  }

  has(instance: string): boolean {
    return this.members.has(instance);
  }

  /** `start` is on record already. */
  launch(start: LaneStart, next: LaneWork): void {
    const [{ seq: since, at: startedAt } = { seq: 0, at: "" }] = this.session.state.past(start.laneRun);
    const { priced } = this.setup.hostChoice.of(this.session.state, start.instance).host;
    const member: Running = {
      start,
      since,
      startedAt,
      budget: priced ? this.nextShare() : undefined,
      stopping: new AbortController(),
    };
    this.members.set(start.instance, member);
    this.postNotices();
    const leave = (error?: unknown): void => {
      clearTimeout(member.windDown);
      this.members.delete(start.instance);
      this.onEnd(error);
    };
    member.done = this.run(member, next).then(() => leave(), leave);
  }

  /** Ends the processes that should not go on: of an instance that was stopped or retired, or whose work is long done. */
  stopOverdue(): void {
    const turn = this.session.turn();
    const { lanes, roster } = turn.state;
    for (const [instance, member] of this.members) {
      // Another machine gives a run up for lost while this one is cut off.
      const givenUp = lanes.running[instance]?.laneRun !== member.start.laneRun;
      if (
        givenUp ||
        isDroppedUnder(turn, member.start) ||
        lanes.stopped.includes(instance) ||
        roster.retired.includes(instance)
      )
        this.stop(member);
      else if (hasDelivered(turn, member.start, member.since))
        member.windDown ??= setTimeout(() => this.stop(member), WIND_DOWN_MS);
    }
    this.conversations.dropUseless();
  }

  /** Tells each lane whether the person has written to it. */
  postNotices(): void {
    for (const [instance, member] of this.members) {
      const notice = personNotice(this.session.turn(), instance);
      if (notice !== member.notice) postNotice(this.scratchOf(instance), notice);
      member.notice = notice;
    }
  }

  private scratchOf(instance: string): string {
    return join(this.session.team.paths.supervisor, "Lanes", pascalCase(instance));
  }

  async stopAll(): Promise<void> {
    for (const member of this.members.values()) this.stop(member);
    await Promise.all([...this.members.values()].map(({ done }) => done));
  }

  private stop(member: Running): void {
    member.stopping.abort();
    member.lane?.stop();
  }

  private async run(member: Running, next: LaneWork): Promise<void> {
    const { session } = this;
    const { peers } = this.setup;
    const { start, since, startedAt, stopping } = member;
    const { host, provider } = this.setup.hostChoice.of(session.state, start.instance);
    const tipNow = async (): Promise<string | undefined> => {
      const branch = start.task && replayTask(session.state, start.task)?.branch;
      return branch && (await branchTip(session.team.project.root, branch))?.commit;
    };
    const began = Date.now();
    let tip: string | undefined;
    let begun = false;
    const working = (async (): Promise<Report> => {
      const elsewhere = start.work === "review" && (await peers.fetchIfElsewhere(start.task ?? ""));
      const trial = elsewhere || isAcceptance(next) || host.name !== "command" || this.setup.laneSandbox !== undefined;
      return withLaneCheckout(session, start, trial, async (checkout) => {
        tip = await tipNow();
        begun = !stopping.signal.aborted;
        return begun ? this.runHost(member, next, checkout) : { ending: "stopped", ms: 0 };
      });
    })().catch((error): Report => ({ ending: "failed", ms: 0, message: asFailure(error).message }));
    // A set-up can take half an hour, and a stop does not wait for it.
    const stopped = once(stopping.signal, "abort").then((): Promise<Report> | Report =>
      begun ? working : { ending: "stopped", ms: 0 },
    );
    const { conversation: _, ...report }: Report = await Promise.race([working, stopped]);

    const moved = tip !== undefined && tip !== (await tipNow());
    if (!start.task || (start.work === "work" && moved)) await peers.share(start.task);
    const { budget } = member;
    const observed = { since, startedAt, provider, moved, budget, storeWasAway: peers.wasCutOffSince(began) };
    const events = await session.commit((turn) => decideRunEnd(turn, start, { ...report, ...observed }));
    member.budget = undefined;
    this.ended.push(...events.filter((event) => event.type === "lane.ended"));
  }

  private async runHost(
    member: Running,
    next: LaneWork,
    { path, isTrial = false, trouble }: LaneCheckout,
  ): Promise<Report> {
    const { session } = this;
    const { laneSandbox, options } = this.setup;
    const { team } = session;
    const { start, stopping } = member;
    const { instance, work, task, model } = start;
    const { host } = this.setup.hostChoice.of(session.state, instance);
    const { laneCommand } = options;
    const scratch = this.scratchOf(instance);
    mkdirSync(scratch, { recursive: true });
    const sandbox = { mode: this.setup.hostChoice.mode, withheld: laneSandbox?.boxes.registries.withheld ?? [] };
    const conversation = this.conversations.begin(start, host, laneSandbox !== undefined);
    const resumed = conversation?.isResumed || undefined;
    const packet = await (resumed ? resumedPacketOf : packetOf)(session, next, { isTrial, trouble, sandbox });
    const needs = { host, model, laneCommand, scratch, stopped: stopping.signal, boxName: conversation?.boxName };
    const box = await laneSandbox?.openLane(path, { instance, work, task }, needs);
    let report: Report = { ending: "stopped", ms: 0 };
    try {
      const saved = await conversation?.open(path, box, stopping.signal);
      if (stopping.signal.aborted) return report;
      // A box has only the variables that it is given. Outside one, the git host's token is still the engine's alone.
      const tokens = box ? [] : TOKEN_VARIABLES.filter((name) => !session.settings.PassEnv.includes(name));
      const unset = Object.fromEntries(tokens.map((name) => [name, undefined]));
      const lastActive = session.state.activity[instance];
      member.lane = startLane(host, {
        ...{
          cwd: path,
          packet,
          model,
          box,
          scratch,
          laneCommand,
          binFolder: this.binFolder,
          reviews: work === "review",
        },
        env: {
          ...unset,
          TEAMWORK_TEAM: team.name,
          TEAMWORK_AGENT: instance,
          TEAMWORK_TASK: task ?? "",
          TEAMWORK_WORK: work,
        },
        laneRun: start.laneRun,
        logPath: laneLog(team.paths, instance),
        timeoutMs: options.laneMinutes * 60_000,
        maxUsd: member.budget,
        conversation: saved,
      });
      report = { ...(await member.lane.done), refused: box?.refused, resumed };
      const endedAt = team.store.now();
      await team.refresh();
      report.silent = session.state.activity[instance] === lastActive;
      // Nor does a stop wait for a check that the lane asked for.
      if (!stopping.signal.aborted) await Promise.race([box?.whenQuiet(), once(stopping.signal, "abort")]);
      // The work stands whether or not its conversation can be kept.
      await conversation?.keep(report, endedAt, member.since).catch(() => {});
    } finally {
      await conversation?.close().catch(() => {});
      await box?.close().catch((error) => Object.assign(report, { message: asFailure(error).message }));
    }
    return report;
  }
}
