import { chmodSync, existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { inFolderOf, replaceFile } from "../files/write.ts";
import { findHost } from "../hosts/find.ts";
import type { Host } from "../hosts/host.ts";
import { sandboxFor } from "../hosts/sandbox.ts";
import { engineEntry } from "../project/package.ts";
import type { Caller } from "../project/session.ts";
import type { Team } from "../project/team.ts";
import { modelOf } from "../team/models/rules.ts";
import { ROLE_NAMES } from "../team/roster/roles.ts";
import type { TeamState } from "../team/state.ts";
import { shellWord } from "../text.ts";
import type { Options } from "./options.ts";

/** The programs that lanes run on. They are settled at the start, so that nothing a lane records can bring in another. */
export class Outfit {
  readonly main: Host;
  private readonly hosts = new Map<string, Host>();
  private readonly options: Options;

  constructor(options: Options, env: NodeJS.ProcessEnv, state?: TeamState) {
    this.options = options;
    this.main = findHost(options.host, env);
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

  /** Lanes' code meets in the base, so if any lane is sandboxed, all that is run from that code is. */
  confinement({ paths, project }: Team): Caller["confine"] {
    const sandbox = [...this.hosts.values()].map(sandboxFor).find((each) => each !== undefined);
    if (!sandbox || this.options.sandbox === "off") return undefined;
    const network = this.options.sandbox === "network";
    const cache = join(paths.supervisor, network ? "Cache" : "OfflineCache");
    mkdirSync(cache, { recursive: true });
    if (!network) lendNpmCache(cache, this.main.env);
    return (cwd, writable = []) => {
      // No lane can write the user's checkout, but for the team's tree in it.
      const frozen = cwd === project.root;
      return sandbox({ cwd, frozen, writable: frozen ? [...writable, paths.tree] : writable, network, cache });
    };
  }

  sandboxedHost(): Host | undefined {
    return [...this.hosts.values()].find(({ sandboxed }) => sandboxed);
  }

  /** What a person must know before leaving it alone. */
  notes(): string[] {
    return [...this.hosts.values()].map(({ title, sandboxed }) => {
      if (!sandboxed) return `${title} has no sandbox here: its lanes have your rights.`;
      if (this.options.sandbox === "off")
        return `${title} sandboxes its lanes, but with --sandbox off their gates run with your rights.`;
      return `${title} sandboxes its lanes, and their gates run in that sandbox, ${this.options.sandbox === "network" ? "with the network" : "without the network (--sandbox network allows it)"}.`;
    });
  }
}

/** With no network, npm can still install what the user has installed before: their cache is linked in, and stays read-only. */
function lendNpmCache(cache: string, env: NodeJS.ProcessEnv): void {
  const users = join(env.npm_config_cache ?? join(homedir(), ".npm"), "_cacache");
  rmSync(join(cache, "npm"), { recursive: true, force: true });
  for (const part of ["content-v2", "index-v5"].filter((name) => existsSync(join(users, name)))) {
    const link = join(cache, "npm", "_cacache", part);
    inFolderOf(link, () => symlinkSync(join(users, part), link));
  }
}

/** A folder whose `teamwork` is this very engine, whatever else is installed. */
export function writeLauncher({ paths }: Team): string {
  const folder = join(paths.supervisor, "Bin");
  const path = join(folder, "teamwork");
  replaceFile(path, `#!/bin/sh\nexec ${shellWord(process.execPath)} ${shellWord(engineEntry())} "$@"\n`);
  chmodSync(path, 0o755);
  return folder;
}
