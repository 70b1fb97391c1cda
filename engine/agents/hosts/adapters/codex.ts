import { join } from "node:path";
import { parse, stringify } from "smol-toml";
import { cannotAnswer, errorMessage } from "../../../failure.ts";
import { readText } from "../../../system/files/read.ts";
import { replaceFile } from "../../../system/files/write.ts";
import { lines, oneLine, shellWord } from "../../../text.ts";
import { usersFolder } from "../folders.ts";
import type { Account, Adapter, HostEvent, ProviderTrouble, Resuming, Usage } from "../host.ts";
import { fileStore } from "../login-store.ts";
import { amountAt, cacheHitAt, conversationAt, field, lastLineWith, listAt, shown, textAt } from "./fields.ts";
import { OPENAI_DOMAINS } from "./providers.ts";
import {
  addressesIn,
  copies,
  inHome,
  type Json,
  objectOf,
  only,
  overriding,
  readJson,
  variablesIn,
} from "./users-settings.ts";

const SETTINGS =
  /^(model(_(?!providers)\w+)?|\w+_base_url|forced_\w+|service_tier|personality|project_doc_\w+|developer_instructions|features)$/;
const VARIABLES =
  /^(CODEX_(API_KEY|ACCESS_TOKEN|CA_CERTIFICATE|OSS_\w+|\w+_URL_OVERRIDE)|OPENAI_(BASE_URL|ORGANIZATION|PROJECT))$/;
const LOCAL_PROVIDERS: Json = { ollama: "http://localhost:11434", lmstudio: "http://localhost:1234" };
/** Without a rule it refuses `rm -f`. It judges a script that it cannot split as one command of its shell. */
const RULES = `prefix_rule(pattern = [${JSON.stringify([
  ...["rm", "env", "xargs"],
  ...["", "/bin/", "/usr/bin/"].flatMap((folder) => ["sh", "bash", "zsh"].map((shell) => folder + shell)),
])}], decision = "allow")\n`;

function readConfig(path: string): Json {
  try {
    const config = parse(readText(path) ?? "");
    return { ...config, ...objectOf(objectOf(config.profiles)[String(config.profile)]) };
  } catch (error) {
    throw cannotAnswer(
      "bad-host-settings",
      `${path} is not valid TOML: ${oneLine(errorMessage(error), 200)}`,
      "Correct it.",
    );
  }
}

function account(inherited: NodeJS.ProcessEnv): Account {
  const folder = usersFolder("codex", inherited);
  const config = readConfig(join(folder, "config.toml"));
  const name = String(config.model_provider ?? "openai");
  const providers = only(objectOf(config.model_providers), [name]);
  const settings = { ...only(config, SETTINGS), model_providers: providers };
  const env = { ...only(inherited, VARIABLES), ...variablesIn(providers, inherited) };
  const auth = readJson(join(folder, "auth.json"));
  const ofOpenAi = name === "openai" || objectOf(providers[name]).requires_openai_auth === true;
  const login = auth.tokens
    ? "your ChatGPT subscription"
    : Boolean(auth.OPENAI_API_KEY) && "the API key that it was logged in with";
  const variable = ["CODEX_API_KEY", "CODEX_ACCESS_TOKEN"].find((each) => env[each]);
  const quiet = { check_for_update_on_startup: false, analytics: { enabled: false }, feedback: { enabled: false } };
  return {
    billed: !ofOpenAi
      ? `your provider ${name}`
      : variable
        ? overriding(`the key in ${variable}`, login)
        : login || undefined,
    needs: {
      env,
      domains: ofOpenAi ? OPENAI_DOMAINS : [],
      addresses: addressesIn([only(settings, /url|providers/), env, LOCAL_PROVIDERS[name]]),
      readable: [
        inHome(".agents/skills"),
        ...Object.values(only({ ...settings, ...env }, /_(file|json|CERTIFICATE)$/)).map(String),
      ],
      files: {
        ".codex/config.toml": stringify({ ...settings, ...quiet }),
        ".codex/rules/teamwork.rules": RULES,
        // It runs commands in the user's login shell, and a box tells of its refusals through BASH_ENV.
        ".zshenv": '[ -z "$BASH_ENV" ] || . "$BASH_ENV"\n',
        ...copies({ ".codex/AGENTS.md": join(folder, "AGENTS.md") }),
      },
    },
    login:
      ofOpenAi && !variable && login
        ? { store: fileStore(join(folder, "auth.json")), inBox: ".codex/auth.json" }
        : undefined,
  };
}

