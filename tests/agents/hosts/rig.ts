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
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY },
  }),
  codex: (url) => ({
    installed: ".",
    model: "gpt-5.5",
    env: { SCRIPTED_API_KEY: KEY },
    files: {
      ".codex/config.toml": `model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = "${url}/v1", wire_api = "responses", env_key = "SCRIPTED_API_KEY" }
`,
    },
  }),
  pi: (url) => ({
    installed: "more",
    model: "scripted/m1",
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
    files: {
      ".config/opencode/opencode.json": JSON.stringify({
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
      ".gemini/settings.json": JSON.stringify({ security: { auth: { selectedType: "gemini-api-key" } } }),
    },
  }),
};

/** The hosts that this run tests: all five, unless `HOSTS` names some. */
export const HOSTS = process.env.HOSTS?.split(",") ?? Object.keys(SETUPS);

export const among = (...names) => HOSTS.filter((name) => names.includes(name));

/**
 * Puts one host, from this folder's own install, on a project's PATH, and points it at a scripted model for the
 * length of the test. The project's environment is already cleared and its home empty. `setUp(url)` gives the
 * variables and files of a user who has set the host up in another way. Gives the scripted model, and in `model` the
 * name to ask the host for.
 */
export async function useHost(project, name, script, setUp = SETUPS[name]) {
  const scripted = await startModel(script);
  const { url } = scripted;
  onTestFinished(scripted.close);
  const { installed, model } = SETUPS[name](url);
  const { env, files = {} } = setUp(url);
  const prefix = process.env.HOSTS_PREFIX ?? join(import.meta.dirname, installed);
  const program = join(prefix, "node_modules/.bin", name);
  if (!existsSync(program)) throw new Error(`Run \`npm ci --prefix ${prefix}\` for ${name}.`);

  const folder = join(project.folder, "host");
  mkdirSync(folder, { recursive: true });
  symlinkSync(program, join(folder, name));
  for (const [path, text] of Object.entries(files)) project.write(join(project.home, path), text, { mode: 0o600 });
  // Whatever else a host asks of the network comes to the same server, which refuses it.
  const proxy = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "127.0.0.1" };
  const TMPDIR = join(project.folder, "tmp");
  mkdirSync(TMPDIR, { recursive: true });
  Object.assign(project.env, proxy, env, { TMPDIR, PATH: folder + delimiter + project.env.PATH });
  delete project.env.npm_config_update_notifier;
  return { ...scripted, model };
}
