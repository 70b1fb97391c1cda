import { statSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { readText } from "../../system/files/read.ts";
import { type Candidate, chooseGates } from "../../team/gates/choose.ts";
import type { Step } from "../../team/gates/ci.ts";
import type { Toolchain } from "../../team/gates/setup.ts";
import type { Language } from "../../team/gates/tools.ts";
import { candidateOf, candidatesFrom } from "./detect/candidates.ts";
import { candidatesOfStep, type EcosystemAt } from "./detect/ci.ts";
import { circleSteps } from "./detect/circleci.ts";
import { dotnet } from "./detect/dotnet.ts";
import { type Ecosystem, type Manifests, once, type Place, topOf, type Use, upFrom } from "./detect/ecosystem.ts";
import { githubSteps } from "./detect/github.ts";
import { gitlabSteps } from "./detect/gitlab.ts";
import { go } from "./detect/go.ts";
import { gradle, maven } from "./detect/jvm.ts";
import { node } from "./detect/node.ts";
import { python } from "./detect/python.ts";
import { RECIPE_FILES, type RecipeTool, recipesAt } from "./detect/recipes.ts";
import { ruby } from "./detect/ruby.ts";
import { rust } from "./detect/rust.ts";
import { commandsIn } from "./detect/shell.ts";
import { travisSteps } from "./detect/travis.ts";

const ECOSYSTEMS = { node, python, rust, go, maven, gradle, ruby, dotnet };
const LANGUAGES = Object.keys(ECOSYSTEMS) as (keyof typeof ECOSYSTEMS)[];

/** Files that git ignores do not count, since no other checkout has them. */
function filesIn(root: string, ignored: readonly string[]): Manifests {
  const isIgnored = (path: string): boolean =>
    ignored.some((each) => path === each || (each.endsWith("/") && path.startsWith(each)));
  const statOf = once((path: string) => {
    try {
      return statSync(join(root, path));
    } catch {
      // A word of a command need not be a path at all.
      return undefined;
    }
  });
  const matching = once((globs: string) =>
    glob.sync(JSON.parse(globs), { cwd: root, ignore: ["**/node_modules/**"], suppressErrors: true }),
  );
  return {
    has: (path) => statOf(path)?.isFile() === true && !isIgnored(path),
    find: (globs) => matching(JSON.stringify(globs)).filter((path) => !isIgnored(path)),
    read: once((path: string) => readText(join(root, path)) ?? ""),
    isExecutable: (path) => ((statOf(path)?.mode ?? 0) & 0o100) !== 0,
  };
}

/** The package that a folder belongs to: the nearest that has a check of its own. Empty for the top. */
export function packageAround(root: string, ignored: readonly string[], folder: string): string {
  const files = filesIn(root, ignored);
  const around = upFrom(topOf(files).at(folder));
  const hasManifest = (place: Place): boolean => LANGUAGES.some((language) => ECOSYSTEMS[language](place, ""));
  const hasRecipes = ({ has }: Place): boolean => Object.values(RECIPE_FILES).flat().some(has);
  // Sphinx's folder has a list of requirements, and any folder of a package may have a Makefile.
  const isPackage = (place: Place, at: number): boolean =>
    !/(^|\/)(docs?|tests?)$/.test(place.folder) &&
    (hasManifest(place) ||
      (hasRecipes(place) && !around.slice(at + 1).some((above) => hasManifest(above) || hasRecipes(above))));
  const packages = around.filter(isPackage);
  const isChecked = (place: Place): boolean => place.folder === "" || detectFrom(files, place.folder).gates.length > 0;
  return (packages.find(isChecked) ?? packages[0])?.folder ?? "";
}

export function detectToolchain(root: string, ignored: readonly string[] = [], folder = ""): Toolchain {
  return detectFrom(filesIn(root, ignored), folder);
}

function usualTargets(place: Place): Candidate[] {
  const names = [
    "format-check",
    "fmt-check",
    "check-format",
    "lint",
    "typecheck",
    "type-check",
    "types",
    "build",
    "test",
  ];
  return (Object.keys(RECIPE_FILES) as RecipeTool[]).flatMap((tool) => {
    const targets = recipesAt(place)(tool);
    const wanted = [...names, ...(targets.has("test") ? [] : ["check"])].filter((name) => targets.has(name));
    return wanted.map((name) => candidateOf(place, `${tool} ${name}`, "any"));
  });
}

/** What the gates use of each package. CI may check packages in other folders, which must then be installed too. */
function usesOf(
  top: Place,
  chosen: readonly Candidate[],
  steps: readonly Step[],
  ecosystemAt: EcosystemAt,
): Map<Ecosystem, Use> {
  const uses = new Map<Ecosystem, Use>();
  for (const { folder: within, language, acts, job } of chosen) {
    const checks = acts.filter((act) => act.does === "check");
    const commands = steps
      .filter((step) => step.job === job)
      .flatMap(({ script }) => commandsIn([script].flat().join("\n")));
    for (const used of new Set([language, ...checks.map((check) => check.language)])) {
      const ecosystem = upFrom(top.at(within))
        .map((place) => ecosystemAt(place, used))
        .find(Boolean);
      if (!ecosystem) continue;
      const use = uses.get(ecosystem) ?? { tools: [], commands: [] };
      const tools = checks.filter((check) => check.language === used).map(({ tool }) => tool.split(" ")[0] ?? "");
      use.tools.push(...tools.filter((tool) => !/^(unittest|manage\.py)$/.test(tool)));
      use.commands.push(...commands.map(({ words }) => words));
      uses.set(ecosystem, use);
    }
  }
  return uses;
}

/** The gates and the set-up of the package in `folder`, as they are run from the top. */
export function detectFrom(files: Manifests, folder = ""): Toolchain {
  const top = topOf(files);
  const home = top.at(folder);
  const current = [...githubSteps(top), ...gitlabSteps(top), ...circleSteps(top)];
  // Many a project has moved on from Travis, and kept its file.
  const steps = current.length > 0 ? current : travisSteps(top);
  const ci = steps.flatMap(({ script }) => script).join("\n");
  const ecosystemsIn = once(
    (path: string) =>
      new Map<Language, Ecosystem | undefined>(
        LANGUAGES.map((language) => [language, ECOSYSTEMS[language](top.at(path), ci)]),
      ),
  );
  const ecosystemAt: EcosystemAt = (place, language) => ecosystemsIn(place.folder).get(language);

  const fromCi = steps
    .flatMap((step) => candidatesOfStep(top, step, ecosystemAt).map((each) => ({ ...each, job: step.job })))
    .filter((each) => folder === "" || `${each.folder}/`.startsWith(`${folder}/`));
  const usual = [...ecosystemsIn(folder)].flatMap(([language, ecosystem]) =>
    (ecosystem?.offers ?? []).flatMap((offer) => {
      const { command, folder: within = folder, leads } = typeof offer === "string" ? { command: offer } : offer;
      return candidatesFrom(top.at(within), command, language).map((each) => ({ ...each, leads }));
    }),
  );
  const first = chooseGates(fromCi, usual);
  const { gates, chosen, leftOut } = chooseGates(
    fromCi,
    usual.length > 0 && first.chosen.length > 0 ? usual : [...usual, ...usualTargets(home)],
  );

  const uses = usesOf(top, chosen, steps, ecosystemAt);
  const all = [...new Set([...ecosystemsIn(folder).values(), ...uses.keys()])].filter((each) => each !== undefined);
  const setup = all.flatMap((each) => each.setup?.(uses.get(each) ?? { tools: [], commands: [] }) ?? []);
  const rebuild = all.flatMap((each) => each.rebuild ?? []);
  return { gates, setup: [...new Set(setup)], rebuild: [...new Set(rebuild)], leftOut };
}
