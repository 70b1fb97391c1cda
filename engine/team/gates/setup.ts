import { briefFlag, hasOpenTasks, isAtRest } from "../briefs/scope.ts";
import type { TeamEvent } from "../events.ts";
import type { Reason } from "../loop/reason.ts";
import type { Settings } from "../settings.ts";
import { requireRight, type Turn } from "../turn.ts";
import type { LeftOut } from "./choose.ts";
import type { Gate, Gates } from "./state.ts";

/** What a project's manifests and lockfiles say about checking it and installing it. */
export interface Toolchain {
  gates: Gate[];
  setup: string[];
  rebuild: string[];
  leftOut?: LeftOut[];
}

/** What a tree has beyond the files that a repository is started with. */
export type Holdings = "nothing" | "documents" | "code";

export const NO_TOOLCHAIN: Toolchain = { gates: [], setup: [], rebuild: [] };

export const MAKE_VENV = "python3 -m venv .venv";

/** Bundler would otherwise install among the user's own gems. */
export const BUNDLE_INSTALL = "bundle config set --local path .bundle && bundle install --quiet";

/** How a step for a package that is not at the top begins. */
const IN_FOLDER = /^cd (\S+|'[^']*') && /;

/** Commands that can only fail in a project that lacks this file. */
const NEEDS: [command: RegExp, manifest: string][] = [
  [/^(npm (ci|i|install|t|test|run|start)|pnpm|yarn|bun (install|run))(?!.* (-g|--global|dlx)\b)( |$)/, "package.json"],
  [/^(uv (sync|run --frozen)|poetry (install|run))\b|\bpip3? install (-q )?(-e )?["']?\.(\[| |$)/, "pyproject.toml"],
  [/\bpip3? install\b.* -r requirements\.txt/, "requirements.txt"],
  [/^cargo (?!install)/, "Cargo.toml"],
  [/^go (build|test|vet|mod)\b/, "go.mod"],
  [/^bundle( |$)/, "Gemfile"],
  [/^(\.\/mvnw|mvn) /, "pom.xml"],
];

/** The steps that detection writes, by the manifests that they install. They follow the project as its lockfiles change. */
const DETECTED = [
  /^(npm (ci|install --no-package-lock) --prefer-offline --no-audit --no-fund|(pnpm|yarn) install --frozen-lockfile --prefer-offline|pnpm install --no-lockfile --prefer-offline|yarn install --immutable|bun install --frozen-lockfile)$/,
  /^(uv sync --frozen|POETRY_VIRTUALENVS_IN_PROJECT=true env -u VIRTUAL_ENV poetry install|python3 -m venv \.venv && \.venv\/bin\/pip install -q( -r requirements(-dev)?\.txt)+)$/,
];

/** What these install depends only on manifests and lockfiles, but for the scripts that a rebuild runs again. */
const INSTALL =
  /^(\w+=\S* |env -u \w+ )*(cd \S+$|corepack |bundle config |yarn( -|$)|(npm|pnpm|yarn|bun|bundle|poetry|composer|pipenv|pdm) (ci|i|install)\b|uv (sync|venv|pip)\b|(\S+ -m |\S*\/)?(pip3? install|venv)\b|(go mod|cargo) (vendor|download|fetch)\b)/;

function onlyInstalls(step: string): boolean {
  return step
    .split(/&&|\|\||;/)
    .every((part) => INSTALL.test(part.replace(/^[\s({]+/, "").trim()) || /^[\s)}]*$/.test(part));
}

/** These name what the manifest holds today, so they are detected anew in each tree and never written down. */
export function followsManifest(step: string): boolean {
  return step === MAKE_VENV || /\buv sync --frozen --/.test(step);
}

function manifestNeededBy(command: string): string | undefined {
  return NEEDS.find(([pattern]) => pattern.test(command.trim()))?.[1];
}

/** For a gate of a project that has no code yet. Where it has documents, `npx` may mean a tool for those. */
export function manifestAwaitedBy(command: string, holds: Holdings): string | undefined {
  if (holds === "code") return undefined;
  const ofPackage = holds === "nothing" ? /^npx / : /^npx (tsc|tsx|vitest|jest|mocha|eslint|biome)\b/;
  return ofPackage.test(command) ? "package.json" : manifestNeededBy(command);
}

/** The steps that the settings and the CEO have given. */
export function givenSteps({ Worktree }: Settings, { setup = [], setupReplaced }: Gates): string[] {
  return [...(setupReplaced ? [] : [Worktree.Setup].flat()), ...setup].filter((step) => step !== "");
}

export function detectsSetup({ Worktree }: Settings, { setupReplaced }: Gates): boolean {
  return Worktree.Setup === "" && !setupReplaced;
}

export interface Steps extends Pick<Toolchain, "setup" | "rebuild"> {
  /** The steps that may read any file, and that no `Worktree.Rebuild` answers for. */
  own: string[];
}

/**
 * What sets up a checkout that has these manifests, and what refreshes it for another tree. With no `Worktree.Setup`,
 * that is what its manifests call for, unless the CEO's steps already install them.
 */
export function setupOf(settings: Settings, gates: Gates, found: Toolchain, has: (manifest: string) => boolean): Steps {
  const { Rebuild } = settings.Worktree;
  const given = givenSteps(settings, gates);
  const bare = (step: string): string => step.replace(IN_FOLDER, "");
  const installs = (step: string): string | undefined =>
    /\b(pip3?|uv|poetry|venv) /.test(step) ? "python" : manifestNeededBy(bare(step));
  const isRival = (one: string, other: string): boolean =>
    installs(one) !== undefined &&
    installs(one) === installs(other) &&
    IN_FOLDER.exec(one)?.[1] === IN_FOLDER.exec(other)?.[1];
  const following = given.flatMap((step) => {
    const now = found.setup.filter((each) => isRival(each, step));
    return now.length > 0 && DETECTED.some((form) => form.test(bare(step))) ? now : step;
  });
  // A step of pip alone adds to the checkout's environment, which must still be made.
  const rivals = given.filter((step) => !(found.setup.includes(MAKE_VENV) && /^(\S+ -m |\S*\/)?pip3? /.test(step)));
  const detected = detectsSetup(settings, gates)
    ? found.setup.filter((step) => !rivals.some((each) => isRival(each, step)))
    : [];
  const isThere = (name: string): boolean => has(name) || (name === "pyproject.toml" && has("setup.py"));
  const canRun = (step: string): boolean => [manifestNeededBy(step) ?? []].flat().every(isThere);
  const setup = [...detected, ...following].filter(canRun);
  const runsScripts = setup.some((step) => installs(step) === "package.json" && !step.includes("--ignore-scripts"));
  const answered = Rebuild === "" ? [] : [settings.Worktree.Setup].flat();
  return {
    setup,
    rebuild: (Rebuild === "" ? (detected.length > 0 || runsScripts ? found.rebuild : []) : [Rebuild]).filter(canRun),
    own: setup.filter((step) => !onlyInstalls(step) && ![...found.setup, ...answered].includes(step)),
  };
}

interface SetupChange {
  steps: readonly string[];
  /** They stand in place of every step so far, those of the settings too. */
  replace?: boolean;
  /** Takes back all that was done this way. */
  clear?: boolean;
}

export function decideSetup(turn: Turn, { steps, replace, clear }: SetupChange): TeamEvent[] {
  requireRight(turn, "direct", "change the set-up");
  if (clear) return [{ type: "setup.cleared" }];
  const before = givenSteps(turn.settings, turn.state.gates);
  const added = [...new Set(steps)].filter((step) => replace || !before.includes(step));
  return [
    ...(replace ? [{ type: "setup.replaced", was: before } as const] : []),
    ...added.map((command): TeamEvent => ({ type: "setup.added", command })),
  ];
}

/** A gate of a new project does not run, and cannot fail, before its manifest is there. */
export function isWaiting({ awaits }: Gate, has: (manifest: string) => boolean): boolean {
  return awaits !== undefined && !has(awaits);
}

/** Once a manifest has landed: the gates that waited for it run from now on, and those that it declares join them. */
export function decideDetectedGates(
  { state }: Turn,
  found: readonly Gate[],
  has: (manifest: string) => boolean,
): TeamEvent[] {
  const { list, removed = [] } = state.gates;
  const script = (command: string): string => command.replace(/(?<=^|&& )(npm|pnpm|yarn|bun)( run)? /, "");
  const isSame = (one: Gate, other: Gate): boolean =>
    one.name === other.name || script(one.command) === script(other.command);
  const isNew = (gate: Gate): boolean => !removed.includes(gate.name) && !list.some((each) => isSame(each, gate));
  const due = list.filter((gate) => gate.awaits !== undefined && !isWaiting(gate, has));
  // A build must come before the tests that use it, so a new gate goes ahead of the first that usually follows it.
  return [...due, ...found.filter(isNew)].map(({ name, command }) => {
    const later = found.slice(found.findIndex((gate) => gate.name === name) + 1);
    const before = list.some((gate) => gate.name === name)
      ? undefined
      : list.find((gate) => later.some((each) => isSame(each, gate)))?.name;
    return { type: "gate.set", gate: name, command, before };
  });
}

/** A gate that has never run is no pass. While tasks are open, one of them may still bring its manifest. */
export function waitingGateReasons(turn: Turn): Reason[] {
  return (hasOpenTasks(turn) || isAtRest(turn) ? [] : turn.state.gates.list).flatMap(({ name, awaits }) => {
    if (awaits === undefined) return [];
    const message = `The gate ${name} has never run, for want of ${awaits}. If the base has that now, \`teamwork verify\` runs it.`;
    return {
      code: "gate-waits",
      subject: name,
      message,
      fix: `teamwork task add developer "Add ${awaits}"${briefFlag(turn)}`,
      lane: "ceo",
    };
  });
}
