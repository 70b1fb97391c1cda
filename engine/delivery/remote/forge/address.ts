import { cannotAnswer } from "../../../failure.ts";
import type { RemoteSettings } from "../../../team/settings.ts";

export type ForgeKind = "github" | "gitlab" | "gitea";

/** Where a repository's API is, and the token that belongs there. */
export interface ForgeAddress {
  kind: ForgeKind;
  api: string;
  repository: string;
  token?: string;
  /** How to give this host a token. */
  tokenAdvice: string;
}

interface TokenSource {
  kind: ForgeKind;
  variables: string[];
  /** The variable that says which host these tokens are for, and the host where it is unset. */
  hostVariable?: string;
  usualHost?: string;
}

const TOKEN_SOURCES: TokenSource[] = [
  { kind: "github", variables: ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"], hostVariable: "GH_HOST" },
  {
    kind: "github",
    variables: ["GH_TOKEN", "GITHUB_TOKEN"],
    hostVariable: "GITHUB_SERVER_URL",
    usualHost: "github.com",
  },
  { kind: "gitlab", variables: ["GITLAB_TOKEN"], hostVariable: "GITLAB_HOST", usualHost: "gitlab.com" },
  { kind: "gitea", variables: ["GITEA_TOKEN"], hostVariable: "GITEA_HOST", usualHost: "gitea.com" },
  { kind: "gitea", variables: ["FORGEJO_TOKEN"], hostVariable: "FORGEJO_HOST", usualHost: "codeberg.org" },
];

const API_PATH: Record<ForgeKind, string> = { github: "/api/v3", gitlab: "/api/v4", gitea: "/api/v1" };

/** These take SSH on the HTTPS port, under a name of their own. */
const SSH_ALIASES: Record<string, string> = { "ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com" };

/** A remote's address, or what git says of one, with no user name, password or token in it. */
export function withoutCredentials(text: string): string {
  return text.replace(/\b([a-z][a-z\d+.-]{0,20}:\/\/)(?!git@)[^\s/]*@/gi, "$1");
}

/** The web address behind a remote; nothing for a path on this machine. */
function siteOf(remote: string): URL | undefined {
  const [, scpHost, scpPath] = /^(?:[^/@]+@)?([^/:]{2,}):(?!\/\/)\/?(.+)$/.exec(remote) ?? [];
  const text = scpHost ? `ssh://${scpHost}/${scpPath}` : remote;
  if (!URL.canParse(text)) return undefined;
  const { protocol, host, hostname, pathname } = new URL(text);
  if (hostname === "") return undefined;
  const origin = /^https?:$/.test(protocol) ? `${protocol}//${host}` : `https://${SSH_ALIASES[hostname] ?? hostname}`;
  return URL.canParse(origin) ? new URL(origin + pathname.replace(/(\.git)?\/*$/, "")) : undefined;
}

function hostnameOf({ hostVariable = "", usualHost }: TokenSource, env: NodeJS.ProcessEnv): string | undefined {
  const given = env[hostVariable];
  if (!given) return usualHost;
  const url = given.includes("://") ? given : `https://${given}`;
  return URL.canParse(url) ? new URL(url).host : undefined;
}

function unknownForge(message: string, hint: string): Error {
  return cannotAnswer("no-host", message, `${hint} references/Remotes.md maps the policy to other hosts.`);
}

function usualApi(kind: ForgeKind, site: URL, repository: string): string {
  if (kind === "github" && /^github\.com$|\.ghe\.com$/.test(site.host)) return `https://api.${site.host}`;
  const below = site.pathname.endsWith(`/${repository}`) ? site.pathname.slice(0, -repository.length - 1) : "";
  return site.origin + below + API_PATH[kind];
}

/** Only GitLab nests groups. Elsewhere, what comes before `owner/name` is the folder that the server is installed under. */
function repositoryAt(kind: ForgeKind, site: URL, api: string): string {
  if (kind !== "gitlab") return site.pathname.split("/").filter(Boolean).slice(-2).join("/");
  const below = api === "" ? "" : new URL(api).pathname.replace(/\/api\/v4\/?$/, "");
  return site.pathname.slice(site.pathname.startsWith(`${below}/`) ? below.length + 1 : 1);
}

/** A token is chosen by the API's hostname, so no address or setting can leak one forge's token to another. */
function tokenFor(kind: ForgeKind, api: URL, env: NodeJS.ProcessEnv): Pick<ForgeAddress, "token" | "tokenAdvice"> {
  const host = api.host.replace(/^api\.(?=github\.com$|[^.]+\.ghe\.com$)/, "");
  const homes = TOKEN_SOURCES.filter((home) => home.kind === kind);
  const own = homes.filter((home) => hostnameOf(home, env) === host);
  const variables = own.flatMap((home) => home.variables);
  const set = variables.find((name) => env[name]?.trim());
  if (set) return { token: env[set]?.trim(), tokenAdvice: `Check ${set} and its permissions` };
  const first = homes.find(({ usualHost }) => usualHost === host) ?? homes[0];
  return { tokenAdvice: `Set ${variables.at(-1) ?? `${first?.hostVariable}=${host} and ${first?.variables[0]}`}` };
}

export function addressOf(remote: string, settings: RemoteSettings, env: NodeJS.ProcessEnv): ForgeAddress {
  const { Name, Host, Api, Repository } = settings;
  const site = siteOf(remote);
  const known = site && TOKEN_SOURCES.find((home) => [home.usualHost, hostnameOf(home, env)].includes(site.host))?.kind;
  const kind = Host === "auto" ? known : Host === "forgejo" ? "gitea" : Host;
  if (!kind) {
    const message = `${Name} is at ${withoutCredentials(remote)}, which is not known to be GitHub, GitLab, Gitea or Forgejo.`;
    throw unknownForge(message, "If it is one of them, set Remote.Host in Settings.json.");
  }
  const repository = Repository || (site && repositoryAt(kind, site, Api));
  const api = Api.replace(/\/+$/, "") || (site && repository && usualApi(kind, site, repository));
  if (!api || !repository?.includes("/"))
    throw unknownForge(
      `The address of ${Name} does not say where its API is.`,
      "Set Remote.Api and Remote.Repository in Settings.json.",
    );
  const url = new URL(api);
  if (url.protocol === "http:" && Api === "" && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname))
    throw unknownForge(
      `${api} is not encrypted.`,
      "To send a token there all the same, put it in Remote.Api in Settings.json.",
    );
  return { kind, api, repository, ...tokenFor(kind, url, env) };
}
