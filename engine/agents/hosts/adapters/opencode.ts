import { join } from "node:path";
import * as z from "zod/mini";
import { parseJson } from "../../../system/input.ts";
import { sum } from "../../lanes/progress.ts";
import { usersFolder } from "../folders.ts";
import type { Account, Adapter, HostEvent } from "../host.ts";
import { fileStore } from "../login-store.ts";
import { amountAt, cacheHitAt, conversationAt, field, shown, textAt, toolCall } from "./fields.ts";
import { providerOfModel, providersOf } from "./providers.ts";
import { copies, inHome, type Json, objectOf, only, readJson } from "./users-settings.ts";

/** Configuration in a file would be rewritten by OpenCode, and dirty the worktree. */
const CONFIG = "OPENCODE_CONFIG_CONTENT";
const TRANSCRIPT = "Transcript.json";

function givenConfig(env: NodeJS.ProcessEnv): Json {
  return parseJson(env[CONFIG] || "{}", z.looseObject({}), CONFIG, "Correct it, or unset it.");
}

const account: Adapter["account"] = (env, { model }): Account => {
  const folder = (variable: string, usual: string): string => join(env[variable] || inHome(usual), "opencode");
  const settings = usersFolder("opencode", env);
  const files = [
    ...["config.json", "opencode.json", "opencode.jsonc"].map((name) => join(settings, name)),
    env.OPENCODE_CONFIG,
  ];
  const layers: Json[] = [...files.flatMap((path) => (path ? [readJson(path)] : [])), givenConfig(env)];
  const config: Json = Object.assign({}, ...layers);
  const auth = join(folder("XDG_DATA_HOME", ".local/share"), "auth.json");
  const named = providerOfModel(model ?? config.model);
  const custom = Object.assign({}, ...layers.map(({ provider }) => objectOf(provider)));
  const { billed, defined, domains, ...needs } = providersOf(env, named, custom, readJson(auth));
  const kept = {
    ...only(config, /^(model|(en|dis)abled_providers)$/),
    provider: defined,
    share: "disabled",
    autoupdate: false,
  };
  return {
    billed,
    needs: {
      ...needs,
      env: { ...needs.env, ...only(env, /^OPENCODE_DISABLE_/), [CONFIG]: JSON.stringify(kept) },
      // Its list of models, and the provider that needs no login.
      domains: [...domains, "models.dev", "models.opencode.ai", "opencode.ai"],
      readable: [inHome(".agents/skills")],
      files: copies({
        ".config/opencode/AGENTS.md": join(settings, "AGENTS.md"),
        ".local/state/opencode/model.json": join(folder("XDG_STATE_HOME", ".local/state"), "model.json"),
      }),
    },
    login: { store: fileStore(auth), part: named ? [named] : undefined, inBox: ".local/share/opencode/auth.json" },
  };
};

function readStep(step: unknown): HostEvent[] {
  const tokens = (name: string): number | undefined => amountAt(step, `tokens.${name}`);
  const used: HostEvent = {
    type: "used",
    inputTokens: sum(tokens("input"), tokens("cache.read"), tokens("cache.write")),
    outputTokens: sum(tokens("output"), tokens("reasoning")),
    usd: amountAt(step, "cost"),
  };
  const events = [used, ...cacheHitAt(step, "tokens.cache.read")];
  return field(step, "reason") === "stop" ? [...events, { type: "finished" }] : events;
}

export const opencode: Adapter = {
  name: "opencode",
  title: "OpenCode",
  program: "opencode",
  oldest: { version: "1.2.1", update: "opencode upgrade" },
  priced: true,
  account,
  // Its database also holds accounts and permissions, so only the conversation is taken out of it.
  resuming: {
    transcript: () => TRANSCRIPT,
    save: `"$0" export "$1" > "$HOME/${TRANSCRIPT}"`,
    load: `"$0" import "$HOME/${TRANSCRIPT}"`,
  },

  launch(spec, env) {
    const permission = { "*": "allow", question: "deny", webfetch: "deny", websearch: "deny" };
    return {
      args: [
        // Without a title it spends a request on making one up.
        ...["run", "--format=json", `--dir=${spec.cwd}`, "--title=teamwork", "--print-logs", "--log-level=ERROR"],
        ...(spec.model ? [`--model=${spec.model}`] : []),
        ...(spec.conversation?.id ? [`--session=${spec.conversation.id}`] : []),
      ],
      // Its snapshots for undoing a step go with a box, and fail the run where `.git` leads out of the box.
      env: { [CONFIG]: JSON.stringify({ ...givenConfig(env), permission, snapshot: false }) },
    };
  },

  readEvent(json) {
    switch (field(json, "type")) {
      case "step_start":
        return conversationAt(json, "sessionID");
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
