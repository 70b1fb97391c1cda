import { join } from "node:path";
import type { Confinement, Host } from "./host.ts";

/**
 * Gives the words to put before a command line, such as `/bin/sh -c ...`. Start the result in `cwd`. The home folder
 * is read-only there, which fails `npm ci`, so a set-up needs `cache`: a folder for package managers to use instead.
 */
export type Sandbox = (confinement: Confinement & { cache?: string }) => string[];

/** The sandbox that the host's lanes run in, for their code that the engine runs. Undefined where they have none. */
export function sandboxFor({ path, confine }: Host): Sandbox | undefined {
  if (!confine) return undefined;
  return ({ cache, ...confinement }) => {
    if (cache === undefined) return [path, ...confine(confinement)];
    const confined = confine({ ...confinement, writable: [...confinement.writable, cache] });
    return [path, ...confined, "/usr/bin/env", `XDG_CACHE_HOME=${cache}`, `npm_config_cache=${join(cache, "npm")}`];
  };
}
