import { expandHome } from "../system/files/home.ts";
import type { Actor, BoxServer, Sandbox } from "../system/process/box.ts";
import type { Access } from "../team/access.ts";
import { baseNamed, type Subjects } from "../team/briefs/named.ts";
import { baseOfBrief } from "../team/briefs/scope.ts";
import type { TeamEvent } from "../team/events.ts";
import { actorAmong } from "../team/roster/actor.ts";
import type { Settings } from "../team/settings.ts";
import type { TeamState } from "../team/state.ts";
import { replayTask } from "../team/tasks/lookup.ts";
import type { Task } from "../team/tasks/task.ts";
import type { Decide, Turn } from "../team/turn.ts";
import { BaseBranch } from "./base-branch.ts";
import type { Team } from "./team.ts";

/** How a command was called, whichever front end it came through. */
export interface Caller {
  /** The folder that relative paths start from. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  project?: string;
  team?: string;
  by?: string;
  /** The conversations that a hook saw giving this command, each with its instance if it is a lane's subagent. */
  madeBy?: { key: string; team: string; lane?: string }[];
  /** Where the call came from, if not from a terminal. */
  place?: Access["from"];
  /** Set where the project's code may only run in a box. */
  sandbox?: Sandbox;
  /** It may run none of the project's code, so a check that it gives is first tried when it is used. */
  runsNothing?: boolean;
  /** Set for a call from inside a box. The engine reads for it only its own checkout and the files that it sent. */
  box?: { checkout: string; files: Map<string, Buffer> };
  /** From a front end that can run a supervisor. `before` is awaited ahead of each command. */
  serveBox?(session: Session, actor: Actor, checkout: string, before: () => Promise<void>): Promise<BoxServer>;
  /** Tells a person what is going on during slow work. */
  progress?(line: string): void;
  /** On a terminal: replaces the block of live lines at its foot. */
  screen?(rows: readonly string[]): void;
  /** Something that the caller should know beside its answer. */
  warn?(line: string): void;
  /** For a command whose output is a running account, and is wanted even where there is no terminal. */
  narrate?(line: string): void;
}

interface Terms {
  doer?: string;
  force?: string;
  /** For the engine's own work, which no instance asked for. */
  actor?: string;
  base?: string;
  /** The command's input. */
  about?: Subjects;
}

/** One command's access to a team: who acts, and the only way to write. */
export class Session {
  private settled = false;

  constructor(
    readonly team: Team,
    readonly caller: Caller,
    private readonly terms: Terms = {},
    private readonly effects = { wrote: false },
  ) {}

  /** Whether anything was recorded, after which the command is not safe to repeat unasked. */
  get wrote(): boolean {
    return this.effects.wrote;
  }

  /** Where this session's work lands. */
  get base(): BaseBranch {
    return new BaseBranch(this.team.project.root, this.terms.base ?? this.baseMeant() ?? this.settings.Base);
  }

  /** The same session, on another base. */
  on(base: string | undefined): Session {
    return new Session(this.team, this.caller, { ...this.terms, base: base ?? this.settings.Base }, this.effects);
  }

  as(actor: string): Session {
    return new Session(this.team, this.caller, { ...this.terms, actor }, this.effects);
  }

  forTask(id: string): Session {
    return this.on(this.baseMeant({ task: id }));
  }

  /** For a command that adds to a brief. Where nothing says which, that is the latest that is open. */
  forLatestBrief(): Session {
    if (this.state.briefBranches.length === 0) return this;
    const latest = this.state.briefs.list.findLast(({ closed }) => !closed);
    return this.on(this.terms.base ?? this.baseMeant() ?? (latest && baseOfBrief(this, latest.number)));
  }

  /** The base of what the command names, or else of the run or the worktree that it comes from. */
  private baseMeant(about = this.terms.about): string | undefined {
    const { state, caller } = this;
    if (state.briefBranches.length === 0) return undefined;
    const named = about && baseNamed(this, about);
    const place = named ? undefined : (state.lanes.running[caller.env.TEAMWORK_AGENT ?? ""] ?? this.taskHere());
    return named ?? (place && (place.base ?? this.settings.Base));
  }

  get state(): TeamState {
    return this.team.state;
  }

  get settings(): Settings {
    return this.team.settings;
  }

  /** The lane that calls, else `--by`, else the instance named as the doer, else this worktree's holder, else the CEO. */
  get by(): string {
    return this.requireActor();
  }

  requireActor(): string {
    this.terms.actor ??= this.findActor();
    return this.terms.actor;
  }

  /** The open task whose worktree the command was given in. */
  taskHere(): Task | undefined {
    const here = Object.entries(this.state.worktrees).filter(
      ([, path]) => expandHome(path) === this.team.project.checkout,
    );
    const [id] = here.at(-1) ?? [];
    return id === undefined ? undefined : replayTask(this.state, id);
  }

  /** For asking a rule what it would say, to the actor or to another, without recording anything. */
  turn(by?: string): Turn {
    const session = this;
    return {
      state: this.state,
      settings: this.settings,
      base: this.base.name,
      now: this.team.store.now(),
      force: this.terms.force,
      get by(): string {
        return by ?? session.by;
      },
    };
  }

  /** `by` is for the person and the engine, who are no instances. */
  async commit(decide: Decide, by = this.by): Promise<TeamEvent[]> {
    const author = { by, force: this.terms.force, base: this.base.name };
    await this.settle();
    const events = await (await import("./commit.ts")).commit(this.team, author, decide);
    this.effects.wrote ||= events.length > 0;
    return events;
  }

  /** Asks first without the lock, so that a look that finds nothing to record costs no write. */
  async commitIfAny(decide: Decide, by?: string): Promise<boolean> {
    return decide(this.turn(by)).length > 0 && (await this.commit(decide, by)).length > 0;
  }

  /** As `commit`, for a rule that returns more than its events. */
  async decide<T extends { events: TeamEvent[] }>(rule: (turn: Turn) => T, by?: string): Promise<T> {
    let outcome: T | undefined;
    await this.commit((turn) => {
      outcome = rule(turn);
      return outcome.events;
    }, by);
    return outcome as T;
  }

  /** Records any landing that moved the base and then died, before this command decides anything. */
  async settle(): Promise<void> {
    if (this.settled) return;
    this.settled = true;
    if (Object.keys(this.state.landings).length > 0) await this.team.upkeep.settleLandings(this.team);
  }

  progress(line: string): void {
    this.caller.progress?.(line);
  }

  private findActor(): string {
    const { by, env, madeBy = [] } = this.caller;
    const lanes = env.TEAMWORK_AGENT
      ? [env.TEAMWORK_AGENT]
      : madeBy.map(({ team, lane }) => (team === this.team.name ? lane : undefined));
    return actorAmong(this.state.roster, lanes, [by, this.terms.doer], () => this.taskHere()?.owner);
  }
}
