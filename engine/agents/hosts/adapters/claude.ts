import { join } from "node:path";
import { replaceFile } from "../../../system/files/write.ts";
import { sum } from "../../lanes/progress.ts";
import type { Adapter, HostEvent, Usage } from "../host.ts";
import { claudeAccount } from "./claude-account.ts";
import {
  amountAt,
  cacheHitAt,
  contentAt,
  conversationAt,
  field,
  lastLineWith,
  listAt,
  modelAt,
  shown,
  textAt,
  toolCall,
} from "./fields.ts";

const TOOLS = ["Bash", "Read", "Grep", "Glob", "Skill", "Edit", "Write", "NotebookEdit"];

function tokensAt(json: unknown, path: string): Usage {
  const amount = (name: string): number | undefined => amountAt(json, `${path}.${name}_tokens`);
  return {
    inputTokens: sum(amount("input"), amount("cache_read_input"), amount("cache_creation_input")),
    outputTokens: amount("output"),
  };
}

function readCache(usage: unknown): HostEvent[] {
  const forAnHour = Boolean(amountAt(usage, "cache_creation.ephemeral_1h_input_tokens"));
  return [
    ...cacheHitAt(usage, "cache_read_input_tokens"),
    ...(forAnHour ? [{ type: "cached", forAnHour } as const] : []),
  ];
}

function readBlock(block: unknown): HostEvent[] {
  if (field(block, "type") === "tool_use") return toolCall(textAt(block, "name"), field(block, "input"));
  return shown("said", textAt(block, "text"));
}

function readResult(json: unknown): HostEvent[] {
  const total: HostEvent = { type: "totalled", ...tokensAt(json, "usage"), usd: amountAt(json, "total_cost_usd") };
  if (field(json, "is_error") !== true) return [total, { type: "finished" }];
  const message = textAt(json, "result") || textAt(json, "errors.0") || textAt(json, "subtype") || "It failed.";
  return [total, { type: "failed", message, status: amountAt(json, "api_error_status") }];
}

function readRetry(json: unknown, now: number): HostEvent {
  const status = amountAt(json, "error_status");
  const delay = amountAt(json, "retry_delay_ms");
  const message = `The provider answered ${status ?? "nothing"}: ${textAt(json, "error") ?? "no reason given"}.`;
  return { type: "retrying", message, status, retryAt: delay === undefined ? undefined : now + Math.ceil(delay) };
}

/** A subscription's limit, which does not hold a run up while it may go on as paid overage. */
function readLimit(limit: unknown): HostEvent[] {
  if (field(limit, "status") !== "rejected" || field(limit, "isUsingOverage") === true) return [];
  const seconds = amountAt(limit, "resetsAt");
  return [
    { type: "retrying", message: "The usage limit is reached.", status: 429, retryAt: seconds && seconds * 1000 },
  ];
}

export const claude: Adapter = {
  name: "claude",
  title: "Claude Code",
  program: "claude",
  oldest: { version: "2.1.259", update: "claude update" },
  priced: true,
  account: claudeAccount,
  resuming: {
    transcript: (id) => `.claude/projects/*/${id}.jsonl`,
    // Its tokens and its budget start from nothing.
    carried: (transcript) => ({ usd: amountAt(lastLineWith(transcript, "totalCostUSD"), "totalCostUSD") }),
  },

  launch(spec, { BASH_ENV }) {
    const settings = join(spec.scratch, "ClaudeSettings.json");
    // The rules are for where a company's policy forbids bypassing. Its own sandbox cannot start inside another.
    const rules = { permissions: { allow: TOOLS }, sandbox: { enabled: false }, disableAllHooks: spec.reviews };
    replaceFile(settings, JSON.stringify(rules));
    return {
      args: [
        ...["--print", "--output-format=stream-json", "--verbose"],
        ...(spec.conversation ? [] : ["--no-session-persistence"]),
        ...(spec.conversation?.id ? [`--resume=${spec.conversation.id}`] : []),
        ...[`--settings=${settings}`, "--strict-mcp-config", "--permission-prompts=none"],
        // Any other mode refuses a write to `.npmrc`, `.vscode` or `.husky`.
        ...["--permission-mode=bypassPermissions", `--tools=${TOOLS.join(",")}`],
        ...(spec.model ? [`--model=${spec.model}`] : []),
        ...(spec.maxUsd === undefined ? [] : [`--max-budget-usd=${spec.maxUsd}`]),
      ],
      env: {
        // Without this it refuses that mode to root, which is who runs most containers.
        IS_SANDBOX: "1",
        // A box tells of its refusals through BASH_ENV, which the shells of Claude Code do not read.
        ...(spec.box && BASH_ENV && { CLAUDE_ENV_FILE: BASH_ENV }),
      },
    };
  },

  readEvent(json, now) {
    switch (field(json, "type")) {
      case "system":
        if (field(json, "subtype") === "api_retry") return [readRetry(json, now)];
        return [
          ...modelAt(json, "model"),
          ...(field(json, "subtype") === "init" ? conversationAt(json, "session_id") : []),
        ];
      case "assistant":
        // An API error comes first in the shape of a reply.
        if (field(json, "error")) return [];
        return [
          ...listAt(json, "message.content").flatMap(readBlock),
          { type: "used", request: textAt(json, "message.id"), ...tokensAt(json, "message.usage") },
          ...readCache(field(json, "message.usage")),
        ];
      case "user":
        return listAt(json, "message.content").flatMap((block) => shown("printed", contentAt(block, "content")));
      case "rate_limit_event":
        return readLimit(field(json, "rate_limit_info"));
      case "result":
        return readResult(json);
      default:
        return [];
    }
  },
};
