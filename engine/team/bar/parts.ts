import { rustTestsIn } from "./rust.ts";

/** Some files are the bar only in part: a manifest's scripts and runner settings, and the tests inside Rust source. */

const SETTINGS_KEYS = ["jest", "mocha", "ava", "vitest", "tap", "c8", "nyc", "eslintConfig", "prettier", "xo"];

function sections(header: string): (text: string) => string[] {
  return (text) =>
    text.match(new RegExp(String.raw`^\[+(?:${header}).*\n?(?:(?!\[).*\n?)*?(?=^\[|$(?![^]))`, "gm")) ?? [];
}

const TEXT_PARTS: [path: RegExp, partsIn: (text: string) => string[]][] = [
  [/(^|\/)pyproject\.toml$/, sections(String.raw`tool\.(?:pytest|ruff|mypy|coverage|pyright|pylint|tox|poe)`)],
  [/(^|\/)setup\.cfg$/, sections("tool:pytest|mypy|flake8|coverage")],
  [/(^|\/)Cargo\.toml$/, sections(String.raw`test\]|(?:workspace\.)?lints`)],
  [/\.rs$/, rustTestsIn],
];

function textPartsOf(path: string, text = ""): string[] {
  return TEXT_PARTS.flatMap(([name, partsIn]) => (name.test(path) ? partsIn(text) : []));
}

export function isPackageJson(path: string): boolean {
  return /(^|\/)package\.json$/.test(path);
}

export function hasBarPart(path: string): boolean {
  return isPackageJson(path) || TEXT_PARTS.some(([name]) => name.test(path));
}

function parsePackage(text = "{}"): Record<string, unknown> {
  try {
    return Object(JSON.parse(text.replace(/^\ufeff/, "")));
  } catch {
    // Its own tool will say what is wrong with it.
    return {};
  }
}

/** Leaves out npm's placeholder for a test. */
export function scriptsIn(text: string | undefined): Record<string, string> {
  const all = Object.entries(Object(parsePackage(text).scripts)).map(([name, body]) => [name, String(body)] as const);
  return Object.fromEntries(all.filter(([, body]) => !body.includes("no test specified")));
}

/** The file's parts that are the bar, by a name for each. `scripts` are the package scripts that checks lead to. */
export function barPartsOf(path: string, text: string | undefined, scripts: ReadonlySet<string>): Map<string, string> {
  if (!isPackageJson(path)) {
    const found = textPartsOf(path, text);
    return new Map(found.length > 0 ? [["", found.map((each) => each.trim()).join("\n\n")]] : []);
  }
  const manifest = parsePackage(text);
  return new Map([
    ...SETTINGS_KEYS.flatMap((key) => (key in manifest ? [[key, JSON.stringify(manifest[key])] as const] : [])),
    ...Object.entries(scriptsIn(text)).flatMap(([name, body]) =>
      scripts.has(name) ? [[`scripts.${name}`, body] as const] : [],
    ),
  ]);
}

/** The text `onto`, with its parts of the bar as `from` has them. A script that `from` lacks stays, unless it is a hook. */
export function withBarOf(path: string, onto: string, from: string | undefined, scripts: ReadonlySet<string>): string {
  if (!isPackageJson(path)) {
    const rest = textPartsOf(path, onto).reduce((text, part) => text.replace(part, ""), onto);
    return `${[rest.trim(), ...barPartsOf(path, from, scripts).values()].join("\n\n")}\n`;
  }
  const [manifest, source, wanted] = [parsePackage(onto), parsePackage(from), scriptsIn(from)];
  for (const key of SETTINGS_KEYS) manifest[key] = source[key];
  const own = Object(manifest.scripts);
  for (const name of scripts) {
    const isHook = /^(pre|post)/.test(name) && scripts.has(name.replace(/^(pre|post)/, ""));
    if (name in wanted || isHook) own[name] = wanted[name];
  }
  return `${JSON.stringify({ ...manifest, scripts: own }, null, /^[ \t]+/m.exec(onto)?.[0] ?? 2)}\n`;
}
