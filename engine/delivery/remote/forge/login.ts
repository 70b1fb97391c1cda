import { spawnSync } from "node:child_process";
import { findProgram } from "../../../system/process/programs.ts";
import type { Logins } from "./address.ts";

const PATIENCE_MS = 10_000;

const ASK = {
  github: (host: string) => ["gh", "auth", "token", "--hostname", host],
  gitlab: (host: string) => ["glab", "config", "get", "token", "--host", host],
};

/** Asks the user's own programs, none of which uses the network for this. */
export function loginsOf(given: NodeJS.ProcessEnv): Logins {
  // With a token in a variable, they would give that for any host.
  const own = Object.fromEntries(Object.entries(given).filter(([name]) => !name.endsWith("_TOKEN")));
  const env = { ...own, GLAB_CHECK_UPDATE: "false", GH_NO_UPDATE_NOTIFIER: "1" };
  const output = ([name = "", ...args]: string[]): string => {
    const program = findProgram(name, env);
    const ran = program
      ? spawnSync(program, args, { env, cwd: "/", encoding: "utf8", timeout: PATIENCE_MS })
      : undefined;
    return ran?.status === 0 ? ran.stdout : "";
  };
  return {
    token: (kind, host) => (kind === "gitea" ? undefined : /^\S+$/.exec(output(ASK[kind](host)).trim())?.[0]),
    sshHost: (alias) => /^hostname (\S+)$/m.exec(output(["ssh", "-G", "--", alias]))?.[1],
  };
}
