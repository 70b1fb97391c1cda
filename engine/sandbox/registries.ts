import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { parse as parseToml, stringify as stringifyToml } from "smol-toml";
import { parse as parseYaml, stringify as stringifyYaml } from "yaml";
import { readText } from "../system/files/read.ts";
import type { Needs } from "../system/process/box.ts";

export const PUBLIC_REGISTRIES = [
  ...["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "pypi.org", "files.pythonhosted.org"],
  ...["crates.io", "index.crates.io", "static.crates.io", "proxy.golang.org", "sum.golang.org"],
  ...["repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "rubygems.org", "index.rubygems.org"],
  ...["plugins-artifacts.gradle.org", "services.gradle.org", "api.nuget.org", "globalcdn.nuget.org"],
];

/** The user's package-manager settings as a box gets them. */
export interface Registries extends Required<Pick<Needs, "env" | "files" | "addresses" | "readable">> {
  /** The registries whose token was left out. */
  withheld: string[];
}

const URLS = /https?:\/\/([^\s/"<>]*@)?[^\s"'<>,|]+/g;
const ADDRESS = /^(\w+\+)?(https?:)?\/\//;
const SECRET =
  /token|passw|secret|passphrase|credential|api.?key|auth(?!or)|(^|[:_.-])(key(file)?|otp|user(name)?|client.cert)$/i;
/** These name the user's folders, proxy or programs, where a box has its own. */
const OUTSIDE =
  /cache|prefix|(?<!go|gono)proxy|config(.file)?$|[_-]dir$|folder|wrapper|^(env|tmp|editor|email)$|go(path|bin|env)$/i;
const VARIABLES =
  /^(npm_config_.*registry|npm_config_\/\/.*|npm_config_(cafile|strict_ssl)|(YARN|COREPACK)_(NPM_)?REGISTRY(_SERVER)?|(PIP|UV)_.*(INDEX|FIND_LINKS|TRUSTED_HOST).*|GO(PROXY|SUMDB|PRIVATE|NOPROXY|NOSUMDB|FLAGS|INSECURE)|CARGO_REGISTRIES_.*_INDEX)$/i;

type Json = Record<string, unknown>;

function withoutLogins(text: string): string {
  return text.replace(/\/\/[^/]*@/g, "//");
}

/** Some registries take their token as a part of the path, or in the query. */
function withoutTokens(url: string): string {
  return withoutLogins(url)
    .replace(/(?<=[^/]\/)(?=\w*\d)(?=\w*[a-z])[a-z\d_]{16,}(?=[/?]|$)/gi, "withheld")
    .replace(/\?.*(token|key|auth|secret|sig).*/i, "");
}

/** Copies settings, keeping a credential only where it belongs to a registry that the user has allowed by name. */
class Copier {
  readonly found: Registries = { env: {}, files: {}, addresses: [], readable: [], withheld: [] };
  private readonly allowed: readonly string[];

  constructor(
    private readonly env: NodeJS.ProcessEnv,
    allowed: readonly string[],
  ) {
    this.allowed = allowed.map((host) => host.toLowerCase());
  }

  /** Whether the credential of the registry that `context` names may go in. */
  private admits(context: string): boolean {
    const host = /\/\/(?:[^/\s"]*@)?([\w.-]+(?::\d+)?)/.exec(context)?.[1]?.toLowerCase();
    if (host === undefined) return false;
    if (this.allowed.includes(host) || this.allowed.includes(host.replace(/:\d+$/, ""))) return true;
    this.found.withheld.push(host);
    return false;
  }

  /** Notes the addresses in a value, and takes the logins out of them. */
  value(text: string): string {
    return text.replace(URLS, (url) => {
      const bare = withoutTokens(url);
      this.found.addresses.push(bare);
      return bare === url || this.admits(url) ? url : bare;
    });
  }

  /** One of npm's may begin with an address. */
  private key(key: string): string {
    const [plain, bare] = [withoutLogins(key), withoutTokens(key)];
    return plain === bare || this.admits(key) ? plain : bare;
  }

  /** Undefined for a setting that stays outside. `registry` is the one that it belongs to, unless its key says. */
  setting(key: string, text: string, registry = ""): string | undefined {
    // A box lacks the variables that a setting may refer to.
    const value = text.replace(/\$\{(\w+)[^}]*\}/g, (_, name) => (SECRET.test(key) && this.env[name]) || "");
    const name = key.replace(/.*\/:/, "");
    if (SECRET.test(name) && !/:registry"?$/.test(name) && !/^(true|false|web|legacy)$/.test(value))
      return this.admits(`${key} ${registry}`) ? value : undefined;
    if (OUTSIDE.test(name) && !/registry|mirror/i.test(name)) return undefined;
    if (/cafile|cert|cainfo|find.links/i.test(name) && isAbsolute(value)) this.found.readable.push(value);
    return this.value(value.replace(/\s+[#;].*/, ""));
  }

  /** `.npmrc`, `.yarnrc`, `pip.conf` and Go's `env`. Comments go, since old tokens are kept in them. */
  lines(text: string): string {
    const registry = /^\s*registry\s*=(.*)/m.exec(text)?.[1];
    let dropping = false;
    const kept = text.split(/\r\n?|\n/).flatMap((line) => {
      if (/^\s*([#;]|$)/.test(line)) return [];
      if (/^\s*\[|^\s+([^\s=]+$|\S*:\/\/)/.test(line) && !/^\s*[^\s:/=]+(:registry)?=/.test(line))
        return dropping && /^\s/.test(line) ? [] : this.value(line);
      const [, key = "", gap, given = ""] = /^\s*([\w-]+(?=:http)|[^\s=]+)(\s*=\s*|:|\s+|$)(.*)/.exec(line) ?? [];
      const value = this.setting(key, given, registry);
      dropping = value === undefined;
      return dropping ? [] : `${this.key(key)}${gap}${value}`;
    });
    return `${kept.join("\n")}\n`;
  }

  /** TOML and YAML. A credential belongs to the address beside it, or else to the one that its table is named for. */
  tree(node: unknown, name = ""): unknown {
    if (typeof node === "string") return this.value(node);
    if (Array.isArray(node)) return node.map((item) => this.tree(item));
    if (typeof node !== "object" || node === null) return node;
    const beside = Object.entries(node).flatMap(([key, value]) =>
      SECRET.test(key) || /proxy/i.test(key) ? [] : value,
    );
    const registry = [name, ...beside].find((each) => typeof each === "string" && ADDRESS.test(each));
    const entries = Object.entries(node).flatMap(([given, value]) => {
      const key = this.value(given);
      if (typeof value === "string" || (typeof value === "number" && SECRET.test(key)))
        return [[key, this.setting(key, String(value), registry)]];
      return /^(env|credential.*)$/.test(key) ? [] : [[key, this.tree(value, key)]];
    });
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  /** Cargo keeps its tokens apart, by the registry's name. */
  cargo(text: string, credentials: string): string {
    const config = parseToml(text) as { registries?: Record<string, Json> };
    const { registries: tokens = {} } = parseToml(credentials) as typeof config;
    for (const [name, registry] of Object.entries(config.registries ?? {})) Object.assign(registry, tokens[name]);
    return stringifyToml(this.tree(config));
  }

  /** Bundler's keys are host names in capitals, and the value under one is its login. */
  bundler(text: string): string {
    const entries = Object.entries((parseYaml(text) ?? {}) as Json).flatMap(([key, value]) => {
      if (key.startsWith("BUNDLE_MIRROR__")) return [[key, this.value(String(value))]];
      const host = key.slice("BUNDLE_".length).replaceAll("___", "-").replaceAll("__", ".").toLowerCase();
      if (!host.includes(".") || /^(build|local|gem)\./.test(host)) return [];
      const url = host.includes("//") ? host : `https://${host}`;
      this.found.addresses.push(url);
      return this.admits(url) ? [[key, value]] : [];
    });
    return `---\n${entries.map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join("")}`;
  }

  /** The inside of Maven's `<settings>`. A server holds the login of the mirror or repository with its id. */
  maven(text: string): string {
    const plain = text.replace(/<!--[\s\S]*?-->/g, "");
    const all = (tag: string): string[] => plain.match(new RegExp(`<${tag}>[\\s\\S]*?</${tag}>`, "g")) ?? [];
    const idOf = (xml: string): string | undefined => /<id>\s*(.*?)\s*<\/id>/.exec(xml)?.[1];
    const places = ["mirror", "repository", "pluginRepository"].flatMap(all);
    const servers = all("server").filter((server) =>
      places.some((place) => idOf(place) === idOf(server) && this.admits(place)),
    );
    const rest = ["mirrors", "profiles", "activeProfiles", "pluginGroups"].flatMap(all).join("\n");
    return `${this.value(rest.replace(/<properties>[\s\S]*?<\/properties>/g, ""))}<servers>${servers.join("")}</servers>`;
  }

  /** pip, uv and Go look here for a registry's login. It is read last, once the registries are known. */
  netrc(text: string): string {
    const entries = text.match(/machine\s+\S+(\s+(login|password|account)\s+\S+)+/g) ?? [];
    const kept = entries.filter((entry) => {
      const host = entry.split(/\s+/)[1];
      const address = this.found.addresses.find((each) => URL.canParse(each) && new URL(each).hostname === host);
      return address !== undefined && this.admits(address);
    });
    return `${kept.join("\n")}\n`;
  }
}

/** Maven reads no proxy variable, and takes its folder from its settings. */
export function mavenSettings(users: string, repository: string, proxyPort?: number): string {
  const proxies = ["https", "http"].map(
    (protocol) =>
      `<proxy><id>${protocol}</id><protocol>${protocol}</protocol><host>127.0.0.1</host><port>${proxyPort}</port><nonProxyHosts>localhost|127.0.0.1</nonProxyHosts></proxy>`,
  );
  const folder = repository.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return `<settings><localRepository>${folder}</localRepository>${users}<proxies>${proxyPort ? proxies.join("") : ""}</proxies></settings>\n`;
}

export const MAVEN_SETTINGS = ".m2/settings.xml";

/** `projects` are settings of the project that the user wrote; only their addresses count. */
export function registriesOf(
  env: NodeJS.ProcessEnv,
  allowed: readonly string[],
  projects: readonly string[],
): Registries {
  const copier = new Copier(env, allowed);
  const home = (path: string): string => join(homedir(), path);
  const config = (path: string): string => join(env.XDG_CONFIG_HOME ?? home(".config"), path);
  const mac = (path: string): string => home(`Library/Application Support/${path}`);
  const cargo = (name: string): string => join(env.CARGO_HOME ?? home(".cargo"), name);
  const lines = (text: string): string => copier.lines(text);
  const yaml = (text: string): string => stringifyYaml(copier.tree(parseYaml(text) ?? {}));
  const toml = (text: string): string => stringifyToml(copier.tree(parseToml(text)));
  const sources: [inBox: string, copy: (text: string) => string, ...places: (string | undefined)[]][] = [
    [".npmrc", lines, env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG ?? home(".npmrc")],
    [".yarnrc", lines, home(".yarnrc")],
    [".yarnrc.yml", yaml, home(".yarnrc.yml")],
    [".bunfig.toml", toml, home(".bunfig.toml")],
    [
      ".config/pip/pip.conf",
      lines,
      env.PIP_CONFIG_FILE,
      config("pip/pip.conf"),
      mac("pip/pip.conf"),
      home(".pip/pip.conf"),
    ],
    [".config/uv/uv.toml", toml, config("uv/uv.toml")],
    [
      ".cargo/config.toml",
      (text) => copier.cargo(text, readText(cargo("credentials.toml")) ?? ""),
      cargo("config.toml"),
      cargo("config"),
    ],
    [".config/go/env", lines, config("go/env"), mac("go/env")],
    [MAVEN_SETTINGS, (text) => copier.maven(text), home(MAVEN_SETTINGS)],
    [".gemrc", yaml, home(".gemrc")],
    [".bundle/config", (text) => copier.bundler(text), home(".bundle/config")],
    [".config/mise/config.toml", toml, config("mise/config.toml")],
  ];
  const { found } = copier;
  for (const [name, given = ""] of Object.entries(env).filter(([each]) => VARIABLES.test(each)))
    found.env[name] = /^GO/.test(name) ? copier.value(given) : copier.setting(name, given);
  for (const text of [...projects, readText("/etc/pip.conf") ?? ""])
    lines(text.replace(/^(?!.*(registry|index|\/\/)).*/gim, ""));
  for (const [inBox, copy, ...places] of [
    ...sources,
    [".netrc", (text: string) => copier.netrc(text), home(".netrc")] as const,
  ]) {
    const text = places.map((place) => place && readText(place)).find((each) => each !== undefined);
    try {
      if (text !== undefined) found.files[inBox] = copy(text);
    } catch {
      // What its own tool could not read either is left out whole, since nobody can tell what in it is secret.
    }
  }
  const withheld = new Set(found.withheld.filter((host) => !PUBLIC_REGISTRIES.includes(host)));
  return { ...found, addresses: [...new Set(found.addresses)], withheld: [...withheld] };
}
