import { FileStore } from "../ledger/file-store.ts";
import type { Head } from "../ledger/record.ts";
import { Replica } from "../ledger/replica.ts";
import type { Store } from "../ledger/store.ts";
import type { Settings } from "../team/settings.ts";
import type { TeamState } from "../team/state.ts";
import type { Project } from "./locate.ts";
import { type TeamPaths, teamPaths } from "./paths.ts";
import { readSettings, type SettingsFile } from "./settings-file.ts";

/** One team, opened: where it is, and its state as of the last read. Reading never appends. */
export class Team {
  readonly name: string;
  readonly project: Project;
  readonly paths: TeamPaths;
  readonly store: Store;
  replica: Replica;
  settingsFile: SettingsFile;

  private constructor(parts: Pick<Team, "name" | "project" | "paths" | "store" | "replica" | "settingsFile">) {
    this.name = parts.name;
    this.project = parts.project;
    this.paths = parts.paths;
    this.store = parts.store;
    this.replica = parts.replica;
    this.settingsFile = parts.settingsFile;
  }

  static async open(project: Project, name: string): Promise<Team> {
    const paths = teamPaths(project, name);
    const store = new FileStore(paths);
    const replica = await Replica.open(store, paths.runtime);
    try {
      replica.saveIfDue(2);
      return new Team({
        name,
        project,
        paths,
        store,
        replica,
        settingsFile: await readSettings(paths, replica.state.origin),
      });
    } catch (error) {
      replica.close();
      throw error;
    }
  }

  get state(): TeamState {
    return this.replica.state;
  }

  get head(): Head {
    return this.replica.head;
  }

  /** The file's, with the set-up steps that `gates setup` has added. */
  get settings(): Settings {
    const { settings } = this.settingsFile;
    const { setup = [] } = this.state.gates;
    if (setup.length === 0) return settings;
    const Setup = [settings.Worktree.Setup, ...setup].filter((step) => step !== "").join(" && ");
    return { ...settings, Worktree: { ...settings.Worktree, Setup } };
  }

  /** Takes in what other processes have recorded, and edits to the settings. */
  async refresh(): Promise<void> {
    await this.replica.catchUp();
    this.settingsFile = await readSettings(this.paths, this.state.origin);
  }

  /** For a process that lives on after `StaleCache`. */
  async reload(): Promise<void> {
    const stale = this.replica;
    this.replica = await Replica.open(this.store, this.paths.runtime);
    stale.close();
  }

  close(): void {
    this.replica.close();
  }
}
