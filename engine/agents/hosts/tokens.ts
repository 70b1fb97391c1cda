import { type Json, objectOf } from "./adapters/users-settings.ts";

/** The logins in a host's file, whichever host's it is: each is an object with a refresh token. */

const REFRESH = /^refresh(_t|T)?(oken)?$/;
const ACCESS = /^access(_t|T)?(oken)?$/;
const EXPIRY = /^(expiresAt|expires|expiry_date)$/;
const RENEWED = new RegExp(
  [REFRESH, ACCESS, EXPIRY, /^(id_token|refreshTokenExpiresAt)$/].map(({ source }) => source).join("|"),
);
/** pi runs a value that starts with `!`, and no token holds a space. */
const TOKEN = /^[\w.~+/=:;|-]{8,16384}$/;

/** Codex renews a login this long after the last time, or else shortly before it expires, as the others do. */
const OLDEST_MS = 8 * 24 * 3_600_000;
const EARLY_MS = 10 * 60_000;

function fieldOf(login: Json, name: RegExp): unknown {
  return Object.entries(login).find(([key]) => name.test(key))?.[1];
}

/** Where the file's logins are: at its top, written "", or one level down. */
function loginKeysIn(file: Json): string[] {
  return ["", ...Object.keys(file)].filter((key) => typeof fieldOf(loginAt(file, key), REFRESH) === "string");
}

function loginAt(file: Json, key: string): Json {
  return key === "" ? file : objectOf(file[key]);
}

function expiryOf(file: Json, login: Json): number {
  const stated = fieldOf(login, EXPIRY);
  if (typeof stated === "number") return stated;
  const claims = Buffer.from(String(fieldOf(login, ACCESS)).split(".")[1] ?? "", "base64url").toString();
  return Number(/"exp":\s*(\d+)/.exec(claims)?.[1]) * 1000 || Date.parse(String(file.last_refresh)) + OLDEST_MS;
}

/** Whether a host that starts now would renew a login first. */
export function isDue(file: Json, now: number): boolean {
  return loginKeysIn(file).some((key) => expiryOf(file, loginAt(file, key)) < now + EARLY_MS);
}

/** A renewal leaves whole tokens, a new access token, the same account and a later date. A logout or a wipe does not. */
function isRenewal(agreed: Json, boxed: Json, key: string): boolean {
  const [before, after] = [loginAt(agreed, key), loginAt(boxed, key)];
  const isSound = (key: string): boolean =>
    typeof before[key] === "string"
      ? TOKEN.test(typeof after[key] === "string" ? after[key] : "")
      : typeof after[key] === "number";
  const isLater =
    expiryOf(boxed, after) > expiryOf(agreed, before) || String(boxed.last_refresh) > String(agreed.last_refresh);
  return (
    Object.keys(before).every((key) => !RENEWED.test(key) || before[key] === null || isSound(key)) &&
    fieldOf(after, ACCESS) !== fieldOf(before, ACCESS) &&
    ["account_id", "accountId"].every((key) => before[key] === undefined || after[key] === before[key]) &&
    isLater
  );
}

/**
 * The user's file with the tokens that a host has renewed in a box, and nothing else from there; undefined where there
 * are none. `agreed` is what both last held. Where the user's has changed too, the user's stands.
 */
export function withRenewals(users: Json, agreed: Json, boxed: Json): Json | undefined {
  const isAsAgreed = (key: string): boolean =>
    [REFRESH, ACCESS].every((name) => fieldOf(loginAt(users, key), name) === fieldOf(loginAt(agreed, key), name));
  const renewed = loginKeysIn(agreed).filter((key) => isAsAgreed(key) && isRenewal(agreed, boxed, key));
  if (renewed.length === 0) return undefined;
  const merged = structuredClone(users);
  for (const key of renewed) {
    const [login, fresh] = [loginAt(merged, key), loginAt(boxed, key)];
    for (const name of Object.keys(login))
      if (RENEWED.test(name) && login[name] !== null) login[name] = fresh[name] ?? login[name];
  }
  const renewedAt = Date.parse(String(boxed.last_refresh));
  if ("last_refresh" in merged && renewedAt) merged.last_refresh = new Date(renewedAt).toISOString();
  return merged;
}
