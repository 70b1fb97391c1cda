import { chooseBackend } from "../../sandbox/trial.ts";
import type { Backend } from "../../system/process/box.ts";
import { modelOf } from "../../team/models/rules.ts";
import { ROLE_NAMES } from "../../team/roster/roles.ts";
import { modeText, type SandboxMode, sandboxMode } from "../../team/sandbox/mode.ts";
import type { TeamState } from "../../team/state.ts";
import type { Options } from "../supervisor/options.ts";
import { findHost } from "./find.ts";
import type { Host } from "./host.ts";
import { checkHost } from "./version.ts";

/** The programs that lanes run on. They are settled at the start, so that nothing a lane records can bring in another. */
export class HostChoice {
  readonly main: Host;
  readonly mode: SandboxMode;
  readonly hosts = new Map<string, Host>();

  constructor(
    private readonly options: Options,
    env: NodeJS.ProcessEnv,
    state?: TeamState,
  ) {
    this.main = findHost(options.host, env);
    this.mode = sandboxMode(this.main.name, options.sandbox, options.wasBoxed);
    this.hosts.set(this.main.name, this.main);
    const targets =
      state && this.main.name !== "command" ? [...state.roster.instances.map(({ name }) => name), ...ROLE_NAMES] : [];
    for (const { host } of targets.map((target) => modelOf(state as TeamState, target))) {
      if (host && !this.hosts.has(host)) this.hosts.set(host, findHost(host, env));
    }
  }

  /** `provider` is what a rate limit pauses. */
  of(state: TeamState, instance: string): { host: Host; model?: string; provider: string } {
    const chosen = modelOf(state, instance);
    const host = this.hosts.get(chosen.host ?? "") ?? this.main;
    const model = chosen.model ?? (host === this.main ? this.options.model : undefined);
    return {
      host,
      model,
      provider: state.roster.instances.find(({ name }) => name === instance)?.provider ?? host.name,
    };
  }

  /** Starts each host in a real box, before anything is spent. Gives what makes boxes, unless the mode is `none`. */
  async check(project: string): Promise<Backend | undefined> {
    const backend = this.mode === "none" ? undefined : await chooseBackend(this.main.env);
    for (const host of this.hosts.values()) await checkHost(host, backend, project);
    return backend;
  }

  /** What a person must know before leaving it alone. */
  notes(): string[] {
    const bills = [...this.hosts.values()].flatMap((host) => {
      if (host.name === "command") return [];
      const { billed } = host.account(host.env, { model: host === this.main ? this.options.model : undefined });
      const blind = host.priced ? "" : " It reports no cost, so only the other caps hold it.";
      return billed ? `${host.title} bills ${billed}.${blind}` : `No login of ${host.title} was found.`;
    });
    return [modeText(this.mode), ...bills];
  }
}
