import { refusal } from "../../failure.ts";
import { programPaths } from "../../sandbox/toolchains.ts";
import { tryInBox } from "../../sandbox/trial.ts";
import type { Backend } from "../../system/process/box.ts";
import { runShell } from "../../system/process/shell.ts";
import { oneLine, shellWord } from "../../text.ts";
import type { Host } from "./host.ts";

export function requireVersion(program: string, found: string, least: string, hint: string): string {
  if (found.localeCompare(least, "en", { numeric: true }) >= 0) return found;
  throw refusal("too-old", `${program} ${found} is too old: teamwork needs ${least} or later.`, hint);
}

/** Starts the host as its lanes will be started, in a box where there is a `backend`, and gives its version if it says one. */
export async function checkHost(
  host: Host,
  backend: Backend | undefined,
  project: string,
): Promise<string | undefined> {
  const { title, path, env, oldest } = host;
  const command = oldest ? `${shellWord(path)} --version` : "true";
  if (!backend && !oldest) return undefined;
  const { exit, output } = await (backend
    ? tryInBox(backend, env, project, { command, readable: programPaths(path) })
    : runShell(command, "/", env, 60_000));
  if (exit !== 0) {
    const hint = `Run \`${path} --version\`.${backend ? " If that works, it needs files that a sandbox hides: install it with npm." : ""}`;
    throw refusal(
      "host-broken",
      `${title} does not start${backend ? " in the sandbox" : ""}: ${oneLine(output, 300)}`,
      hint,
    );
  }
  const version = /^\D{0,20}(\d+\.\d+\.\d+)/m.exec(output)?.[1];
  return version && oldest && requireVersion(title, version, oldest.version, `Run \`${oldest.update}\`.`);
}
