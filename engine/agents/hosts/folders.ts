import { homedir } from "node:os";
import { join } from "node:path";
import type { ModelHost } from "../../team/models/state.ts";

/** Where a host keeps the user's settings. An empty variable counts as unset, or it would name the current folder. */
export function usersFolder(host: ModelHost, env: NodeJS.ProcessEnv): string {
  const home = homedir();
  return {
    claude: env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
    codex: env.CODEX_HOME || join(home, ".codex"),
    pi: env.PI_CODING_AGENT_DIR || join(home, ".pi", "agent"),
    opencode: join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode"),
    gemini: join(env.GEMINI_CLI_HOME || home, ".gemini"),
  }[host];
}
