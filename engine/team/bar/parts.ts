/** Some files are the bar only in part: a manifest's scripts and runner settings, and the tests inside Rust source. */

const SETTINGS_KEYS = ["jest", "mocha", "ava", "vitest", "tap", "c8", "nyc", "eslintConfig", "prettier", "xo"];

const section = (header: string): RegExp =>
  new RegExp(String.raw`^\[+(?:${header}).*\n?(?:(?!\[).*\n?)*?(?=^\[|$(?![^]))`, "gm");

const TEXT_PARTS: [path: RegExp, part: RegExp][] = [
  [/(^|\/)pyproject\.toml$/, section(String.raw`tool\.(?:pytest|ruff|mypy|coverage|pyright|pylint|tox|poe)`)],
  [/(^|\/)setup\.cfg$/, section("tool:pytest|mypy|flake8|coverage")],
  [/(^|\/)Cargo\.toml$/, section(String.raw`test\]|(?:workspace\.)?lints`)],
  [/\.rs$/, /^#\[cfg\(test\)\]\s*(?:pub\S* )?mod \w+ \{(?:.*\}[ \r]*$|[\s\S]*?^\})\r?\n?/gm],
];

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
    const found = TEXT_PARTS.flatMap(([name, part]) => (name.test(path) && text?.match(part)) || []);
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
    const rest = TEXT_PARTS.reduce((text, [name, part]) => (name.test(path) ? text.replace(part, "") : text), onto);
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
