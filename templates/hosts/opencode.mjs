import { callHook, toolCall, withEngine } from "./call-hook.mjs";

export default async function teamwork({ directory }) {
  const hook = (hook_event_name, session_id, more) =>
    callHook("opencode", { hook_event_name, session_id, cwd: directory, ...more });

  return {
    "shell.env": async (_, { env }) => {
      env.PATH = withEngine(env.PATH ?? process.env.PATH);
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const call = toolCall(tool, args);
      const { refusal } = call ? await hook("PreToolUse", sessionID, call) : {};
      if (refusal) throw new Error(refusal);
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const call = toolCall(tool, args);
      const { refusal, context = refusal } = call ? await hook("PostToolUse", sessionID, call) : {};
      if (context) result.output += `\n\n${context}`;
    },

    "experimental.session.compacting": async ({ sessionID }, summary) => {
      const { context } = await hook("SessionStart", sessionID, { source: "compact" });
      if (context) summary.context.push(context);
    },
  };
}
