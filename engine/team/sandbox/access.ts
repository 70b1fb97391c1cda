import { badInput } from "../../failure.ts";
import { oneLine, shownWord } from "../../text.ts";
import type { Settings } from "../settings.ts";
import type { TeamState } from "../state.ts";

/** A host's name or address, perhaps with `*.` before it and a port after it. */
export const DOMAIN = /^(?=.{1,260}$)(\*\.(?=.*\.))?[a-z\d_]([a-z\d_.-]*[a-z\d])?(:\d{1,5})?$/i;
export const READABLE_PATH = /^(~\/|\/|<home>\/)(?!(.*\/)?\.\.(\/|$))[^\p{Cc}]{1,1000}$/u;

/** A sandbox has no privilege, and so cannot listen on a lower port. */
export const LOWEST_PORT = 1024;

/** For each kind of access: the names that it takes, the setting that gives it too, and what a yes means. */
const KINDS = {
  domain: { fits: (name: string) => DOMAIN.test(name), setting: "Sandbox.Domains", means: "reach" },
  port: {
    fits: (name: string) => /^\d+$/.test(name) && Number(name) >= LOWEST_PORT && Number(name) <= 65_535,
    setting: "Sandbox.Ports",
    means: "reach this machine's port",
  },
  read: { fits: (name: string) => READABLE_PATH.test(name), setting: "Sandbox.Read", means: "read" },
  env: { fits: (name: string) => /^[A-Za-z_]\w{0,99}$/.test(name), setting: "PassEnv", means: "read your variable" },
  registry: {
    fits: (name: string) => DOMAIN.test(name),
    setting: "Sandbox.RegistryTokens",
    means: "read your token for the registry",
  },
};

type AccessKind = keyof typeof KINDS;

export const ACCESS_FORMS = "domain:<host>, port:<number>, read:<path>, env:<NAME> or registry:<host>";

function partsOf(access: string): [kind: AccessKind, name: string] {
  const at = access.indexOf(":");
  return [access.slice(0, at) as AccessKind, access.slice(at + 1)];
}

/** Takes an access as it is typed. A URL or a dotted name alone means its domain, and a loopback address its port. */
export function parseAccess(typed: string): string {
  const [given, rest] = Object.hasOwn(KINDS, partsOf(typed)[0]) ? partsOf(typed) : (["domain", typed] as const);
  const isHost = given === "domain" || given === "registry";
  const named = isHost ? rest.toLowerCase().replace(/^\w+:\/\/|:(80|443)(\/.*)?$|(?<!:\/?)\/.*$/g, "") : rest;
  const port = given === "domain" ? /^(?:localhost|127\.0\.0\.1):(\d+)$/.exec(named)?.[1] : undefined;
  const [kind, name] = port ? (["port", port] as const) : [given, named];
  if (KINDS[kind].fits(name) && (rest !== typed || port || name.includes("."))) return `${kind}:${name}`;
  throw badInput(
    `"${oneLine(typed, 80)}" is nothing that a sandbox can be given.`,
    `Give ${ACCESS_FORMS}. A path starts with / or ~/, and a port is ${LOWEST_PORT} or above. A file that a checkout lacks, such as .env, is for the person to name in Worktree.Symlinks.`,
  );
}

/** Ends a sentence such as "Every sandbox may ...". */
export function accessText(access: string): string {
  const [kind, name] = partsOf(access);
  return `${KINDS[kind].means} ${name.replace("<home>", "~")}`;
}

/** What the person has said yes to, beyond the settings. */
export function grantedAccess({ access }: TeamState): string[] {
  return Object.keys(access).filter((each) => access[each]?.allowed);
}

/** All that sandboxes have beyond their defaults: by the settings, and by the person's answers. */
export function allowances({ Sandbox, PassEnv }: Settings, state: TeamState): Record<AccessKind, string[]> {
  const all = {
    domain: [...Sandbox.Domains],
    port: Sandbox.Ports.map(String),
    read: [...Sandbox.Read],
    env: [...PassEnv],
    registry: [...Sandbox.RegistryTokens],
  };
  for (const [kind, name] of grantedAccess(state).map(partsOf)) all[kind].push(name);
  return all;
}

export function isAllowed(settings: Settings, state: TeamState, access: string): boolean {
  const [kind, name] = partsOf(access);
  return allowances(settings, state)[kind].includes(name);
}

export function settingFor(access: string): string {
  return KINDS[partsOf(access)[0]].setting;
}

function askCommand(access: string): string {
  return `teamwork ask "<why it is needed>" --allow ${shownWord(access.replace("<home>", "~"))}`;
}

export function refusalText(access: string): string {
  return `The sandbox refused ${access}. If the work needs it, run: ${askCommand(access)}`;
}

/** The open question that holds up a task, or an instance that asked with no task. */
export function awaitedAccess({ access }: TeamState, waiter: string): string | undefined {
  return Object.values(access).find(({ waiting }) => waiting.includes(waiter))?.question;
}

/** A pattern with no port stands for the web's two. */
export function matchesDomain(pattern: string, host: string, port: number): boolean {
  const [, name = "", only] = /^(.*?)(?::(\d+))?$/.exec(pattern.toLowerCase()) ?? [];
  const named = name.startsWith("*.") ? host.endsWith(name.slice(1)) : host === name;
  return named && (only === undefined ? port === 443 || port === 80 : port === Number(only));
}
