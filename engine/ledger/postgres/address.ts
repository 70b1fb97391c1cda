import { unanswerable } from "../../failure.ts";

/** Where a database is. Only `shown`, which has no password, is ever printed or stored. */
export interface Address {
  url: string;
  shown: string;
}

export function parseAddress(typed: string): Address {
  if (!/^postgres(ql)?:\/\//.test(typed) || !URL.canParse(typed)) {
    // It is not quoted, since a mistyped address still holds its password.
    const hint = "Write it as postgres://user:password@host:5432/database, with odd characters percent-encoded.";
    throw unanswerable("bad-store", "That is not the address of a PostgreSQL database.", hint);
  }
  const [url, shown] = [new URL(typed), new URL(typed)];
  // `sslmode` then means what it means to psql.
  url.searchParams.set("uselibpqcompat", "true");
  shown.password = "";
  for (const name of ["password", "sslpassword"]) if (shown.searchParams.has(name)) shown.searchParams.delete(name);
  return { url: url.href, shown: shown.href };
}
