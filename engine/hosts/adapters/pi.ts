import type { Adapter, HostEvent } from "../host.ts";
import { sum } from "../progress.ts";
import { amountAt, contentAt, field, modelAt, shown, textAt, toolCall } from "./fields.ts";

/** pi exits 0 after an API error, so its last reply says how it ended. */
function readReply(reply: unknown): HostEvent[] {
  const used = (name: string): number | undefined => amountAt(reply, `usage.${name}`);
  const inputTokens = sum(used("input"), used("cacheRead"), used("cacheWrite"));
  const failed = ["error", "aborted"].includes(textAt(reply, "stopReason") ?? "");
  return [
    ...modelAt(reply, "model"),
    ...shown("said", contentAt(reply, "content")),
    { type: "used", inputTokens, outputTokens: used("output"), usd: used("cost.total") },
    failed ? { type: "failed", message: textAt(reply, "errorMessage") ?? "The request failed." } : { type: "finished" },
  ];
}

export const pi: Adapter = {
  name: "pi",
  title: "pi",
  program: "pi",
  sandboxed: false,
  priced: true,

  launch: ({ mayEdit, model }) => ({
    args: [
      ...["--print", "--mode", "json", "--no-session"],
      ...["--tools", mayEdit ? "read,bash,edit,write" : "read,bash"],
      ...(model ? ["--model", model] : []),
    ],
  }),

  readEvent(json) {
    switch (field(json, "type")) {
      case "message_end":
        return field(json, "message.role") === "assistant" ? readReply(field(json, "message")) : [];
      case "tool_execution_start":
        return toolCall(textAt(json, "toolName"), field(json, "args"));
      case "tool_execution_end":
        return shown("printed", contentAt(json, "result.content"));
      case "auto_retry_start":
        return [{ type: "retrying", message: textAt(json, "errorMessage") ?? "" }];
      default:
        return [];
    }
  },
};
