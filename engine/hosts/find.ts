import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { unanswerable } from "../failure.ts";
import { oneLine } from "../text.ts";
import { claude } from "./adapters/claude.ts";
import { codex } from "./adapters/codex.ts";
import { command } from "./adapters/command.ts";
import { gemini } from "./adapters/gemini.ts";
import { opencode } from "./adapters/opencode.ts";
import { pi } from "./adapters/pi.ts";
import { type Adapter, HOST_NAMES, type Host } from "./host.ts";

/** In order of preference. */
const AGENTS = [claude, codex, pi, opencode, gemini];

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function installed(adapter: Adapter, env: NodeJS.ProcessEnv): Host | undefined {
  // A relative folder on the PATH would let a project bring its own host.
  const folders = (env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const path = folders.map((folder) => join(folder, adapter.program)).find(isProgram);
  return path === undefined ? undefined : { ...adapter, path, env };
}

/** The named host, or else the first that is installed. Its lanes inherit `env`. */
export function findHost(name: string | undefined, env: NodeJS.ProcessEnv): Host {
  const wanted = name?.toLowerCase();
  if (wanted === command.name) return { ...command, path: command.program, env };
  const candidates = AGENTS.filter((adapter) => wanted === undefined || adapter.name === wanted);
  if (candidates.length === 0) {
    const hint = `Give --host one of ${HOST_NAMES.join(", ")}.`;
    throw unanswerable("unknown-host", `There is no host called ${oneLine(name ?? "", 60)}.`, hint);
  }
  for (const adapter of candidates) {
    const host = installed(adapter, env);
    if (host) return host;
  }
  throw unanswerable(
    "no-host",
    `No agent host is on the PATH: looked for ${candidates.map(({ program }) => program).join(", ")}.`,
    `Install ${wanted === undefined ? "one" : candidates[0]?.title} and log in to it, or name another with --host.`,
  );
}
