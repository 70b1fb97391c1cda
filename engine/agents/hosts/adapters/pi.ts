import { join } from "node:path";
import { sum } from "../../lanes/progress.ts";
import { usersFolder } from "../folders.ts";
import type { Account, Adapter, HostEvent } from "../host.ts";
import { fileStore } from "../login-store.ts";
import { amountAt, cacheHitAt, contentAt, conversationAt, field, modelAt, shown, textAt, toolCall } from "./fields.ts";
import { providerOfModel, providersOf } from "./providers.ts";
import { copies, inHome, objectOf, only, readJson } from "./users-settings.ts";

const TRANSCRIPT = "Transcript.jsonl";

const account: Adapter["account"] = (env, { model }): Account => {
  const folder = usersFolder("pi", env);
  const settings = only(
    readJson(join(folder, "settings.json")),
    /^(default\w+|thinking\w+|retry|compaction|transport)$/,
  );
  const auth = join(folder, "auth.json");
  const named = model === undefined ? textAt(settings, "defaultProvider") : providerOfModel(model);
  const custom = objectOf(readJson(join(folder, "models.json")).providers);
  const { billed, defined, ...needs } = providersOf(env, named, custom, readJson(auth));
  return {
    billed,
    needs: {
      ...needs,
      // It would otherwise ask for updates and tools, which the box refuses.
      env: { ...needs.env, PI_OFFLINE: "1", PI_TELEMETRY: "0" },
      readable: [inHome(".agents/skills")],
      files: {
        ".pi/agent/settings.json": JSON.stringify(settings),
        ".pi/agent/models.json": JSON.stringify({ providers: defined }),
        ...copies({ ".pi/agent/AGENTS.md": join(folder, "AGENTS.md") }),
      },
    },
    login: { store: fileStore(auth), part: named ? [named] : undefined, inBox: ".pi/agent/auth.json" },
  };
};

/** pi exits 0 after an API error, so its last reply says how it ended. */
function readReply(reply: unknown): HostEvent[] {
  const used = (name: string): number | undefined => amountAt(reply, `usage.${name}`);
  const inputTokens = sum(used("input"), used("cacheRead"), used("cacheWrite"));
  const failed = ["error", "aborted"].includes(textAt(reply, "stopReason") ?? "");
  return [
    ...modelAt(reply, "model"),
    ...shown("said", contentAt(reply, "content")),
    { type: "used", inputTokens, outputTokens: used("output"), usd: used("cost.total") },
    ...cacheHitAt(reply, "usage.cacheRead"),
    failed ? { type: "failed", message: textAt(reply, "errorMessage") ?? "The request failed." } : { type: "finished" },
  ];
}

export const pi: Adapter = {
  name: "pi",
  title: "pi",
  program: "pi",
  oldest: { version: "0.74.0", update: "npm install --global @earendil-works/pi-coding-agent" },
  priced: true,
  account,
  resuming: { withoutBox: true, transcript: () => TRANSCRIPT },

  launch: ({ model, conversation }) => ({
    args: [
      ...["--print", "--mode", "json"],
      ...(conversation ? ["--session", join(conversation.folder, TRANSCRIPT)] : ["--no-session"]),
      ...["--tools", "read,bash,edit,write"],
      ...(model ? ["--model", model] : []),
    ],
  }),

  readEvent(json) {
    switch (field(json, "type")) {
      case "session":
        return conversationAt(json, "id");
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
