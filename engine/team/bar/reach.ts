import picomatch from "picomatch";
import type { CheckRun } from "../checks/run.ts";
import { isTestFile } from "./files.ts";
import { isPackageJson, scriptsIn } from "./parts.ts";

/** What a check leads to, as far as its text and the scripts behind it show. */
export interface Reach {
  /** Every word on the way, since any may name a file. */
  words: Set<string>;
  /** The names of package scripts. */
  scripts: Set<string>;
  /** Makefiles, and scripts that exist to check. The product's own programs are not among them. */
  files: Set<string>;
  /** Files that only tests name, and that are not placed as tests are. */
  fixtures?: ReadonlySet<string>;
  runsTests: boolean;
}

interface TreeFiles {
  paths: readonly string[];
  read(path: string): Promise<string>;
}

const SCRIPT_RUNNER = /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|turbo|lerna|nx|concurrently|--run)$/;
const TEST_RUNNER =
  /\b(vitest|jest|mocha|ava|tape?|pytest|unittest|tox|nox|rspec|phpunit|bats|prove|ctest|nextest|mvnw?|gradlew?|(go|cargo|bun|deno|dotnet|playwright|rails|rake) test|rake spec|gotestsum)\b|--test\b/;
const INTERPRETER = /(^|\/)((ba|da|z)?sh|node|tsx|ts-node|bun|python[\d.]*|ruby|perl|source|\.)$/;
const RECIPES: Record<string, RegExp> = {
  make: /(^|\/)((GNU)?[Mm]akefile|[^/]+\.mk)$/,
  just: /(^|\/)\.?[Jj]ustfile$/,
  task: /(^|\/)Taskfile\.ya?ml$/,
  rake: /(^|\/)Rakefile$/,
};

export function isRecipeFile(path: string): boolean {
  return Object.values(RECIPES).some((name) => name.test(path));
}

/** It failed for want of a target, or before it had counted a test. */
export function lacksRecipe({ tail = "", flaw }: CheckRun): boolean {
  return (
    flaw === "no-tests" ||
    /No rule to make target|does not (contain recipe|exist)|Don't know how to build task/.test(tail)
  );
}

const SEPARATOR = /^(&&|\|\||[|;&\n(])$/;

const PRODUCT_FOLDER = /(^|\/)(src|lib|bin|app|cmd|dist)\//;
const TOOL_FOLDER = /(^|\/)\.?(scripts?|tools?|ci|hack)\//;
const CHECKING_NAME = /(^|[/._-])(checks?|verify|validate|smoke|e2e|accept\w*|assert|probe|lint|ci)([._-][^/]*)?$/i;
const ASSERTS = /\bassert\b|\bexpect\(|\bexit\(.*(==|\?| if )/;

/** `isBare`: it is run with no arguments and no pipe, so that its own exit code is the result. */
function existsToCheck(path: string, text: string, { isBare, isGate }: { isBare: boolean; isGate: boolean }): boolean {
  if (isTestFile(path)) return true;
  if (PRODUCT_FOLDER.test(path)) return false;
  if (isGate && (isBare || TOOL_FOLDER.test(path) || path.endsWith(".sh"))) return true;
  return (CHECKING_NAME.test(path) && (isBare || TOOL_FOLDER.test(path))) || (isBare && ASSERTS.test(text));
}

/** The words that are started as programs or handed to an interpreter. */
function executedIn(words: readonly string[]): { word: string; isBare: boolean }[] {
  return words.flatMap((word, at) => {
    const previous = words.slice(Math.max(0, at - 8), at).findLast((each) => !/^-(?!-check$)/.test(each)) ?? "\n";
    const isRun = INTERPRETER.test(previous) || (word.includes("/") && SEPARATOR.test(previous));
    return isRun ? { word: word.replace(/^\.\//, ""), isBare: /^(&&|\|\||[;\n])$/.test(words[at + 1] ?? "\n") } : [];
  });
}

export async function reachOf(command: string, tree: TreeFiles, isGate = false): Promise<Reach> {
  const reach: Reach = { words: new Set(), scripts: new Set(), files: new Set(), runsTests: false };
  const texts = new Set([command]);
  // A set's iterator also visits what is added meanwhile.
  for (const text of texts) {
    const words: string[] = text.replace(/^[\t@]+/gm, "").match(/&&|\|\||[|;&\n(]|[^\s|;&()<>"'`=]+/g) ?? [];
    for (const word of words) reach.words.add(word.replace(/^\.\//, ""));
    reach.runsTests ||= TEST_RUNNER.test(text);

    if (words.some((word) => SCRIPT_RUNNER.test(word))) {
      const called: string[] = words.map((word) => (word === "t" ? "test" : word.replace(/^npm:/, "")));
      const isCalled = (name: string): boolean =>
        called.some((word) => word === name || (/.\*$/.test(word) && name.startsWith(word.replace(/\*+$/, ""))));
      for (const path of tree.paths.filter((each) => isPackageJson(each) && !isTestFile(each))) {
        for (const [name, body] of Object.entries(scriptsIn(await tree.read(path)))) {
          if (!isCalled(name) && !isCalled(name.replace(/^(pre|post)/, ""))) continue;
          reach.scripts.add(name).add(name.replace(/^(pre|post)(?=.)/, (hook) => (isCalled(name) ? hook : "")));
          texts.add(body);
        }
      }
    }
    for (const [program, name] of Object.entries(RECIPES)) {
      for (const path of words.includes(program) ? tree.paths.filter((each) => name.test(each)) : []) {
        reach.files.add(path);
        texts.add(await tree.read(path));
      }
    }
    for (const { word, isBare } of executedIn(words)) {
      const path = tree.paths.includes(word) ? word : tree.paths.find((each) => each.endsWith(`/${word}`));
      if (path === undefined || reach.files.has(path)) continue;
      const body = await tree.read(path);
      if (!existsToCheck(path, body, { isBare, isGate })) continue;
      reach.files.add(path);
      if (path.endsWith(".sh") || /^#!.*sh\b/.test(body)) texts.add(body);
    }
  }
  return reach;
}

export function mergeReaches(all: readonly Reach[]): Reach {
  const union = (field: "words" | "scripts" | "files"): Set<string> => new Set(all.flatMap((each) => [...each[field]]));
  const runsTests = all.some((each) => each.runsTests);
  return { words: union("words"), scripts: union("scripts"), files: union("files"), runsTests };
}

/** Whether some word names the file: as itself, by a pattern, as a Python module, or by a folder within the tests. */
export function namesFile({ words }: Reach, path: string): boolean {
  const module = path.replace(/\.py$/, "").replaceAll("/", ".");
  return [...words].some((word) => {
    const name = word.replace(/::.*|\/$/, "");
    if (name.includes("*")) return name.length < 200 && picomatch.isMatch(path, name);
    const isModule = path.endsWith(".py") && `${name}.`.startsWith(`${module}.`);
    return `/${path}`.endsWith(`/${name}`) || isModule || (name.includes("/") && path.startsWith(`${name}/`));
  });
}
