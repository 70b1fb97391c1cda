/** Set for the commands of Claude Code, Codex, pi, OpenCode and Gemini CLI. */
export const HOST_VARIABLES = ["CLAUDECODE", "CODEX_THREAD_ID", "PI_CODING_AGENT", "OPENCODE", "GEMINI_CLI"];

export function isUnderHost(env: NodeJS.ProcessEnv): boolean {
  return HOST_VARIABLES.some((name) => env[name]);
}
