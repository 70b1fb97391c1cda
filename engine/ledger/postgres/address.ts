import { cannotAnswer } from "../../failure.ts";

/** Where a database is. Only `shown`, which has no password, is ever printed or stored. */
export interface DatabaseAddress {
  url: string;
  shown: string;
}

const PARAMETER = /^(ssl\w*|host|port|user|password|options|\w*(name|timeout|encoding|binding|compat|attrs))$/;

/** Loopback, or the folder of a Unix socket. */
const THIS_MACHINE = /^(localhost|127(\.\d+){3}|\[?::1\]?|(\/|%2F).*)$/i;

/** A password with a bare `#`, `/`, `?` or `&` in it still parses, and the rest of it would be shown as something else. */
function spillsPassword({ href, pathname, searchParams }: URL): boolean {
  const keys = [...searchParams.keys()];
  const afterPassword = keys.includes("password") ? keys.slice(keys.indexOf("password")) : [];
  return (
    href.includes("#") ||
    pathname.includes("@") ||
    [...searchParams].some(([key, value]) => !PARAMETER.test(key) && `${key}${value}`.includes("@")) ||
    afterPassword.some((key) => !PARAMETER.test(key))
  );
}

/**
 * The driver's default is no TLS. Records hold commands that every machine runs, so whoever could alter them on the
 * way could run code on each.
 */
function needsDefaultTls({ hostname, searchParams }: URL): boolean {
  const { PGHOST, PGSSLMODE } = process.env;
  if (searchParams.getAll("sslmode").at(-1) || searchParams.get("ssl") || PGSSLMODE) return false;
  return !THIS_MACHINE.test(searchParams.getAll("host").at(-1) || hostname || PGHOST || "localhost");
}

export function parseAddress(typed: string): DatabaseAddress {
  if (!/^postgres(ql)?:\/\//.test(typed) || !URL.canParse(typed) || spillsPassword(new URL(typed))) {
    // It is not quoted, since a mistyped address still holds its password.
    const hint = "Write it as postgres://user:password@host:5432/database, with odd characters percent-encoded.";
    throw cannotAnswer("bad-store", "That is not the address of a PostgreSQL database.", hint);
  }
  const [url, shown] = [new URL(typed), new URL(typed)];
  // `sslmode` then means what it means to psql.
  url.searchParams.set("uselibpqcompat", "true");
  if (needsDefaultTls(url)) url.searchParams.set("sslmode", "verify-full");
  shown.password = "";
  for (const name of ["password", "sslpassword"]) if (shown.searchParams.has(name)) shown.searchParams.delete(name);
  return { url: url.href, shown: shown.href };
}
