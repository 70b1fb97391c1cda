import { existsSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../files/write.ts";
import { lines } from "../../text.ts";
import type { Adapter, HostEvent } from "../host.ts";
import { allowedCommands, SHELL_BASICS } from "../rights.ts";
import { amountAt, field, modelAt, shown, textAt, toolCall } from "./fields.ts";

/** These values are written alike in JSON and in TOML. */
function rule(fields: Record<string, string | string[] | boolean>): string {
  const pairs = Object.entries(fields).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  return lines("[[rule]]", pairs, "priority = 100", "");
}

function readResult(json: unknown): HostEvent[] {
  const [inputTokens, outputTokens] = ["input", "output"].map((way) => amountAt(json, `stats.${way}_tokens`));
  const message = textAt(json, "error.message") ?? "It failed.";
  return [
    { type: "totalled", inputTokens, outputTokens },
    field(json, "status") === "success" ? { type: "finished" } : { type: "failed", message },
  ];
}

export const gemini: Adapter = {
  name: "gemini",
  title: "Gemini CLI",
  program: "gemini",
  sandboxed: false,

  launch(spec) {
    const policy = join(spec.scratch, "GeminiPolicy.toml");
    const commandPrefix = [...SHELL_BASICS, ...allowedCommands(spec)];
    replaceFile(
      policy,
      rule({ toolName: "run_shell_command", commandPrefix, decision: "allow", allowRedirection: spec.mayEdit }) +
        rule({ toolName: ["google_web_search", "web_fetch"], decision: "deny" }),
    );
    // It has one right for reading and editing outside its folder, so only a lane that cannot edit gets it.
    const readable = spec.mayEdit ? [] : spec.writable.filter((folder) => existsSync(folder));
    return {
      args: [
        ...["--output-format=stream-json", `--policy=${policy}`],
        `--approval-mode=${spec.mayEdit ? "auto_edit" : "default"}`,
        ...readable.map((folder) => `--include-directories=${folder}`),
        ...(spec.model ? [`--model=${spec.model}`] : []),
      ],
      // It does not start in a folder that it has not been told to trust, and every worktree is new to it.
      env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
    };
  },

  readEvent(json) {
    switch (field(json, "type")) {
      case "init":
        return modelAt(json, "model");
      case "message":
        return field(json, "role") === "assistant" ? shown("saying", textAt(json, "content")) : [];
      case "tool_use":
        return toolCall(textAt(json, "tool_name"), field(json, "parameters"));
      case "tool_result":
        return shown("printed", textAt(json, "output") ?? textAt(json, "error.message"));
      case "error":
        return shown("noted", textAt(json, "message"));
      case "result":
        return readResult(json);
      default:
        return [];
    }
  },

  // Its events say nothing while it retries, and leave the status out of an error.
  readDiagnostic: (line) =>
    /^(Attempt \d+ failed|Error when talking to)/.test(line) ? [{ type: "retrying", message: line }] : [],
};
