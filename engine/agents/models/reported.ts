import { join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser/lib/esm/main.js";
import { parse as parseToml } from "smol-toml";
import { readText } from "../../system/files/read.ts";
import { type Grade, MODEL_ID, type Reported } from "../../team/models/ranking.ts";
import { HOSTS, type ModelHost } from "../../team/models/state.ts";
import { usersFolder } from "../hosts/folders.ts";
import { valueAt } from "../install/entry.ts";

type Env = NodeJS.ProcessEnv;

/** Anything that is not a model id, such as a `$VARIABLE` that the host would expand, reports nothing. */
export function named(source: string, value: unknown, more: Partial<Reported> = {}): Reported[] {
  return typeof value === "string" && MODEL_ID.test(value) ? [{ model: value, source, ...more }] : [];
}

/** Hosts allow comments and trailing commas in JSON. A file that does not parse is its host's to complain of. */
function parseConfig(text = "", parse: (text: string) => unknown = parseJsonc): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

function entriesAt(value: unknown, ...keys: string[]): [string, unknown][] {
  return Object.entries(Object(valueAt(value, keys)));
}

function fromFiles(paths: readonly string[], read: (config: unknown, path: string) => Reported[]): Reported[] {
  return paths.flatMap((path) => read(parseConfig(readText(path)), path));
}

function priced(source: string, model: string, entry: unknown): Reported[] {
  const price = valueAt(entry, ["cost", "output"]);
  return named(source, model, { price: typeof price === "number" ? price : undefined });
}

const CLAUDE_VARIABLES: Record<string, Grade | undefined> = {
  ANTHROPIC_DEFAULT_OPUS_MODEL: "strong",
  ANTHROPIC_MODEL: undefined,
  ANTHROPIC_DEFAULT_SONNET_MODEL: undefined,
  ANTHROPIC_DEFAULT_HAIKU_MODEL: "economy",
  ANTHROPIC_SMALL_FAST_MODEL: "economy",
};

function claude(env: Env, root: string): Reported[] {
  const variables = (holder: unknown, source?: string): Reported[] =>
    Object.entries(CLAUDE_VARIABLES).flatMap(([name, grade]) =>
      named(source ?? name, valueAt(holder, [name]), { grade }),
    );
  const files = [
    join(root, ".claude/settings.local.json"),
    join(root, ".claude/settings.json"),
    join(usersFolder("claude", env), "settings.json"),
  ];
  return [
    ...variables(env),
    ...fromFiles(files, (config, path) => [
      ...variables(valueAt(config, ["env"]), path),
      ...named(path, valueAt(config, ["model"])),
    ]),
  ];
}

function codex(env: Env): Reported[] {
  const folder = usersFolder("codex", env);
  const config = join(folder, "config.toml");
  return [
    ...named(config, valueAt(parseConfig(readText(config), parseToml), ["model"])),
    ...fromFiles([join(folder, "models_cache.json")], (cache, path) =>
      entriesAt(cache, "models").flatMap(([, entry]) =>
        valueAt(entry, ["visibility"]) === "list" ? named(path, valueAt(entry, ["slug"])) : [],
      ),
    ),
  ];
}

function pi(env: Env, root: string): Reported[] {
  const folder = usersFolder("pi", env);
  const qualified = (provider: unknown, model: unknown): string =>
    typeof model === "string" && model !== "" ? [provider, model].filter(Boolean).join("/") : "";
  return [
    ...named("PI_MODEL", qualified(env.PI_PROVIDER, env.PI_MODEL)),
    ...fromFiles([join(root, ".pi/settings.json"), join(folder, "settings.json")], (config, path) =>
      named(path, qualified(valueAt(config, ["defaultProvider"]), valueAt(config, ["defaultModel"]))),
    ),
    ...fromFiles([join(folder, "models.json")], (config, path) =>
      entriesAt(config, "providers").flatMap(([provider, offer]) =>
        entriesAt(offer, "models").flatMap(([, entry]) =>
          priced(path, qualified(provider, valueAt(entry, ["id"])), entry),
        ),
      ),
    ),
  ];
}

function opencode(env: Env, root: string): Reported[] {
  const read = (config: unknown, source: string): Reported[] => [
    ...named(source, valueAt(config, ["model"])),
    ...named(source, valueAt(config, ["small_model"]), { grade: "economy" }),
    ...entriesAt(config, "provider").flatMap(([provider, offer]) =>
      entriesAt(offer, "models").flatMap(([id, entry]) => priced(source, `${provider}/${id}`, entry)),
    ),
  ];
  const both = (folder: string): string[] => [join(folder, "opencode.jsonc"), join(folder, "opencode.json")];
  const own = usersFolder("opencode", env);
  return [
    ...read(parseConfig(env.OPENCODE_CONFIG_CONTENT), "OPENCODE_CONFIG_CONTENT"),
    ...fromFiles([...both(root), ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []), ...both(own)], read),
  ];
}

function gemini(env: Env, root: string): Reported[] {
  const files = [join(root, ".gemini"), usersFolder("gemini", env)].map((folder) => join(folder, "settings.json"));
  return [
    ...named("GEMINI_MODEL", env.GEMINI_MODEL),
    ...fromFiles(files, (config, path) => named(path, valueAt(config, ["model", "name"]))),
  ];
}

const READERS: Record<ModelHost, (env: Env, root: string) => Reported[]> = { claude, codex, pi, opencode, gemini };

/** What the first host that names any model says in its variables and files, the most specific first. No host is started. */
export function reportedByHost(env: Env, root: string, only?: ModelHost): Reported[] {
  for (const host of only ? [only] : HOSTS) {
    const byId = new Map<string, Reported>();
    for (const each of READERS[host](env, root)) {
      const { source = each.source, grade = each.grade, price = each.price } = byId.get(each.model) ?? {};
      byId.set(each.model, { model: each.model, source, host, grade, price });
    }
    if (byId.size > 0) return [...byId.values()];
  }
  return [];
}
