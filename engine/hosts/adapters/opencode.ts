import * as z from "zod/mini";
import { parseJson } from "../../input.ts";
import type { Adapter, HostEvent } from "../host.ts";
import { sum } from "../progress.ts";
import { allowedCommands, SHELL_BASICS } from "../rights.ts";
import { amountAt, field, shown, textAt, toolCall } from "./fields.ts";

/** Configuration in a file would be rewritten by OpenCode, and dirty the worktree. */
const CONFIG = "OPENCODE_CONFIG_CONTENT";

function only(patterns: string[]): Record<string, string> {
  return { "*": "deny", ...Object.fromEntries(patterns.map((pattern) => [pattern, "allow"])) };
}

function readStep(step: unknown): HostEvent[] {
  const tokens = (name: string): number | undefined => amountAt(step, `tokens.${name}`);
  const used: HostEvent = {
    type: "used",
    inputTokens: sum(tokens("input"), tokens("cache.read"), tokens("cache.write")),
    outputTokens: sum(tokens("output"), tokens("reasoning")),
    usd: amountAt(step, "cost"),
  };
  return field(step, "reason") === "stop" ? [used, { type: "finished" }] : [used];
}

export const opencode: Adapter = {
  name: "opencode",
  title: "OpenCode",
  program: "opencode",
  sandboxed: false,
  priced: true,

  launch(spec, env) {
    const own = parseJson(env[CONFIG] || "{}", z.looseObject({}), CONFIG, "Correct it, or unset it.");
    const allowed = [...SHELL_BASICS, ...allowedCommands(spec)];
    // It has one right for reading and editing outside its folder, so only a lane that cannot edit gets it.
    const readable = spec.mayEdit ? [] : spec.writable;
    const permission = {
      edit: spec.mayEdit ? "allow" : "deny",
      bash: only(allowed.map((command) => `${command} *`)),
      webfetch: "deny",
      websearch: "deny",
      external_directory: only(readable.map((folder) => `${folder}/*`)),
    };
    return {
      args: [
        // Without a title it spends a request on making one up.
        ...["run", "--format=json", `--dir=${spec.cwd}`, "--title=teamwork", "--print-logs", "--log-level=ERROR"],
        ...(spec.model ? [`--model=${spec.model}`] : []),
      ],
      env: { [CONFIG]: JSON.stringify({ ...own, permission }) },
    };
  },

  readEvent(json) {
    switch (field(json, "type")) {
      case "text":
        return shown("said", textAt(json, "part.text"));
      case "tool_use":
        return [
          ...toolCall(textAt(json, "part.tool"), field(json, "part.state.input")),
          ...shown("printed", textAt(json, "part.state.output") ?? textAt(json, "part.state.error")),
        ];
      case "step_finish":
        return readStep(field(json, "part"));
      case "error": {
        const message = textAt(json, "error.data.message") ?? textAt(json, "error.name") ?? "It failed.";
        return [{ type: "failed", message, status: amountAt(json, "error.data.statusCode") }];
      }
      default:
        return [];
    }
  },

  // Its events say nothing while it retries.
  readDiagnostic: (line) => (line.includes("stream error") ? [{ type: "retrying", message: line }] : []),
};
