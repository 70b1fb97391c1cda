import type { Confinement, Host } from "./host.ts";

/** Gives the words to put before a command line, such as `/bin/sh -c ...`. Start the result in `cwd`. */
export type Sandbox = (confinement: Confinement) => string[];

/** The sandbox that the host's lanes run in, for their code that the engine runs. Undefined where they have none. */
export function sandboxFor({ path, confine }: Host): Sandbox | undefined {
  return confine && ((confinement) => [path, ...confine(confinement)]);
}
