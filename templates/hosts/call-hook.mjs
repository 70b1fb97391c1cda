import { execFile } from "node:child_process";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

/** This file runs from `node_modules/teamwork/templates/hosts/` in an installed skill. */
export const SKILL = fileURLToPath(new URL("../../../..", import.meta.url));

/** A PATH on which an agent's shell finds `teamwork`. */
export const withEngine = (path) => [path, join(SKILL, "bin")].filter(Boolean).join(delimiter);

const TOOLS = { bash: "Bash", edit: "Edit", write: "Write" };

/** A shell or edit call in Claude Code's shape. Other tools are not the hook's business. */
export function toolCall(name, input) {
  if (!Object.hasOwn(TOOLS, name)) return undefined;
  return { tool_name: TOOLS[name], tool_input: { command: input?.command, file_path: input?.path ?? input?.filePath } };
}

function readAnswer(stdout) {
  try {
    const { decision, reason, hookSpecificOutput: output = {} } = JSON.parse(stdout);
    if (output.permissionDecision === "deny") return { refusal: output.permissionDecisionReason };
    return decision === "block" ? { refusal: reason } : { context: output.additionalContext };
  } catch {
    return {};
  }
}

/** Gives `{refusal, context}`, each where the hook has one. A hook that breaks gives neither, so the host goes on. */
export function callHook(host, event) {
  return new Promise((resolve) => {
    const child = execFile(
      join(SKILL, "bin", "teamwork"),
      ["hook", "--host", host],
      { cwd: event.cwd, timeout: 30_000 },
      (_, stdout) => resolve(readAnswer(stdout)),
    );
    child.stdin?.on("error", () => {}).end(JSON.stringify(event));
  });
}
