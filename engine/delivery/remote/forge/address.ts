import { cannotAnswer } from "../../../failure.ts";
import { withoutCredentials } from "../../../system/secrets/mask.ts";
import type { RemoteSettings } from "../../../team/settings.ts";

type ForgeKind = "github" | "gitlab" | "gitea";

/** Where a repository's API is, and the token that belongs there. */
export interface ForgeAddress {
  kind: ForgeKind;
  api: string;
  repository: string;
  token?: string;
  /** How to give this host a token. */
  tokenAdvice: string;
}

/** What the user has set up outside the environment. */
export interface Logins {
  /** From `gh` or `glab`. */
  token(kind: ForgeKind, host: string): string | undefined;
  /** The real name behind a `Host` of their SSH settings. */
  sshHost(alias: string): string | undefined;
}

const NO_LOGINS: Logins = { token: () => undefined, sshHost: () => undefined };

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

export const TOKEN_VARIABLES = TOKEN_SOURCES.flatMap(({ variables }) => variables);

/** GitHub's own servers, which take GH_TOKEN and never an enterprise token. */
const GITHUB_CLOUD = /^github\.com$|^[^.]+\.ghe\.com$/;

const API_PATH: Record<ForgeKind, string> = { github: "/api/v3", gitlab: "/api/v4", gitea: "/api/v1" };

/** These take SSH on the HTTPS port, under a name of their own. */
const SSH_ALIASES: Record<string, string> = { "ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com" };

function urlIn({ hostVariable = "" }: TokenSource, env: NodeJS.ProcessEnv): URL | undefined {
  const given = env[hostVariable]?.trim();
  const url = given?.includes("://") ? given : `https://${given}`;
  return given && URL.canParse(url) ? new URL(url) : undefined;
}

function isFor(source: TokenSource, host: string, env: NodeJS.ProcessEnv): boolean {
  const named = urlIn(source, env)?.host;
  if (source.kind === "github" && GITHUB_CLOUD.test(host))
    return source.usualHost !== undefined && (named === undefined || GITHUB_CLOUD.test(named));
  return (named ?? source.usualHost) === host;
}

/** The web address behind a remote; nothing for a path on this machine. */
function siteOf(remote: string, env: NodeJS.ProcessEnv, logins: Logins): URL | undefined {
  const [, scpHost, scpPath] = /^(?:[^/@]+@)?([^/:]{2,}):(?!\/\/)\/?(.+)$/.exec(remote) ?? [];
  const text = scpHost ? `ssh://${scpHost}/${scpPath}` : remote;
  if (!URL.canParse(text)) return undefined;
  const { protocol, host, hostname, pathname } = new URL(text);
  if (hostname === "") return undefined;
  const path = pathname.replace(/(\.git)?\/*$/, "");
  if (/^https?:$/.test(protocol)) return new URL(`${protocol}//${host}${path}`);
  // SSH knows nothing of the web server's port or folder, which a variable may give.
  const served = (name: string): string | undefined =>
    TOKEN_SOURCES.map((source) => urlIn(source, env))
      .find((url) => url?.hostname === name)
      ?.href.replace(/\/$/, "");
  const isKnown = served(hostname) || TOKEN_SOURCES.some(({ usualHost }) => usualHost === hostname);
  const real = (!isKnown && logins.sshHost(hostname)) || hostname;
  const address = `${served(real) ?? `https://${SSH_ALIASES[real] ?? real}`}${path}`;
  return URL.canParse(address) ? new URL(address) : undefined;
}

function unknownForge(message: string, hint: string): Error {
  return cannotAnswer("no-host", message, `${hint} references/GitHosts.md says what works on other hosts.`);
}

function usualApi(kind: ForgeKind, site: URL, repository: string): string {
  if (kind === "github" && GITHUB_CLOUD.test(site.host)) return `https://api.${site.host}`;
  const below = site.pathname.endsWith(`/${repository}`) ? site.pathname.slice(0, -repository.length - 1) : "";
  return site.origin + below + API_PATH[kind];
}

/** Only GitLab nests groups. Elsewhere, what comes before `owner/name` is the folder that the server is installed under. */
function repositoryAt(kind: ForgeKind, site: URL, server: string | undefined): string {
  if (kind !== "gitlab") return site.pathname.split("/").filter(Boolean).slice(-2).join("/");
  const below = server ? new URL(server).pathname.replace(/(\/api\/v4)?\/?$/, "") : "";
  return site.pathname.slice(site.pathname.startsWith(`${below}/`) ? below.length + 1 : 1);
}

/** A token is chosen by the API's hostname, so no address or setting can leak one forge's token to another. */
function tokenFor(
  kind: ForgeKind,
  api: URL,
  env: NodeJS.ProcessEnv,
  logins: Logins,
): Pick<ForgeAddress, "token" | "tokenAdvice"> {
  const host = api.host.replace(/^api\.(?=github\.com$|[^.]+\.ghe\.com$)/, "");
  const homes = TOKEN_SOURCES.filter((home) => home.kind === kind);
  const own = homes.filter((home) => isFor(home, host, env));
  const variables = own.flatMap((home) => home.variables);
  const set = variables.find((name) => env[name]?.trim());
  if (set) return { token: env[set]?.trim(), tokenAdvice: `Check ${set} and its permissions` };
  const program = { github: "gh", gitlab: "glab", gitea: undefined }[kind];
  const token = logins.token(kind, host);
  if (token) return { token, tokenAdvice: `Check \`${program} auth status\`` };
  const first = homes.find(({ usualHost }) => usualHost === host) ?? homes[0];
  return {
    tokenAdvice: `Set ${variables.at(-1) ?? `${first?.hostVariable}=${host} and ${first?.variables[0]}`}${program ? `, or run \`${program} auth login\`` : ""}`,
  };
}

export function addressOf(
  remote: string,
  settings: RemoteSettings,
  env: NodeJS.ProcessEnv,
  logins = NO_LOGINS,
): ForgeAddress {
  const { Name, Host, Api, Repository } = settings;
  const site = siteOf(remote, env, logins);
  const source = site && TOKEN_SOURCES.find((home) => home.usualHost === site.host || isFor(home, site.host, env));
  const known = (): ForgeKind | undefined =>
    source?.kind ?? (["github", "gitlab"] as const).find((each) => site && logins.token(each, site.host));
  const kind = Host === "auto" ? known() : Host === "forgejo" ? "gitea" : Host;
  if (!kind) {
    const message = `${Name} is at ${withoutCredentials(remote)}, which is not known to be GitHub, GitLab, Gitea or Forgejo.`;
    const hint = site
      ? `If it is one of them, set GH_HOST, GITLAB_HOST, GITEA_HOST or FORGEJO_HOST to ${site.host}, and GH_ENTERPRISE_TOKEN, GITLAB_TOKEN, GITEA_TOKEN or FORGEJO_TOKEN with it.`
      : "If it is one of them, set Remote.Host in Settings.json.";
    throw unknownForge(message, hint);
  }
  const repository = Repository || (site && repositoryAt(kind, site, Api || (source && urlIn(source, env)?.href)));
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
  return { kind, api, repository, ...tokenFor(kind, url, env, logins) };
}
