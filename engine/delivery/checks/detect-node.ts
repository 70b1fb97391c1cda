import { cannotAnswer, errorMessage } from "../../failure.ts";
import { readYaml } from "../../system/files/yaml.ts";
import { oneLine } from "../../text.ts";
import { type Ecosystem, gatesFrom, type Manifests } from "./toolchain.ts";

interface Package {
  scripts?: Record<string, unknown>;
  [field: string]: unknown;
}

interface Manager {
  tool: string;
  install?: string;
  /** Runs a script in every workspace that has it. */
  inMembers(script: string): string;
}

const byNpm = (script: string): string => `npm run ${script} --workspaces --if-present`;

function managerOf({ has, read }: Manifests, manifest: Package): Manager {
  if (has("pnpm-lock.yaml")) {
    const inMembers = (script: string): string => `pnpm --recursive run ${script}`;
    return { tool: "pnpm", install: "install --frozen-lockfile --prefer-offline", inMembers };
  }
  // From version 2 on Yarn refuses the flags of version 1, and need not have a .yarnrc.yml.
  if (has("yarn.lock") && (has(".yarnrc.yml") || /^__metadata:/m.test(read("yarn.lock")))) {
    const inMembers = (script: string): string => `yarn workspaces foreach --all --topological run ${script}`;
    return { tool: "yarn", install: "install --immutable", inMembers };
  }
  // Its own `workspaces run` fails on a workspace that lacks the script.
  if (has("yarn.lock"))
    return { tool: "yarn", install: "install --frozen-lockfile --prefer-offline", inMembers: byNpm };
  if (has("bun.lock") || has("bun.lockb"))
    return {
      tool: "bun",
      install: "install --frozen-lockfile",
      inMembers: (script) => `bun run --filter '*' ${script}`,
    };
  const quietly = "--prefer-offline --no-audit --no-fund";
  if (has("package-lock.json") || has("npm-shrinkwrap.json"))
    return { tool: "npm", install: `ci ${quietly}`, inMembers: byNpm };
  const needsInstall = ["dependencies", "devDependencies", "workspaces"].some(
    (field) => Object.keys(manifest[field] ?? {}).length > 0,
  );
  return { tool: "npm", install: needsInstall ? `install --no-package-lock ${quietly}` : undefined, inMembers: byNpm };
}

function readPackage({ read }: Manifests, path: string): Package {
  try {
    return JSON.parse(read(path)) ?? {};
  } catch (error) {
    const message = `${path} is not valid JSON: ${oneLine(errorMessage(error), 200)}`;
    throw cannotAnswer("bad-manifest", message, "Correct it, then run this again.");
  }
}

function membersOf(manifests: Manifests, { workspaces }: Package, { tool }: Manager): Package[] {
  const declared = tool === "pnpm" ? readYaml(manifests.read("pnpm-workspace.yaml")).value : workspaces;
  const folders: unknown[] = [Array.isArray(declared) ? declared : Reflect.get(Object(declared), "packages")].flat();
  const globs = folders.flatMap((folder) => (typeof folder === "string" && folder ? `${folder}/package.json` : []));
  return manifests.find(globs).map((path) => readPackage(manifests, path));
}

/** Leaves out npm's placeholder for a test, and Husky's install step, which writes the repository's config. */
function hasScript({ scripts }: Package, name: string): boolean {
  const body = scripts?.[name];
  return typeof body === "string" && /\S/.test(body) && !/no test specified|^husky\b/.test(body);
}

export function node(manifests: Manifests): Ecosystem | undefined {
  if (!manifests.has("package.json")) return undefined;
  const manifest = readPackage(manifests, "package.json");
  const manager = managerOf(manifests, manifest);
  const { tool, install } = manager;
  const members = membersOf(manifests, manifest, manager);
  const inRoot = (script: string): string | undefined => {
    if (!hasScript(manifest, script)) return undefined;
    return script === "test" && tool !== "bun" ? `${tool} test` : `${tool} run ${script}`;
  };
  const inMembers = (script: string): string | undefined =>
    members.some((member) => hasScript(member, script)) ? manager.inMembers(script) : undefined;
  // These run at install time and may build from source, which a reused checkout must do again.
  const rebuild = [inMembers, inRoot].flatMap((where) =>
    ["postinstall", "prepare"].flatMap((script) => where(script) ?? []),
  );
  return {
    gates: gatesFrom((script) => inRoot(script) ?? inMembers(script)),
    setup: install && `${tool} ${install}`,
    rebuild: install ? rebuild : [],
  };
}
