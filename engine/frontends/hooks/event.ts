/** What a host says has happened, in one shape for all hosts. Parsed by hand, since zod would double a hook's time. */
export interface HookEvent {
  kind: (typeof KINDS)[keyof typeof KINDS];
  /** The host's own name for it, which an answer repeats. */
  name: string;
  cwd?: string;
  session: string;
  subagent?: string;
  teammate?: string;
  /** Why a session starts: `startup`, `resume` or `compact`. */
  source?: string;
  /** The shell command about to run, or that ran. */
  command?: string;
  /** The host's id for a call to one of our MCP tools. */
  toolUse?: string;
  /** At a stop, where the host lists them: the subagents that are still running. */
  running?: string[];
  /** The files that an edit names. */
  files: string[];
  hostTask: { subject: string; description: string };
}

const KINDS = {
  SessionStart: "start",
  PreToolUse: "before",
  BeforeTool: "before",
  PostToolUse: "after",
  AfterTool: "after",
  PostToolUseFailure: "failed",
  SessionEnd: "end",
  Stop: "stop",
  SubagentStop: "stop",
  AfterAgent: "stop",
  PermissionRequest: "prompt",
  Notification: "prompt",
  TaskCompleted: "completed",
  TeammateIdle: "idle",
} as const;

const SHELL_TOOL = /^(Bash|run_shell_command)$/;
const EDIT_TOOL = /^(Edit|MultiEdit|NotebookEdit|Write|write_file|replace)$/;
const JOINING_TOOL = /^mcp_.*teamwork_+(load|task_next)$/;
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

function textAt(holder: unknown, key: string): string | undefined {
  const value: unknown = Reflect.get(Object(holder), key);
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** An MCP call that joins counts as the command that it stands for: only a hook knows which subagent made it. */
function commandOf(tool: string, input: unknown): string | undefined {
  if (SHELL_TOOL.test(tool)) return textAt(input, "command");
  const verb = JOINING_TOOL.exec(tool)?.[1];
  const agent = textAt(input, "agent") ?? textAt(input, "by") ?? "";
  if (verb === undefined || Reflect.get(Object(input), "peek") || /[^\w-]/.test(agent)) return undefined;
  return `teamwork ${verb.replace("_", " ")} ${agent}`;
}

function filesOf(tool: string, input: unknown): string[] {
  if (tool === "apply_patch")
    return [...(textAt(input, "command") ?? "").matchAll(PATCHED_FILE)].flatMap(([, path]) => path ?? []);
  const path = textAt(input, "file_path") ?? textAt(input, "notebook_path");
  return path !== undefined && EDIT_TOOL.test(tool) ? [path] : [];
}

function subagentsIn(tasks: unknown): string[] | undefined {
  if (!Array.isArray(tasks)) return undefined;
  return tasks.flatMap((task) => (textAt(task, "type") === "subagent" ? (textAt(task, "id") ?? []) : []));
}

/** Returns undefined for an event that teamwork does not handle. */
export function readEvent(json: string): HookEvent | undefined {
  const given: unknown = JSON.parse(json);
  const name = textAt(given, "hook_event_name") ?? "";
  if (!Object.hasOwn(KINDS, name)) return undefined;
  if (name === "Notification" && !/permission/i.test(textAt(given, "notification_type") ?? "")) return undefined;
  const tool = textAt(given, "tool_name") ?? "";
  const input: unknown = Reflect.get(Object(given), "tool_input");
  return {
    kind: KINDS[name as keyof typeof KINDS],
    name,
    cwd: textAt(given, "cwd"),
    session: textAt(given, "session_id") ?? "",
    subagent: textAt(given, "agent_id"),
    teammate: textAt(given, "teammate_name"),
    source: textAt(given, "source"),
    command: commandOf(tool, input),
    toolUse: /^mcp_.*teamwork_/.test(tool) ? textAt(given, "tool_use_id") : undefined,
    running: subagentsIn(Reflect.get(Object(given), "background_tasks")),
    files: filesOf(tool, input),
    hostTask: { subject: textAt(given, "task_subject") ?? "", description: textAt(given, "task_description") ?? "" },
  };
}

/** `refuse` denies a tool call or holds a stop, `context` goes to the model, and `notice` to the person. */
export type Reply = { refuse: string } | { context: string } | { notice: string } | undefined;

export interface HookAnswer {
  stdout: string;
  stderr: string;
  exit: 0 | 2;
}

export const NO_ANSWER: HookAnswer = { stdout: "", stderr: "", exit: 0 };

export function answerTo({ kind, name }: HookEvent, reply: Reply): HookAnswer {
  const json = (document: object): HookAnswer => ({ ...NO_ANSWER, stdout: JSON.stringify(document) });
  if (!reply) return NO_ANSWER;
  if ("notice" in reply) return json({ systemMessage: reply.notice });
  if ("context" in reply)
    return json({ hookSpecificOutput: { hookEventName: name, additionalContext: reply.context } });
  if (kind === "completed" || kind === "idle") return { stdout: "", stderr: reply.refuse, exit: 2 };
  if (name !== "PreToolUse") return json({ decision: kind === "before" ? "deny" : "block", reason: reply.refuse });
  return json({
    hookSpecificOutput: { hookEventName: name, permissionDecision: "deny", permissionDecisionReason: reply.refuse },
  });
}
