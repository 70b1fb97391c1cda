import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { listNames, readText } from "../../../system/files/read.ts";
import { replaceFile } from "../../../system/files/write.ts";
import { usersFolder } from "../folders.ts";
import type { Account, Adapter, HostEvent } from "../host.ts";
import { fileStore } from "../login-store.ts";
import {
  amountAt,
  cacheHitAt,
  conversationAt,
  field,
  lastLineWith,
  modelAt,
  shown,
  textAt,
  toolCall,
} from "./fields.ts";
import { addressesIn, copies, inHome, objectOf, only, readJson } from "./users-settings.ts";

const VARIABLES =
  /^(GEMINI_(API_KEY\w*|MODEL|DEFAULT_AUTH_TYPE)|GOOGLE_(API_KEY|CLOUD_(PROJECT\w*|LOCATION)|GENAI_\w+|\w+_BASE_URL|APPLICATION_CREDENTIALS)|CODE_ASSIST_\w+)$/;
const NO_WEB = `[[rule]]
toolName = ["google_web_search", "web_fetch"]
decision = "deny"
priority = 100
`;

function account(inherited: NodeJS.ProcessEnv): Account {
  const folder = usersFolder("gemini", inherited);
  const settings = readJson(join(folder, "settings.json"));
  const saved = parseEnv(readText(join(folder, ".env")) ?? readText(inHome(".env")) ?? "") as NodeJS.ProcessEnv;
  const env = only({ ...saved, ...inherited }, VARIABLES);
  const credentials = join(folder, "oauth_creds.json");
  const way = textAt(settings, "security.auth.selectedType");
  const signedIn = way === "oauth-personal" && existsSync(credentials);
  const vertex = way === "vertex-ai" || (!way && env.GOOGLE_GENAI_USE_VERTEXAI === "true");
  const services = signedIn
    ? ["cloudcode-pa", "oauth2", "www"]
    : vertex
      ? ["aiplatform", `${env.GOOGLE_CLOUD_LOCATION}-aiplatform`, "oauth2"]
      : ["generativelanguage"];
  const kept = {
    ...only(settings, ["model", "modelConfigs"]),
    // It would list the folder anew at the head of a resumed conversation, and so miss the cache for all the rest.
    context: { ...objectOf(settings.context), includeDirectoryTree: false },
    // Its own two skills are about itself, and it lists them in no fixed order.
    skills: { disabled: ["antigravity-support", "skill-creator"] },
    security: { auth: field(settings, "security.auth") },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  };
  return {
    billed: signedIn
      ? "your Google account"
      : vertex
        ? "Google Vertex AI"
        : env.GEMINI_API_KEY && "the key in GEMINI_API_KEY",
    needs: {
      env,
      domains: services.map((service) => `${service}.googleapis.com`),
      addresses: addressesIn(env),
      readable: [inHome(".agents/skills")],
      files: {
        ".gemini/settings.json": JSON.stringify(kept),
        ...copies({ ".gemini/GEMINI.md": join(folder, "GEMINI.md") }),
      },
    },
    login: signedIn ? { store: fileStore(credentials), inBox: ".gemini/oauth_creds.json" } : undefined,
  };
}

function readResult(json: unknown): HostEvent[] {
  const [inputTokens, outputTokens] = ["input", "output"].map((way) => amountAt(json, `stats.${way}_tokens`));
  const message = textAt(json, "error.message") ?? "It failed.";
  return [
    { type: "totalled", inputTokens, outputTokens },
    ...cacheHitAt(json, "stats.cached"),
    field(json, "status") === "success" ? { type: "finished" } : { type: "failed", message },
  ];
}

export const gemini: Adapter = {
  name: "gemini",
  title: "Gemini CLI",
  program: "gemini",
  oldest: { version: "0.30.0", update: "npm install --global @google/gemini-cli" },
  account,
  resuming: {
    // It lists the skills of one folder in the order in which it happens to find them.
    hasSteadyPrompt: (checkout) =>
      [inHome(".agents"), join(checkout, ".agents"), join(checkout, ".gemini")].every(
        (folder) => listNames(join(folder, "skills")).length < 2,
      ),
    transcript: (id) => `.gemini/tmp/*/chats/session-*-${id.slice(0, 8)}.jsonl`,
    lastRequest: (transcript) => ({
      contextTokens: amountAt(lastLineWith(transcript, "tokens.input"), "tokens.input"),
    }),
  },

  launch(spec, env) {
    const policy = join(spec.scratch, "GeminiPolicy.toml");
    replaceFile(policy, NO_WEB);
    return {
      args: [
        // Any other mode refuses `$(...)`, `rm -rf` and a write to `.vscode`.
        ...["--output-format=stream-json", `--policy=${policy}`, "--approval-mode=yolo"],
        // Its file tools keep to the folders that they are given.
        ...(spec.box ? [`--include-directories=${env.TMPDIR}`] : []),
        ...(spec.model ? [`--model=${spec.model}`] : []),
        ...(spec.conversation?.id ? [`--resume=${spec.conversation.id}`] : []),
      ],
      // It does not start in a folder that it has not been told to trust, and every worktree is new to it.
      env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
    };
  },

  readEvent(json) {
    switch (field(json, "type")) {
      case "init":
        return [...modelAt(json, "model"), ...conversationAt(json, "session_id")];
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
