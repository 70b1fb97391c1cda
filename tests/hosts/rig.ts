import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { onTestFinished } from "vitest";
import { startModel } from "./model.ts";

const KEY = "made-up-key-for-a-scripted-model";

/** For each host: where it is installed, the model to ask for, and what points it at the scripted one. */
const SETUPS = {
  claude: (url) => ({
    installed: ".",
    model: "sonnet",
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    },
  }),
  codex: (url) => ({
    installed: ".",
    model: "gpt-5.5",
    env: { SCRIPTED_API_KEY: KEY },
    files: {
      ".codex/config.toml": `model_provider = "scripted"
check_for_update_on_startup = false
analytics = { enabled = false }
feedback = { enabled = false }
model_providers.scripted = { name = "scripted", base_url = "${url}/v1", wire_api = "responses", env_key = "SCRIPTED_API_KEY" }
`,
    },
  }),
  pi: (url) => ({
    installed: "more",
    model: "scripted/m1",
    env: { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" },
    files: {
      ".pi/agent/models.json": JSON.stringify({
        providers: {
          scripted: {
            baseUrl: `${url}/v1`,
            api: "openai-completions",
            apiKey: KEY,
            models: [{ id: "m1", cost: { input: 3, output: 15, cacheRead: 0, cacheWrite: 0 } }],
          },
        },
      }),
    },
  }),
  opencode: (url) => ({
    installed: "more",
    model: "scripted/m1",
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_SHARE: "1",
      npm_config_offline: "true",
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: "scripted/m1",
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { m1: { cost: { input: 3, output: 15 } } },
          },
        },
      }),
    },
  }),
  gemini: (url) => ({
    installed: "more",
    model: "gemini-2.5-pro",
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY },
    files: {
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
    },
  }),
};

/** The hosts that this run tests: Claude Code and Codex, unless `HOSTS` names others or says `all`. */
export const HOSTS =
  process.env.HOSTS === "all" ? Object.keys(SETUPS) : (process.env.HOSTS ?? "claude,codex").split(",");

/**
 * Puts one host, from this folder's own install, on a project's PATH, and points it at a scripted model for the
 * length of the test. The project's environment is already cleared and its home empty. Gives `{model, requests}`:
 * the name to ask the host for, and what the script has been asked so far.
 */
export async function useHost(project, name, script) {
  const { url, requests, close } = await startModel(script);
  onTestFinished(close);
  const { installed, model, env, files = {} } = SETUPS[name](url);
  const program = join(import.meta.dirname, installed, "node_modules/.bin", name);
  if (!existsSync(program)) throw new Error(`Run \`npm ci --prefix ${join("tests/hosts", installed)}\` for ${name}.`);

  const folder = join(project.folder, "host");
  mkdirSync(folder, { recursive: true });
  symlinkSync(program, join(folder, name));
  for (const [path, content] of Object.entries(files)) project.write(join(project.home, path), content);
  // Whatever else a host asks of the network comes to the same server, which refuses it.
  const proxy = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "127.0.0.1" };
  const TMPDIR = join(project.folder, "tmp");
  mkdirSync(TMPDIR, { recursive: true });
  Object.assign(project.env, env, proxy, { TMPDIR, PATH: folder + delimiter + project.env.PATH });
  return { model, requests };
}
