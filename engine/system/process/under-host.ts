import { errorCode } from "../../failure.ts";

/** Set for the commands of Claude Code, Codex, pi, OpenCode and Gemini CLI. */
export const HOST_VARIABLES = ["CLAUDECODE", "CODEX_THREAD_ID", "PI_CODING_AGENT", "OPENCODE", "GEMINI_CLI"];

export function isUnderHost(env: NodeJS.ProcessEnv): boolean {
  return HOST_VARIABLES.some((name) => env[name]);
}

/** The ids by which hosts tell a command which conversation it runs in. Nested hosts give several. */
export function hostSessions(env: NodeJS.ProcessEnv): string[] {
  return ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "PI_SESSION_ID"].flatMap((name) => env[name] || []);
}

export function hasDied(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}
