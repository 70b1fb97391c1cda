import type { Account } from "./host.ts";

const SECRET = "[\\w.~+/=-]{16,}";
/** In a variable, in JSON, in JSON inside a variable, or in TOML. */
const NAMED = new RegExp(
  `(?:key|token|secret|password|access|refresh|authorization)\\\\?"?\\s*[:=]\\s*\\\\?"?(?:Bearer )?(${SECRET})`,
  "gi",
);
const ALONE = new RegExp(`^\\s*(${SECRET})\\s*$`);
const VARIABLE_NAME = /^[A-Z]+(_[A-Z]+)+$/;

/** The keys and tokens by which a host reaches its model. `fetched` has the files that were fetched for one run. */
export function secretsOf({ needs, login }: Account, fetched: Record<string, string> = {}): string[] {
  const texts = [
    ...Object.entries(needs.env ?? {}).map(([name, value]) => `${name}: ${value}`),
    // Instructions are part of every conversation, whatever examples they give.
    ...Object.entries({ ...needs.files, ...fetched }).flatMap(([path, text]) => (path.endsWith(".md") ? [] : text)),
    login?.store.read() ?? "",
  ];
  return texts
    .flatMap((text) => [...text.matchAll(NAMED), ALONE.exec(text)])
    .flatMap((match) => match?.[1] ?? [])
    .filter((secret) => !VARIABLE_NAME.test(secret));
}
