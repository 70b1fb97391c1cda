import { existsSync } from "node:fs";
import { isIP } from "node:net";
import { userInfo } from "node:os";
import { type Keyword, type Parameters, VARIABLES } from "./keywords.ts";
import { badSetting, serviceOf } from "./user-files.ts";

/** One of the servers that an address names, with all that applies to it. */
export interface Server extends Parameters {
  /** A name, an IP address or a socket's folder. */
  host: string;
  port: string;
  user: string;
  dbname: string;
  sslmode: string;
}

const VERSIONS = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];
const CHOICES: Partial<Record<Keyword, string[]>> = {
  sslmode: ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"],
  sslnegotiation: ["postgres", "direct"],
  sslcertmode: ["disable", "allow", "require"],
  ssl_min_protocol_version: VERSIONS,
  ssl_max_protocol_version: VERSIONS,
  channel_binding: ["disable", "prefer", "require"],
  gssencmode: ["disable", "prefer"],
  target_session_attrs: ["any", "read-write", "read-only", "primary", "standby", "prefer-standby"],
  load_balance_hosts: ["disable", "random"],
};

/** Which of these is psql's default depends on who built it. */
export const SOCKET_FOLDERS = ["/var/run/postgresql", "/tmp"];

const THIS_MACHINE = /^(localhost|127(\.\d+){3}|::1|\/.*)$/i;

/** The address wins over its service, and that over the variables. */
function withDefaults(given: Parameters, env: NodeJS.ProcessEnv): Parameters {
  const variables: Parameters = Object.fromEntries(
    Object.entries(VARIABLES).flatMap(([name, variable]) => (env[variable] ? [[name, env[variable]]] : [])),
  );
  const { service, servicefile } = { ...variables, ...given };
  const layers = [variables, service ? serviceOf(service, servicefile, env.PGSYSCONFDIR) : {}, given];
  const all: Parameters = Object.assign(
    {},
    ...layers.map((layer) => (layer.requiressl === "1" ? { sslmode: "require", ...layer } : layer)),
  );
  // Node's driver has this name for it.
  return all.sslmode === "no-verify" ? { ...all, sslmode: "require" } : all;
}

function requireValid(all: Parameters): void {
  for (const [name, choices] of Object.entries(CHOICES)) {
    const value = all[name as Keyword];
    if (value && !choices.includes(value)) throw badSetting(`${name} must be one of ${choices.join(", ")}`);
  }
  if (!/^\s*(-?\d+)?\s*$/.test(all.connect_timeout ?? "")) throw badSetting("connect_timeout must be whole seconds");
  if (all.sslrootcert === "system" && (all.sslmode || "verify-full") !== "verify-full")
    throw badSetting(
      "sslrootcert=system takes sslmode=verify-full, since anyone can get a public authority's certificate",
    );
  if (all.sslnegotiation === "direct" && all.sslrootcert !== "system" && !/^(require|verify)/.test(all.sslmode ?? ""))
    throw badSetting("sslnegotiation=direct takes sslmode=require or stronger");
}

/**
 * psql's default is `prefer`. Records hold commands that every machine runs, so whoever could alter them on the way
 * could run code on each: beyond this machine, less than `verify-full` must be asked for.
 */
function defaultMode({ sslrootcert }: Parameters, host: string): string {
  return sslrootcert !== "system" && THIS_MACHINE.test(host) ? "prefer" : "verify-full";
}

function defaultHost(port: string): string {
  return SOCKET_FOLDERS.find((folder) => existsSync(`${folder}/.s.PGSQL.${port}`)) ?? "localhost";
}

/** In the order in which they are tried. */
export function serversOf(given: Parameters, env = process.env): Server[] {
  const all = withDefaults(given, env);
  requireValid(all);
  const [hosts = [], numbers = [], ports = []] = [all.host, all.hostaddr, all.port].map((list) =>
    list ? list.split(",").map((each) => each.trim()) : [],
  );
  const length = numbers.length || hosts.length || 1;
  if ((hosts.length || length) !== length) throw badSetting(`${hosts.length} hosts do not match ${length} of hostaddr`);
  if (ports.length > 1 && ports.length !== length)
    throw badSetting(`${ports.length} ports do not match ${length} hosts`);
  const user = all.user || userInfo().username;
  const servers = Array.from({ length }, (_, at): Server => {
    const [port, hostaddr] = [ports[ports.length > 1 ? at : 0] || "5432", numbers[at]];
    if (!/^\d+$/.test(port) || Number(port) < 1 || Number(port) > 65_535) throw badSetting("a port must be 1 to 65535");
    if (hostaddr && !isIP(hostaddr)) throw badSetting("hostaddr must be an IP address");
    const host = hosts[at] || hostaddr || defaultHost(port);
    if (host.startsWith("@")) throw badSetting("an abstract socket cannot be used; name a socket's folder or a host");
    if (all.requirepeer && !hostaddr && host.startsWith("/")) throw badSetting("requirepeer cannot be checked here");
    const sslmode = all.sslmode || defaultMode(all, hostaddr || host);
    return { ...all, host, hostaddr, port, user, dbname: all.dbname || user, sslmode };
  });
  if (all.load_balance_hosts !== "random") return servers;
  const drawn = servers.map((server) => ({ server, lot: Math.random() }));
  return drawn.sort((a, b) => a.lot - b.lot).map(({ server }) => server);
}
