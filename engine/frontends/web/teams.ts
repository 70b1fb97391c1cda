import { findTeam, openTeam } from "../../delivery/open-team.ts";
import { cannotAnswer, Failure } from "../../failure.ts";
import { type KnownTeam, knownAs, knownTeams, noteTeam } from "../../project/known-teams.ts";
import type { Caller } from "../../project/session.ts";
import { HOST_VARIABLES } from "../../system/process/under-host.ts";
import { LiveTeam } from "./live.ts";

/** All of one user's teams, each opened when a page first asks for it. */
export class ServedTeams {
  private readonly opened = new Map<string, Promise<LiveTeam>>();

  private constructor(
    private readonly env: NodeJS.ProcessEnv,
    /** The team that the board was started in. */
    readonly home?: KnownTeam,
  ) {}

  static async open(caller: Caller): Promise<ServedTeams> {
    const agentsOwn = ["TEAMWORK_AGENT", "TEAMWORK_TEAM", ...HOST_VARIABLES];
    const env = Object.fromEntries(Object.entries(caller.env).filter(([name]) => !agentsOwn.includes(name)));
    try {
      const here = findTeam(caller);
      noteTeam(here, env);
      const teams = new ServedTeams(env, knownAs(here));
      await teams.get();
      return teams;
    } catch (error) {
      const isOutside = error instanceof Failure && error.code === "no-team" && !caller.project && !caller.team;
      if (isOutside && knownTeams(env).length > 0) return new ServedTeams(env);
      throw error;
    }
  }

  list(): KnownTeam[] {
    const others = knownTeams(this.env).filter(({ id }) => id !== this.home?.id);
    return [this.home ?? [], others].flat();
  }

  /** Only a team that is listed, so that no request can name a folder. */
  get(id = this.home?.id ?? ""): Promise<LiveTeam> {
    const known = this.opened.get(id);
    if (known) return known;
    const opening = this.openLive(id);
    this.opened.set(id, opening);
    opening.catch(() => this.opened.delete(id));
    return opening;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.opened.values()].map(async (live) => (await live).close()));
  }

  private async openLive(id: string): Promise<LiveTeam> {
    const found = this.list().find((each) => each.id === id);
    if (!found) throw cannotAnswer("no-team", "This board has no such team.", "Choose one under Teams.");
    // The database that this process was told of is its own team's.
    const { TEAMWORK_STORE: _, ...forOthers } = this.env;
    const caller = { cwd: found.root, team: found.name, env: found === this.home ? this.env : forOthers };
    return new LiveTeam(await openTeam(caller), caller);
  }
}
