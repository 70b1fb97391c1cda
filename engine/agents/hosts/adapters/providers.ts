import { addressesIn, type Json, only, variablesIn } from "./users-settings.ts";

export const ANTHROPIC_DOMAINS = ["api.anthropic.com", "platform.claude.com", "console.anthropic.com"];
export const OPENAI_DOMAINS = ["api.openai.com", "chatgpt.com", "*.chatgpt.com", "auth.openai.com"];

/** For the hosts that work with many providers: each one's variables, and the domains of its API and its login. */
const PROVIDERS: [names: RegExp, variables: RegExp, ...domains: string[]][] = [
  [/^anthropic$/, /^ANTHROPIC_(API_KEY|OAUTH_TOKEN|AUTH_TOKEN|BASE_URL)$/, ...ANTHROPIC_DOMAINS],
  [/^openai(-codex)?$/, /^OPENAI_(API_KEY|BASE_URL)$/, ...OPENAI_DOMAINS],
  [/^google$/, /^(GEMINI|GOOGLE_GENERATIVE_AI)_API_KEY$/, "generativelanguage.googleapis.com"],
  [/^azure/, /^AZURE_(OPENAI_\w+|API_KEY|RESOURCE_NAME)$/, "*.openai.azure.com", "*.cognitiveservices.azure.com"],
  [/^github-copilot$/, /^COPILOT_GITHUB_TOKEN$/, "*.githubcopilot.com", "api.github.com"],
  [/^opencode/, /^OPENCODE_API_KEY$/, "opencode.ai"],
  [/^openrouter$/, /^OPENROUTER_API_KEY$/, "openrouter.ai"],
  [/^vercel/, /^AI_GATEWAY_API_KEY$/, "ai-gateway.vercel.sh"],
  [/^cerebras$/, /^CEREBRAS_API_KEY$/, "api.cerebras.ai"],
  [/^deepseek$/, /^DEEPSEEK_API_KEY$/, "api.deepseek.com"],
  [/^fireworks/, /^FIREWORKS_API_KEY$/, "api.fireworks.ai"],
  [/^groq$/, /^GROQ_API_KEY$/, "api.groq.com"],
  [/^kimi/, /^KIMI_API_KEY$/, "api.kimi.com"],
  [/^minimax/, /^MINIMAX(_CN)?_API_KEY$/, "api.minimax.io", "api.minimaxi.com"],
  [/^mistral$/, /^MISTRAL_API_KEY$/, "api.mistral.ai"],
  [/^moonshot/, /^MOONSHOT_API_KEY$/, "api.moonshot.ai", "api.moonshot.cn"],
  [/^together/, /^TOGETHER_API_KEY$/, "api.together.ai", "api.together.xyz"],
  [/^xai$/, /^XAI_API_KEY$/, "api.x.ai"],
  [/^zai/, /^(ZAI|ZHIPU)_API_KEY$/, "api.z.ai"],
];

interface Providers {
  env: NodeJS.ProcessEnv;
  domains: string[];
  addresses: string[];
  /** Those of the user's own definitions that a box needs. */
  defined: Json;
  billed?: string;
}

/** The one provider that is `named`, or else every one that the user has set up. `logins` is the host's own store of keys. */
export function providersOf(env: NodeJS.ProcessEnv, named: string | undefined, custom: Json, logins: Json): Providers {
  const defined = named === undefined ? custom : only(custom, [named]);
  const stored = Object.keys(named === undefined ? logins : only(logins, [named]));
  const known = PROVIDERS.filter(([names, variables]) =>
    named === undefined
      ? [...stored, ...Object.keys(defined)].some((name) => names.test(name)) ||
        Object.keys(only(env, variables)).length > 0
      : names.test(named),
  );
  const passed: NodeJS.ProcessEnv = Object.assign(
    variablesIn(defined, env),
    ...known.map(([, names]) => only(env, names)),
  );
  const sources = [
    ...stored.map((name) => `its login to ${name}`),
    ...Object.keys(defined).map((name) => `your provider ${name}`),
    ...Object.keys(passed).filter((name) => /KEY|TOKEN/.test(name)),
  ];
  return {
    env: passed,
    domains: known.flatMap(([, , ...domains]) => domains),
    addresses: addressesIn([defined, passed]),
    defined,
    billed: sources.join(" or ") || undefined,
  };
}

/** As in `provider/model`. */
export function providerOfModel(model: unknown): string | undefined {
  return typeof model === "string" && model.includes("/") ? model.split("/")[0] : undefined;
}
