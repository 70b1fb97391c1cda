import { refusal } from "../failure.ts";
import type { Batches } from "../ledger/chain.ts";
import { FileStore } from "../ledger/file-store.ts";
import type { Head } from "../ledger/record.ts";
import { Replica } from "../ledger/replica.ts";
import type { Store } from "../ledger/store.ts";
import type { Project } from "../system/git/locate.ts";
import type { Settings } from "../team/settings.ts";
import type { TeamState } from "../team/state.ts";
import { readAttachment, requireOnFiles, storeNamedIn } from "./attachment.ts";
import { BaseBranch } from "./base-branch.ts";
import { type TeamPaths, teamPaths } from "./paths.ts";
import { readSettings, type SettingsFile } from "./settings-file.ts";
import type { Machine, SharedTeam } from "./shared/machine.ts";

/** Nothing of PostgreSQL is loaded for a team on files. */
export async function openStore(paths: TeamPaths, env: NodeJS.ProcessEnv): Promise<Pick<Team, "store" | "machine">> {
  const attachment = readAttachment(paths);
  if (!attachment) return { store: new FileStore(paths), machine: undefined };
  const machine = (await import("./shared/machine.ts")).machineOf(paths, attachment, env);
  return { store: machine.store, machine };
}

/** Keeps git in step with the records. `delivery` implements it, and passes it in when it opens a team. */
export interface GitUpkeep {
  /** Records any landing that moved the base and then died. */
  settleLandings(team: Team): Promise<void>;
  /** Fetches what other machines have pushed, if that is still due once it has the lock. */
  follow(team: SharedTeam, isDue: (team: Team) => boolean): Promise<void>;
}

/** One team, opened: where it is, and its state as of the last read. Reading never appends. */
export class Team {
  private constructor(
    readonly name: string,
    readonly project: Project,
    readonly paths: TeamPaths,
    readonly store: Store,
    /** Only for a team on PostgreSQL. */
    readonly machine: Machine | undefined,
    readonly upkeep: GitUpkeep,
    public replica: Replica,
    public settingsFile: SettingsFile,
    private readonly moving: boolean,
  ) {}

  /** `moving` is for `store migrate`, which alone may open a store that it has closed. */
  static async open(
    project: Project,
    name: string,
    env: NodeJS.ProcessEnv,
    upkeep: GitUpkeep,
    moving: boolean,
  ): Promise<Team> {
    const paths = teamPaths(project, name);
    const { store, machine } = await openStore(paths, env);
    if (machine && moving) machine.store.mover = machine.name;
    let replica: Replica | undefined;
    try {
      replica = await Replica.open(store, paths.runtime);
      const { origin } = replica.state;
      if (!machine && !moving) requireOnFiles(origin);
      if (!machine && !moving && storeNamedIn(env)) {
        const hint = "Run `teamwork store migrate` to move it there, or unset TEAMWORK_STORE.";
        throw refusal("store-differs", `TEAMWORK_STORE names a database, but the team ${name} is on files.`, hint);
      }
      replica.saveIfDue(2);
      const settingsFile = await (machine?.readSettings ?? readSettings)(paths, origin);
      const team = new Team(name, project, paths, store, machine, upkeep, replica, settingsFile, moving);
      await machine?.followIfDue(team);
      return team;
    } catch (error) {
      replica?.close();
      store.close();
      throw error;
    }
  }

  isShared(): this is SharedTeam {
    return this.machine !== undefined;
  }

  get state(): TeamState {
    return this.replica.state;
  }

  get head(): Head {
    return this.replica.head;
  }

  get settings(): Settings {
    return this.settingsFile.settings;
  }

  /** The team's own, for what concerns the whole team. Work on a task takes its base from the `Session`. */
  get base(): BaseBranch {
    return new BaseBranch(this.project.root, this.settings.Base);
  }

  /** Takes in what other processes have recorded, and edits to the settings. With `news` it starts no git. */
  async refresh(news?: Batches): Promise<void> {
    await this.replica.catchUp(news);
    if (!this.machine && !this.moving) requireOnFiles(this.state.origin);
    this.settingsFile = await (this.machine?.readSettings ?? readSettings)(this.paths, this.state.origin);
    if (!news) await this.machine?.followIfDue(this);
  }

  /** Lets a long-running process recover from `StaleCache`. */
  async reload(): Promise<void> {
    const stale = this.replica;
    this.replica = await Replica.open(this.store, this.paths.runtime);
    stale.close();
  }

  close(): void {
    this.replica.close();
    this.store.close();
  }
}
