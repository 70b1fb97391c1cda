import { expect } from "vitest";
import { shellWord } from "../../../engine/text.ts";

/** A host's conversation. Each method sends one event, and gives what the hook answered. */
export function conversation(project, ids = {}, env = {}) {
  const send = async (hook_event_name, more = {}) => {
    const input = JSON.stringify({ hook_event_name, session_id: "s1", cwd: project.root, ...ids, ...more });
    const { exit, stdout, stderr } = await project.run("hook", { input, env: { TEAMWORK_HOOK_DEBUG: "1", ...env } });
    if (exit === 2) return { exit, stderr };
    expect([exit, stderr]).toEqual([0, ""]);
    return stdout === "" ? undefined : JSON.parse(stdout);
  };
  const shell = (command) => send("PreToolUse", { tool_name: "Bash", tool_input: { command } });
  return {
    send,
    shell,
    join: (agent) => shell(`teamwork load ${agent}`),
    stop: (more) => send(ids.agent_id ? "SubagentStop" : "Stop", more),
    /** As Claude Code runs a command: between two hooks, and with nothing in its environment that names a subagent. */
    async teamwork(...args) {
      const call = { tool_name: "Bash", tool_input: { command: `teamwork ${args.map(shellWord).join(" ")}` } };
      const denied = await send("PreToolUse", call);
      if (denied) return denied;
      const result = await project.run(...args, {
        cwd: ids.cwd,
        env: { CLAUDE_CODE_SESSION_ID: ids.session_id ?? "s1", CLAUDECODE: "1" },
      });
      await send(result.exit === 0 ? "PostToolUse" : "PostToolUseFailure", call);
      return result;
    },
    edit: async (file_path) =>
      (await send("PostToolUse", { tool_name: "Edit", tool_input: { file_path } }))?.hookSpecificOutput
        .additionalContext,
  };
}

export const DENIED = { hookSpecificOutput: expect.objectContaining({ permissionDecision: "deny" }) };
