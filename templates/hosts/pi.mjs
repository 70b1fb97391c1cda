import { join } from "node:path";
import { callHook, SKILL, toolCall, withEngine } from "./call-hook.mjs";

export default function teamwork(pi) {
  process.env.PATH = withEngine(process.env.PATH);
  let held = false;
  const hook = (hook_event_name, { cwd, sessionManager }, more) =>
    callHook("pi", { hook_event_name, cwd, session_id: sessionManager.getSessionId(), ...more });
  const tell = (content, options) => pi.sendMessage({ customType: "teamwork", content, display: true }, options);
  const brief = async (source, session) => {
    const { context } = await hook("SessionStart", session, { source });
    if (context) tell(context);
  };

  // pi's own search passes over a skill that git ignores.
  pi.on("resources_discover", () => ({ skillPaths: [join(SKILL, "SKILL.md")] }));
  pi.on("session_start", ({ reason }, session) => brief(reason === "resume" ? reason : "startup", session));
  pi.on("session_compact", (_, session) => brief("compact", session));

  pi.on("tool_call", async ({ toolName, input }, session) => {
    const call = toolCall(toolName, input);
    const { refusal } = call ? await hook("PreToolUse", session, call) : {};
    return refusal ? { block: true, reason: refusal } : undefined;
  });

  pi.on("tool_result", async ({ toolName, input, content }, session) => {
    const call = toolCall(toolName, input);
    const { refusal, context: text = refusal } = call ? await hook("PostToolUse", session, call) : {};
    return text ? { content: [...content, { type: "text", text }] } : undefined;
  });

  pi.on("agent_end", async ({ messages }, session) => {
    if (messages.at(-1)?.stopReason !== "stop") return;
    const { refusal } = await hook("Stop", session, { stop_hook_active: held });
    held = Boolean(refusal);
    if (refusal) tell(refusal, { triggerTurn: true, deliverAs: "followUp" });
  });
}
