import { existsSync } from "node:fs";
import { delimiter, join, relative } from "node:path";
import { REPOSITORY_VARIABLES } from "../system/git/git.ts";
import { isInside } from "../system/git/locate.ts";
import type { Team } from "./team.ts";

const MODEL_PROVIDERS =
  "ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|GOOGLE|VERTEX|BEDROCK|OPENROUTER|OPENCODE|MISTRAL|GROQ|XAI|GROK|DEEPSEEK|COHERE|TOGETHER|FIREWORKS|PERPLEXITY|CEREBRAS|MOONSHOT|KIMI|MINIMAX|ZAI|DASHSCOPE|HF|HUGGING_?FACE|OLLAMA|LITELLM|AI_GATEWAY|COPILOT|CURSOR|LLM|MODEL";
const GIT_HOSTS = "GH|GITHUB|GL|GLAB|GITLAB|CI_JOB|GITEA|FORGEJO|BITBUCKET|AZURE_DEVOPS|SYSTEM_ACCESSTOKEN";
const CLOUDS = "AWS|AZURE|ARM|GCP|GCLOUD|CLOUDSDK|CLOUDFLARE|DIGITALOCEAN|HEROKU|VERCEL|NETLIFY|FLY|VAULT";
const CREDENTIAL = new RegExp(
  `^(?=(.*_)?(${MODEL_PROVIDERS}|${GIT_HOSTS}|${CLOUDS})(_|$)).*(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS|_PAT$|CUSTOM_HEADERS)`,
  "i",
);

/** Marks of the caller that would change what a project's own tools do, such as a parent test runner's. */
const CALLER =
  /^(TEAMWORK_.*|UV_PROJECT_ENVIRONMENT|NODE_TEST_CONTEXT|npm_(package|lifecycle)_.*|npm_config_local_prefix|INIT_CWD)$/;

/** What a project's command sees in a checkout: the caller's environment, less its credentials, pointed at that checkout. */
export function runEnvironment(
  { project, settings }: Team,
  checkout: string,
  passed = settings.PassEnv,
): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(
    ([name]) =>
      passed.includes(name) || !(CREDENTIAL.test(name) || CALLER.test(name) || REPOSITORY_VARIABLES.test(name)),
  );
  const env: NodeJS.ProcessEnv = Object.fromEntries(kept);
  if (checkout === project.root) return env;

  // A tool folder of the main checkout, such as its virtual environment, would run the main checkout's code.
  const repoint = (path: string): string => {
    const own = isInside(project.root, path) ? join(checkout, relative(project.root, path)) : path;
    return existsSync(own) ? own : path;
  };
  const search = (name: string, first: string[]): void => {
    const rest = (env[name] ?? "").split(delimiter).filter((path) => path !== "");
    env[name] = [...first.filter((path) => existsSync(path)), ...rest.map(repoint)].join(delimiter);
  };
  const venv = join(checkout, ".venv");
  if (existsSync(venv)) env.VIRTUAL_ENV = venv;
  // A checkout with no environment of its own borrows the user's, whether or not that was activated.
  const usual = [".venv", "venv"].map((name) => join(project.root, name, "bin"));
  search("PATH", env.VIRTUAL_ENV ? [join(env.VIRTUAL_ENV, "bin")] : usual);
  // An editable install in that environment points at the main checkout; PYTHONPATH is searched before it.
  if (["pyproject.toml", "setup.py"].some((name) => existsSync(join(checkout, name))))
    search("PYTHONPATH", [join(checkout, "src"), checkout]);
  return env;
}

/** For a run that must do without the project. Nor may npx fetch a stranger's package in place of the project's own. */
export function leaveProject(env: NodeJS.ProcessEnv, root: string): void {
  for (const name of ["PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV"]) {
    const outside = env[name]?.split(delimiter).filter((path) => !isInside(root, path));
    env[name] = outside?.join(delimiter) || undefined;
  }
  env.npm_config_yes = "false";
}
