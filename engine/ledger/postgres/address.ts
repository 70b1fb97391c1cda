import { cannotAnswer, type Failure } from "../../failure.ts";
import { isAccepted, isKeyword, isSecret, type Parameters } from "./keywords.ts";

/** Where a database is. Only `shown`, which has no password, is ever printed or stored. */
export interface DatabaseAddress {
  given: Parameters;
  shown: string;
}

type Pair = [name: string, value: string];

interface Reading {
  pairs: Pair[];
  shown: string;
}

/** The user and password end at the last `@` before the path or the query. libpq's own grammar is not that of a URL. */
const URI =
  /^(postgres(?:ql)?:\/\/)(?:([^/:?@]*(?:@[^/:?@]*)*?)(?::([^/@]*(?:@[^/?@]*)*))?@)?([^/?@]*)(\/[^?@]*)?(?:\?(.*))?$/s;
const HOST = /^(?:\[([^\]]+)\]|([^:[\]]*))(?::([^:]*))?$/;
const SETTING = /\s*([^\s=]+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|(?!')((?:[^\s\\]|\\.)*))/gsy;

/** The sslmode that `ssl=` stands for, in the addresses of JDBC and of Node's driver. */
const SSL: Record<string, string> = { true: "require", 1: "require", false: "disable", 0: "disable" };

/** The address is not quoted, since a mistyped one still holds its password. */
function notAnAddress(why = ""): Failure {
  const hint =
    "Write it as postgres://user:password@host:5432/database, with odd characters percent-encoded, or as 'host=… dbname=…' in quotes.";
  return cannotAnswer("bad-store", `That is not the address of a PostgreSQL database${why && `: ${why}`}.`, hint);
}

function decoded(part = ""): string {
  try {
    if (!part.includes("%00")) return decodeURIComponent(part);
  } catch {}
  throw notAnAddress("a % in it starts no character; write a % itself as %25");
}

function readUri(typed: string): Reading {
  const [, scheme, user, password, hosts = "", path = "", query = ""] = URI.exec(typed) ?? [];
  const places = hosts.split(",").map((each) => HOST.exec(each));
  const settings = query.split("&").filter(Boolean);
  if (!scheme || places.includes(null) || settings.some((each) => !each.includes("="))) throw notAnAddress();
  const parts: Pair[] = [
    ["user", decoded(user)],
    ["password", decoded(password)],
    ["host", decoded(places.map((place) => place?.[1] ?? place?.[2]).join())],
    ["port", decoded(places.map((place) => place?.[3]).join())],
    ["dbname", decoded(path.slice(1))],
  ];
  const pairs = settings.map((each): Pair => {
    const [name, value] = [decoded(each.slice(0, each.indexOf("="))), decoded(each.slice(each.indexOf("=") + 1))];
    return name === "ssl" ? ["sslmode", Object.hasOwn(SSL, value) ? (SSL[value] as string) : value] : [name, value];
  });
  const kept = settings.filter((_, at) => !isSecret(pairs[at]?.[0] ?? "")).join("&");
  return {
    pairs: [...parts.filter(([, value]) => value !== ""), ...pairs],
    shown: `${scheme}${user ? `${user}@` : ""}${hosts}${path}${kept && `?${kept}`}`,
  };
}

function readSettings(typed: string): Reading {
  const settings = [...typed.matchAll(SETTING)];
  if (settings.length === 0 || settings.map(([all]) => all).join("") !== typed) throw notAnAddress();
  const kept = settings.flatMap(([all, name = ""]) => (isSecret(name) ? [] : all.trimStart()));
  return {
    pairs: settings.map(([, name = "", quoted, bare = ""]) => [name, (quoted ?? bare).replace(/\\(.)/gs, "$1")]),
    shown: kept.join(" ") || "postgres://",
  };
}

/** A password with a bare `/`, `&` or space in it may still parse, and the rest of it would be shown as something else. */
function requireKnown(typed: string, pairs: readonly Pair[]): void {
  const unknown = pairs.findIndex(([name]) => !isAccepted(name));
  if (unknown >= 0) {
    const [name = ""] = pairs[unknown] ?? [];
    const mayBeSecret = /password\s*=/.test(typed) || pairs.slice(unknown).join().includes("@");
    throw notAnAddress(
      mayBeSecret || !/^\w{1,40}$/.test(name)
        ? "it has a setting that psql does not know"
        : `psql knows no setting ${name}`,
    );
  }
  for (const [name, value] of pairs) {
    if (name === "port" && !/^[\d,\s]*$/.test(value)) throw notAnAddress("its port is not a number");
    if (!isSecret(name) && /password\s*=|:\/\/.*@/i.test(value))
      throw notAnAddress(`its ${name} holds another setting`);
  }
}

/** A URI or `keyword=value` settings, as for psql. One that is `remembered` has no password, and may be an older version's. */
export function parseAddress(typed: string, remembered = false): DatabaseAddress {
  const { pairs, shown } = /^\s*postgres(ql)?:/.test(typed) ? readUri(typed.trim()) : readSettings(typed.trim());
  if (!remembered) requireKnown(typed, pairs);
  return { given: Object.fromEntries(pairs.filter(([name]) => isKeyword(name))), shown };
}
