import { cannotAnswer } from "../../failure.ts";
import { findProgram } from "../../system/process/programs.ts";
import { oneLine } from "../../text.ts";
import { claude } from "./adapters/claude.ts";
import { codex } from "./adapters/codex.ts";
import { command } from "./adapters/command.ts";
import { gemini } from "./adapters/gemini.ts";
import { opencode } from "./adapters/opencode.ts";
import { pi } from "./adapters/pi.ts";
import { type Adapter, HOST_NAMES, type Host } from "./host.ts";

/** In order of preference. */
const AGENTS = [claude, codex, pi, opencode, gemini];

function installed(adapter: Adapter, env: NodeJS.ProcessEnv): Host | undefined {
  const path = findProgram(adapter.program, env);
  return path === undefined ? undefined : { ...adapter, path, env };
}

/** The named host, or else the first that is installed. Its lanes inherit `env`. */
export function findHost(name: string | undefined, env: NodeJS.ProcessEnv): Host {
  const wanted = name?.toLowerCase();
  if (wanted === command.name) return { ...command, path: command.program, env };
  const candidates = AGENTS.filter((adapter) => wanted === undefined || adapter.name === wanted);
  if (candidates.length === 0) {
    const hint = `Give --host one of ${HOST_NAMES.join(", ")}.`;
    throw cannotAnswer("unknown-host", `There is no host called ${oneLine(name ?? "", 60)}.`, hint);
  }
  for (const adapter of candidates) {
    const host = installed(adapter, env);
    if (host) return host;
  }
  throw cannotAnswer(
    "no-host",
    `No agent host is on the PATH: looked for ${candidates.map(({ program }) => program).join(", ")}.`,
    `Install ${wanted === undefined ? "one" : candidates[0]?.title} and log in to it, or name another with --host.`,
  );
}
