import * as z from "zod/mini";
import { parseJson } from "../../input.ts";
import type { Adapter, HostEvent } from "../host.ts";
import { sum } from "../progress.ts";
import { allowedCommands } from "../rights.ts";
import { amountAt, field, shown, textAt, toolCall } from "./fields.ts";

/** Configuration in a file would be rewritten by OpenCode, and dirty the worktree. */
const CONFIG = "OPENCODE_CONFIG_CONTENT";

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

  launch(spec, env) {
    const own = parseJson(env[CONFIG] || "{}", z.looseObject({}), CONFIG, "Correct it, or unset it.");
    const allowed = allowedCommands(spec).map((command) => [`${command} *`, "allow"]);
    const permission = {
      edit: spec.mayEdit ? "allow" : "deny",
      bash: { "*": "deny", ...Object.fromEntries(allowed) },
      webfetch: "deny",
      websearch: "deny",
      external_directory: "deny",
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
