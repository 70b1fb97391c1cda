import { inFolder, kindOf } from "../../../team/gates/choose.ts";
import { KINDS, type Kind, kindNamed, programIn } from "../../../team/gates/tools.ts";
import { shownWord } from "../../../text.ts";
import { actsOf } from "./acts.ts";
import { type Ecosystem, fieldsOf, type Offer, type Place } from "./ecosystem.ts";
import { membersNeededBy, membersOf, packageAt, scriptsAt, workspaceOf } from "./workspace.ts";

interface Installer {
  tool: string;
  install?: string;
  /** Runs a script in every workspace that has it. */
  inMembers(script: string): string;
}

const byNpm = (script: string): string => `npm run ${script} --workspaces --if-present`;

function installerAt(top: Place): Installer {
  const { has, read } = top;
  const inPnpm = (script: string): string => `pnpm --recursive run ${script}`;
  if (has("pnpm-lock.yaml"))
    return { tool: "pnpm", install: "install --frozen-lockfile --prefer-offline", inMembers: inPnpm };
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
  if (has("pnpm-workspace.yaml"))
    return { tool: "pnpm", install: "install --no-lockfile --prefer-offline", inMembers: inPnpm };
  const needsInstall = ["dependencies", "devDependencies", "workspaces"].some(
    (field) => Object.keys(fieldsOf(packageAt(top)[field])).length > 0,
  );
  return { tool: "npm", install: needsInstall ? `install --no-package-lock ${quietly}` : undefined, inMembers: byNpm };
}

interface Manager extends Installer {
  top: Place;
  run(script: string): string;
  /** Starts an installed package's program, and downloads none. */
  exec(words: readonly string[]): string[];
}

export function managerOf(place: Place): Manager {
  const top = workspaceOf(place);
  const installer = installerAt(top);
  const { tool } = installer;
  const starter = { npm: ["npx", "--no-install"], pnpm: ["pnpm", "exec"] }[tool] ?? [tool, "run"];
  return {
    ...installer,
    top,
    run: (script) => (script === "test" && tool !== "bun" ? `${tool} test` : `${tool} run ${shownWord(script)}`),
    exec(words) {
      const at = Math.max(
        0,
        words.findIndex((word) => !/^\w+=/.test(word)),
      );
      const isOnPath = /^(node|bun|deno|npx|npm|pnpm|yarn)$|\//.test(words[at] ?? "");
      return words.toSpliced(at, 0, ...(isOnPath ? [] : starter));
    },
  };
}

/** The names that stand for the whole of a kind of check, the checking forms first. */
const WHOLE: Record<Kind, string[]> = {
  format: [
    "format:check",
    "check:format",
    "format-check",
    "check-format",
    "fmt:check",
    "prettier:check",
    "check:prettier",
  ],
  lint: ["lint:check", "check:lint", "lint:ci", "lint"],
  types: ["typecheck", "type-check", "check-types", "check:types", "check:type", "types", "tsc"],
  build: ["build"],
  test: ["test", "test:ci", "test:run", "test:unit"],
};

/** The scripts to offer for one kind: the first that stands for all of it, or else each that is named as a part. */
function scriptsFor(
  kind: Kind,
  names: readonly string[],
  isSound: (script: string, isKnownTest?: boolean) => boolean,
): string[] {
  const whole = WHOLE[kind].filter((name) => names.includes(name));
  const isPart = (name: string): boolean =>
    kindNamed(name) === kind &&
    /^(check|lint|format|fmt|prettier|types?|typecheck|test(?=:types?$))([:-]|$)/.test(name) &&
    !/staged|commit/.test(name);
  if (kind === "test" && whole.length === 0)
    return names.filter((name) => /^test[:-](?!.*(browser|cov|debug))/.test(name) && isSound(name, true));
  const parts = /build|test/.test(kind) ? [] : names.filter((name) => isPart(name) && isSound(name));
  const sound = whole.find((name) => isSound(name));
  if (sound) return [sound, ...parts.filter((name) => name === "check" || /^check:/.test(name))];
  return [...whole.slice(0, 1), ...parts];
}

export function node(place: Place): Ecosystem | undefined {
  if (!place.has("package.json")) return undefined;
  const { top, tool, install, run, exec, inMembers } = managerOf(place);
  const all = membersOf(top).filter(({ folder }) => folder !== top.folder);
  const members = top === place ? all : [];
  const own = scriptsAt(place);
  const shared = members.flatMap((member) => [...scriptsAt(member).keys()]);
  const offered = (
    kind: Kind,
    from: Place,
    names: readonly string[],
    commandFor: (script: string) => string,
  ): Offer[] => {
    const isSound = (name: string, isKnownTest = false): boolean => {
      const acts = actsOf(from, commandFor(name));
      const isPlain = acts.every((act) => act.does === "check" && !/playwright|cypress|karma/.test(act.tool));
      return kindOf({ name, acts }) !== undefined && (isPlain || !isKnownTest);
    };
    return scriptsFor(kind, names, isSound).map((name) => ({ command: commandFor(name), folder: from.folder }));
  };
  const offersOf = (kind: Kind): Offer[] => {
    const ofPackage = offered(kind, place, [...own.keys()], run);
    if (ofPackage.length > 0) return ofPackage;
    if (top === place)
      return offered(
        kind,
        place,
        WHOLE[kind].filter((name) => shared.includes(name)),
        inMembers,
      );
    // Many workspaces check all members at once from the top. A script that only calls theirs has nothing for this one.
    const isOfAll = (name: string): boolean =>
      actsOf(top, run(name)).some((act) => act.does === "check" && act.key.startsWith(`${top.folder}: `));
    return offered(
      kind,
      top,
      WHOLE[kind].filter((name) => scriptsAt(top).has(name) && isOfAll(name)),
      run,
    );
  };
  // A member's types and imports lead to what other members have built.
  const kinds: readonly Kind[] = members.length > 0 ? ["format", "build", "lint", "types", "test"] : KINDS;
  const loaded = top === place ? [] : membersNeededBy(place, all).filter((member) => scriptsAt(member).has("build"));
  // These run at install time and may build from source, which a reused checkout must do again.
  const atInstall = ["postinstall", "prepare"];
  const rebuild = [
    ...atInstall.filter((script) => all.some((member) => scriptsAt(member).has(script))).map(inMembers),
    ...atInstall.filter((script) => scriptsAt(top).has(script)).map(run),
  ];
  return {
    offers: [
      ...loaded.map(({ folder }) => ({ command: run("build"), folder, leads: true })),
      ...kinds.flatMap(offersOf),
    ],
    setup: () => (install ? [inFolder(top.folder, `${tool} ${install}`)] : []),
    rebuild: install ? rebuild.map((step) => inFolder(top.folder, step)) : [],
    adapt(words) {
      const [program = ""] = programIn(words);
      if (program === "deno") return place.has("deno.json") || place.has("deno.jsonc") ? words : undefined;
      if (program === "bun" && tool !== "bun") return undefined;
      const declared = top.read("package.json") + place.read("package.json");
      // CI fetches it anew each time, and the project's install has none.
      const isFetched =
        /^(npx|bunx|pnpm dlx|yarn dlx)/.test(words.join(" ")) &&
        !declared.includes(program === "tsc" ? "typescript" : program);
      return isFetched ? undefined : /^(npx|bunx)$/.test(words[0] ?? "") ? words : exec(words);
    },
  };
}
