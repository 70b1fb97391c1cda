import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { cannotAnswer, type Failure } from "../../failure.ts";
import { readText } from "../../system/files/read.ts";
import { oneLine } from "../../text.ts";
import { isAccepted, type Parameters } from "./keywords.ts";

/** libpq's service and password files. */

/** Where Debian, Red Hat, PostgreSQL's own packages and Homebrew keep the machine's services. */
const SYSTEM_FOLDERS = ["/etc/postgresql-common", "/etc", "/etc/sysconfig/pgsql", "/opt/homebrew/etc/postgresql"];

export function badSetting(message: string): Failure {
  const hint =
    "Correct it in the address, the service file or its PG variable; references/ManyMachines.md says how they are read.";
  return cannotAnswer("bad-store", `Cannot connect to PostgreSQL: ${message}.`, hint);
}

function sectionOf(path: string, service: string): Parameters | undefined {
  const lines = (readText(path) ?? "").split(/\r\n?|\n/).map((line) => line.trim());
  const start = lines.findIndex((line) => line.startsWith(`[${service}]`));
  if (start < 0) return undefined;
  const found: Record<string, string> = {};
  for (let at = start + 1; at < lines.length && !lines[at]?.startsWith("["); at++) {
    if (/^(#|$)/.test(lines[at] ?? "")) continue;
    const [, name = "", value = ""] = /^(\w+)=(.*)$/.exec(lines[at] ?? "") ?? [];
    if (!isAccepted(name) || name === "service")
      throw badSetting(`line ${at + 1} of ${path} is not a setting such as host=db.example.com`);
    found[name] ??= value;
  }
  return found;
}

export function serviceOf(service: string, file: string | undefined, systemFolder: string | undefined): Parameters {
  const system = (systemFolder ? [systemFolder] : SYSTEM_FOLDERS).map((folder) => join(folder, "pg_service.conf"));
  const own = file || join(homedir(), ".pg_service.conf");
  for (const path of [own, ...system]) {
    const found = sectionOf(path, service);
    if (found) return found;
  }
  throw badSetting(`the service ${oneLine(service, 80)} is in neither ${own} nor the machine's pg_service.conf`);
}

const FIELD = String.raw`((?:[^:\\]|\\.)*)`;
const ENTRY = new RegExp(`^(?!#)${Array(5).fill(FIELD).join(":")}`);

/** The password of the first line that has one of the wanted hosts, ports, databases and users. */
export function passwordIn(file: string | undefined, wanted: readonly string[][]): string {
  const path = file || join(homedir(), ".pgpass");
  if ((statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o077)
    throw new Error(`it asks for a password, and ${path} is ignored until \`chmod 600\` makes it yours alone`);
  const plain = (field = ""): string => field.replace(/\\(.)/g, "$1");
  for (const line of readText(path)?.split(/\r?\n/) ?? []) {
    const fields = ENTRY.exec(line)?.slice(1);
    if (fields && wanted.every((each, at) => fields[at] === "*" || each.includes(plain(fields[at]))))
      return plain(fields[4]);
  }
  throw new Error("it asks for a password");
}
