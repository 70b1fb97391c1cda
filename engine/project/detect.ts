import { existsSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { errorMessage, unanswerable } from "../failure.ts";
import { readText } from "../files/read.ts";
import type { Gate } from "../team/gates/state.ts";
import { oneLine } from "../text.ts";

/** What a project's manifests and lockfiles say about checking it and installing it. */
export interface Toolchain {
  gates: Gate[];
  setup?: string;
  rebuild?: string;
}

interface Manifests {
  has(name: string): boolean;
  read(name: string): string;
  find(globs: string[]): string[];
}

/** Each gate, in the order that they run, and the script names that stand for it. */
const SCRIPTS = {
  lint: ["lint"],
  types: ["typecheck", "type-check", "check-types", "check:types", "types", "tsc"],
  build: ["build"],
  test: ["test"],
};

function gatesFrom(commandFor: (script: string) => string | undefined): Gate[] {
  return Object.entries(SCRIPTS).flatMap(([name, scripts]) => {
    const command = scripts.map(commandFor).find((each) => each !== undefined);
    return command === undefined ? [] : { name, command };
  });
}

interface Package {
  scripts?: Record<string, unknown>;
  workspaces?: string[] | { packages?: string[] };
  [field: string]: unknown;
}

function readPackage({ read }: Manifests, path: string): Package {
  try {
    return JSON.parse(read(path)) ?? {};
  } catch (error) {
    const message = `${path} is not valid JSON: ${oneLine(errorMessage(error), 200)}`;
    throw unanswerable("bad-manifest", message, "Correct it, then run this again.");
  }
}

/** Leaves out npm's placeholder for a test, and Husky's install step, which writes the repository's config. */
function hasScript({ scripts }: Package, name: string): boolean {
  const body = scripts?.[name];
  return typeof body === "string" && /\S/.test(body) && !/no test specified|^husky\b/.test(body);
}

function node(manifests: Manifests): Toolchain | undefined {
  const { has, find } = manifests;
  if (!has("package.json")) return undefined;
  const manifest = readPackage(manifests, "package.json");
  const installs: [lockfile: string, tool: string, install: string][] = [
    ["pnpm-lock.yaml", "pnpm", "install --frozen-lockfile --prefer-offline"],
    ["yarn.lock", "yarn", has(".yarnrc.yml") ? "install --immutable" : "install --frozen-lockfile --prefer-offline"],
    ["bun.lock", "bun", "install --frozen-lockfile"],
    ["bun.lockb", "bun", "install --frozen-lockfile"],
    ["package-lock.json", "npm", "ci --prefer-offline --no-audit --no-fund"],
    ["npm-shrinkwrap.json", "npm", "ci --prefer-offline --no-audit --no-fund"],
  ];
  const needsInstall = ["dependencies", "devDependencies", "workspaces"].some(
    (field) => Object.keys(manifest[field] ?? {}).length > 0,
  );
  const unlocked = needsInstall ? "install --no-package-lock --prefer-offline --no-audit --no-fund" : undefined;
  const [, tool = "npm", install = unlocked] = installs.find(([lockfile]) => has(lockfile)) ?? [];
  const { workspaces = [] } = manifest;
  const folders = tool === "npm" ? ((Array.isArray(workspaces) ? workspaces : workspaces?.packages) ?? []) : [];
  const members = find(folders.map((folder) => `${folder}/package.json`)).map((path) => readPackage(manifests, path));
  const inRoot = (script: string): string | undefined => {
    if (!hasScript(manifest, script)) return undefined;
    return script === "test" && tool !== "bun" ? `${tool} test` : `${tool} run ${script}`;
  };
  const inMembers = (script: string): string | undefined =>
    members.some((member) => hasScript(member, script)) ? `npm run ${script} --workspaces --if-present` : undefined;
  const run = (script: string): string | undefined => inRoot(script) ?? inMembers(script);
  // These run at install time and may build from source, which a reused checkout must do again.
  const rebuild = [inMembers, inRoot].flatMap((where) =>
    ["postinstall", "prepare"].flatMap((script) => where(script) ?? []),
  );
  return {
    gates: gatesFrom(run),
    setup: install && `${tool} ${install}`,
    rebuild: (install && rebuild.join(" && ")) || undefined,
  };
}

function python({ has, read }: Manifests): Toolchain | undefined {
  if (!["pyproject.toml", "setup.py", "requirements.txt"].some(has)) return undefined;
  const declared = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"]
    .map(read)
    .join("\n");
  const requirements = ["requirements.txt", "requirements-dev.txt"].filter(has).map((file) => `-r ${file}`);
  // Each checkout gets its own environment, so that an editable install points at that checkout.
  const [setup, prefix] = has("uv.lock")
    ? ["uv sync --frozen", "uv run --frozen "]
    : has("poetry.lock")
      ? ["POETRY_VIRTUALENVS_IN_PROJECT=true env -u VIRTUAL_ENV poetry install", "poetry run "]
      : [
          requirements.length > 0
            ? `python3 -m venv .venv && .venv/bin/pip install -q ${requirements.join(" ")}`
            : undefined,
          "python3 -m ",
        ];
  const tools: Record<string, string> = { lint: "ruff check .", types: "mypy .", test: "pytest" };
  const uses = (command: string): boolean => new RegExp(`\\b${command.split(" ")[0]}\\b`).test(declared);
  return {
    setup,
    gates: gatesFrom((script) => (tools[script] && uses(tools[script]) ? prefix + tools[script] : undefined)),
  };
}

function fixed(manifest: string, commands: Record<string, string>): (manifests: Manifests) => Toolchain | undefined {
  return ({ has }) => (has(manifest) ? { gates: gatesFrom((script) => commands[script]) } : undefined);
}

function make({ read }: Manifests): Toolchain {
  return {
    gates: gatesFrom((script) =>
      new RegExp(`^${script}\\s*:(?!=)`, "m").test(read("Makefile")) ? `make ${script}` : undefined,
    ),
  };
}

const ECOSYSTEMS = {
  node,
  python,
  rust: fixed("Cargo.toml", { build: "cargo build", test: "cargo test" }),
  go: fixed("go.mod", { lint: "go vet ./...", build: "go build ./...", test: "go test ./..." }),
};

/** Files that git ignores do not count, since no other checkout has them. */
export function detectToolchain(root: string, ignored: readonly string[] = []): Toolchain {
  const manifests: Manifests = {
    has: (name) => !ignored.includes(name) && existsSync(join(root, name)),
    find: (globs) => glob.sync(globs, { cwd: root, ignore: ["**/node_modules/**"] }),
    read: (name) => readText(join(root, name)) ?? "",
  };
  const found = Object.entries(ECOSYSTEMS).flatMap(([ecosystem, detect]) => {
    const toolchain = detect(manifests);
    return toolchain ? { ecosystem, ...toolchain } : [];
  });
  const gates: Gate[] = [];
  for (const { ecosystem, gates: own } of found) {
    for (const { name, command } of own)
      gates.push({ name: gates.some((gate) => gate.name === name) ? `${name}-${ecosystem}` : name, command });
  }
  const all = (step: "setup" | "rebuild"): string => found.flatMap((toolchain) => toolchain[step] ?? []).join(" && ");
  return { gates: gates.length > 0 ? gates : make(manifests).gates, setup: all("setup"), rebuild: all("rebuild") };
}