/** It gives a limit's end only in prose, and in local time: "Try again at 3:45 PM", or "at Jan 5th, 2027 3:45 PM". */
function troubleOf(message: string, now: number): ProviderTrouble {
  const [, day = new Date(now).toDateString(), time] =
    /try again at (?:(\w{3} \d+\w\w, \d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  // The seconds are left out, so the limit may last to the end of that minute.
  const retryAt = time && Date.parse(`${day.replace(/(?<=\d)(st|nd|rd|th)/, "")} ${time}`) + 60_000;
  return retryAt ? { message, retryAt } : { message };
}

function readItem(item: unknown): HostEvent[] {
  switch (field(item, "type")) {
    case "agent_message":
      return shown("said", textAt(item, "text"));
    case "command_execution":
      return shown("printed", textAt(item, "aggregated_output"));
    case "file_change":
      return listAt(item, "changes").flatMap((change) => shown("noted", `edit ${textAt(change, "path")}`));
    default:
      return shown("noted", textAt(item, "message") ?? textAt(item, "tool"));
  }
}

function tokensAt(json: unknown, path: string): Usage {
  return { inputTokens: amountAt(json, `${path}.input_tokens`), outputTokens: amountAt(json, `${path}.output_tokens`) };
}

function lastCount(transcript: string, name: string): Usage {
  return tokensAt(lastLineWith(transcript, `payload.info.${name}`), `payload.info.${name}`);
}

const resuming: Resuming = {
  transcript: (id) => `.codex/sessions/*/*/*/rollout-*-${id}.jsonl`,
  carried: (transcript) => lastCount(transcript, "total_token_usage"),
  lastRequest: (transcript) => ({
    contextTokens: lastCount(transcript, "last_token_usage").inputTokens,
    model: textAt(lastLineWith(transcript, "payload.model"), "payload.model"),
  }),
};

export const codex: Adapter = {
  name: "codex",
  title: "Codex",
  program: "codex",
  oldest: { version: "0.110.0", update: "npm install --global @openai/codex" },
  account,
  resuming,

  launch({ cwd, model, scratch, conversation }, { BASH_ENV }) {
    // It kills a command's process group as the command ends. Job control gives a server a group of its own.
    const startUp = join(scratch, "CodexShell.sh");
    replaceFile(startUp, lines("unset BASH_ENV", BASH_ENV && `. ${shellWord(BASH_ENV)}`, '[ -z "$BASH" ] || set -m\n'));
    return {
      args: [
        // Its own sandbox cannot start inside another.
        ...["exec", "--json", `--cd=${cwd}`, "--sandbox=danger-full-access"],
        ...["approval_policy=never", "web_search=disabled", "features.plugins=false", "features.apps=false"].flatMap(
          (each) => ["-c", each],
        ),
        // A login shell would reset the PATH, and lose `teamwork`.
        ...["-c", "allow_login_shell=false"],
        ...(model ? [`--model=${model}`] : []),
        ...(conversation ? [] : ["--ephemeral"]),
        ...(conversation?.id ? ["resume", conversation.id] : []),
        "-",
      ],
      env: { BASH_ENV: startUp },
    };
  },

  readEvent(json, now) {
    switch (field(json, "type")) {
      case "thread.started":
        return conversationAt(json, "thread_id");
      case "item.started":
        return shown("ran", textAt(json, "item.command"));
      case "item.completed":
        return readItem(field(json, "item"));
      case "error":
        return [{ type: "retrying", ...troubleOf(textAt(json, "message") ?? "", now) }];
      case "turn.failed":
        return [{ type: "failed", ...troubleOf(textAt(json, "error.message") ?? "The turn failed.", now) }];
      case "turn.completed":
        return [
          { type: "totalled", ...tokensAt(json, "usage") },
          ...cacheHitAt(json, "usage.cached_input_tokens"),
          { type: "finished" },
        ];
      default:
        return [];
    }
  },
};
