import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import { readText } from "../../../system/files/read.ts";

/** For reading what the user has told a host, of which a box gets only what leads to the model. */

export type Json = Record<string, unknown>;

export function inHome(...parts: string[]): string {
  return join(homedir(), ...parts);
}

/** A TOML table has no prototype, so `instanceof` would miss it. */
export function objectOf(value: unknown): Json {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Json) : {};
}

/** Several hosts allow comments. What is missing or broken reads as empty. */
export function readJson(path: string): Json {
  return objectOf(parse(readText(path) ?? "{}"));
}

export function only<T>(all: Record<string, T>, names: RegExp | readonly string[]): Record<string, T> {
  const wanted = (name: string): boolean => (names instanceof RegExp ? names.test(name) : names.includes(name));
  return Object.fromEntries(
    Object.entries(all).filter(([name, value]) => wanted(name) && value !== "" && value !== undefined),
  );
}

/** The files that are there, by their path in a box's home. */
export function copies(files: Record<string, string>): Record<string, string> {
  const entries = Object.entries(files).map(([name, path]) => [name, readText(path)]);
  return Object.fromEntries(entries.filter(([, text]) => text !== undefined));
}

/** Every address that a provider's settings or variables give. */
export function addressesIn(settings: unknown): string[] {
  if (typeof settings === "string") return /^https?:\/\/\S+$/.test(settings) ? [settings] : [];
  return Object.values(settings ?? {}).flatMap(addressesIn);
}

/** The variables that a provider's settings name, as `NAME`, `$NAME` or `{env:NAME}`. */
export function variablesIn(settings: unknown, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const named = [...JSON.stringify(settings ?? "").matchAll(/(?:"|\$\{?|\{env:)([A-Za-z]\w*_\w+)(?=["}])/g)];
  return only(
    env,
    named.flatMap(([, name]) => name ?? []),
  );
}

export function overriding(winner: string, login: string | false): string {
  return login ? `${winner}, and not ${login}; unset it to use that` : winner;
}
