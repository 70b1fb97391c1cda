import { exec } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { sha256 } from "../../../digest.ts";
import { short } from "../../../text.ts";
import { usersFolder } from "../folders.ts";
import type { Account } from "../host.ts";
import { fileStore, keychainStore } from "../login-store.ts";
import { field } from "./fields.ts";
import { ANTHROPIC_DOMAINS } from "./providers.ts";
import { addressesIn, copies, inHome, objectOf, only, overriding, readJson } from "./users-settings.ts";

const VARIABLES =
  /^(ANTHROPIC_\w+|CLAUDE_CODE_(?!SESSION|ENTRYPOINT|SSE_PORT|TMPDIR|SHELL|\w*DESCRIPTOR)\w+|(MAX|BASH)_\w+_(TOKENS|MS|LENGTH)|API_TIMEOUT_MS|DISABLE_\w+|CLOUD_ML_REGION|VERTEX_REGION_\w+)$/;
const SETTINGS =
  /^(model|\w+Models?|effortLevel|alwaysThinkingEnabled|language|outputStyle|attribution|includeCoAuthoredBy|forceLogin\w+)$/;

/** The clouds that it can be pointed at: the switch, the name, and what else it then needs. */
const CLOUDS: [string, string, RegExp, (env: NodeJS.ProcessEnv) => string[]][] = [
  [
    "BEDROCK",
    "Amazon Bedrock",
    /^AWS_/,
    ({ AWS_REGION = "us-east-1" }) =>
      ["bedrock", "bedrock-runtime", "sts"].map((name) => `${name}.${AWS_REGION}.amazonaws.com`),
  ],
  [
    "VERTEX",
    "Google Vertex AI",
    /^GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_PROJECT)$/,
    ({ CLOUD_ML_REGION }) =>
      ["aiplatform", `${CLOUD_ML_REGION}-aiplatform`, "oauth2"].map((name) => `${name}.googleapis.com`),
  ],
  ["FOUNDRY", "Microsoft Foundry", /^AZURE_/, () => ["*.services.ai.azure.com", "login.microsoftonline.com"]],
];

/** With `--print`, the first of these that is set is used, and nothing is asked. */
export function claudeAccount(inherited: NodeJS.ProcessEnv): Account {
  const { CLAUDE_CONFIG_DIR: moved } = inherited;
  const folder = usersFolder("claude", inherited);
  const settings = readJson(join(folder, "settings.json"));
  const state = readJson(moved ? join(moved, ".claude.json") : inHome(".claude.json"));
  const all = { ...inherited, ...(objectOf(settings.env) as NodeJS.ProcessEnv) };
  const cloud = CLOUDS.find(([name]) => /^(1|true)$/i.test(all[`CLAUDE_CODE_USE_${name}`] ?? ""));
  const env = { ...only(all, VARIABLES), ...(cloud && only(all, cloud[2])) };

  const service = `Claude Code-credentials${moved ? `-${short(sha256(moved.normalize("NFC")))}` : ""}`;
  const store = keychainStore(service, inherited) ?? fileStore(join(folder, ".credentials.json"));
  const subscription = /"claudeAiOauth"/.test(store.read() ?? "") && "your Claude subscription";
  const helper = typeof settings.apiKeyHelper === "string" ? settings.apiKeyHelper : undefined;
  const variable = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"].find((name) => env[name]);
  const key = variable ? `the key in ${variable}` : helper && "the key from its apiKeyHelper";
  const token = env.CLAUDE_CODE_OAUTH_TOKEN && "the subscription of CLAUDE_CODE_OAUTH_TOKEN";
  const other = cloud?.[1] ?? (key ? overriding(key, token || subscription) : token);
  const consoleKey =
    !other && !subscription && (state.primaryApiKey ?? keychainStore("Claude Code", inherited)?.read());

  const kept = { ...only(settings, SETTINGS), permissions: { deny: field(settings, "permissions.deny") } };
  const run = promisify(exec);
  return {
    billed: other || subscription || (consoleKey ? "your Anthropic Console account" : undefined),
    needs: {
      // What it would send besides is refused by the box, and would fill the report.
      env: { ...env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", DISABLE_AUTOUPDATER: "1" },
      domains: cloud?.[3](all) ?? ANTHROPIC_DOMAINS,
      addresses: addressesIn(env),
      readable: [inHome(".claude/skills")],
      files: {
        ".claude/settings.json": JSON.stringify(kept),
        ".claude.json": JSON.stringify({
          ...only(state, ["oauthAccount", "userID"]),
          primaryApiKey: consoleKey || undefined,
        }),
        ...copies({ ".claude/CLAUDE.md": join(folder, "CLAUDE.md") }),
      },
    },
    login:
      subscription && !other
        ? {
            store,
            part: ["claudeAiOauth"],
            inBox: ".claude/.credentials.json",
            folderVariable: "CLAUDE_SECURESTORAGE_CONFIG_DIR",
          }
        : undefined,
    // The helper is the user's own, and gets its key from where no box can reach.
    fetch:
      helper && !variable
        ? async () => ({
            files: {
              ".claude/Key": (await run(helper, { env: inherited, cwd: inHome(), timeout: 60_000 })).stdout,
              ".claude/settings.json": JSON.stringify({ ...kept, apiKeyHelper: 'cat "$HOME/.claude/Key"' }),
            },
          })
        : undefined,
  };
}
