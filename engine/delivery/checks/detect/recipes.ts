import { readYaml } from "../../../system/files/yaml.ts";
import { fieldsOf, once, oncePerPlace, type Place, textsIn } from "./ecosystem.ts";
import type { Call } from "./scripts.ts";

/** Each target as a script, which first calls the targets that it depends on. The first is the default. */
type Recipes = Map<string, string>;

export const RECIPE_FILES = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile", ".justfile"],
  task: ["Taskfile.yml", "Taskfile.yaml"],
};
export type RecipeTool = keyof typeof RECIPE_FILES;

/** Stands for a value that only the tool knows. */
const UNKNOWN = "$UNKNOWN ";
const MOST_NESTING = 5;
const LONGEST_VALUE = 2000;

/** Make and just lay their files out alike, as far as this reads them. */
function readRules(tool: "make" | "just", text: string): Recipes {
  const lines = text.replace(/\\\r?\n/g, " ").split(/\r?\n/);
  const values = new Map([["MAKE", "make"]]);
  for (const line of lines) {
    const [, name, value = ""] = /^(?:export +)?([\w-]+) *[:?]*= *(.*)/.exec(line) ?? [];
    if (name && !values.has(name)) values.set(name, value.replace(/^"(.*)"$/, "$1"));
  }
  const expand = (line: string, depth = 0): string =>
    line.replace(/\$[({]([\w-]+)[)}]|\{\{ *([\w-]+) *\}\}/g, (_, inMake, inJust) => {
      const value = depth < MOST_NESTING ? values.get(inMake ?? inJust) : undefined;
      return value === undefined || value.includes("$(shell")
        ? UNKNOWN
        : expand(value, depth + 1).slice(0, LONGEST_VALUE);
    });
  const recipes: Recipes = new Map();
  let targets: string[] = [];
  const add = (line: string): void => {
    for (const target of targets) recipes.set(target, `${recipes.get(target) ?? ""}${line}\n`);
  };
  for (const line of lines) {
    if ((tool === "make" ? /^\t/ : /^\s+\S/).test(line)) {
      const [, marks = "", command = ""] = /^\s*([@+-]*)(.*)/.exec(expand(line)) ?? [];
      add(command.replaceAll("$$", "$") + (marks.includes("-") ? " || true" : ""));
      continue;
    }
    const rule =
      tool === "make" ? /^([^\s#:=][^#:=]*)::?(?![:=])([^#;=]*)(?:;(.*)|#.*)?$/ : /^@?([\w-]+)[^:]*:(?!=)([^#]*)/;
    const [, names, needed = "", inline = ""] = rule.exec(expand(line)) ?? [];
    if (names === undefined) continue;
    targets = names.split(/\s+/).filter((name) => name !== "" && !/^\.[A-Z]|%/.test(name));
    for (const name of needed.match(/[\w./${}-]+/g) ?? []) add(`${tool} ${name}`);
    add(inline.replace(/^\s*@/, ""));
  }
  return recipes;
}

function readTasks(text: string): Recipes {
  const called = (step: unknown): string[] => textsIn(fieldsOf(step).task).map((name) => `task ${name}`);
  const tasks = Object.entries(fieldsOf(fieldsOf(readYaml(text).value).tasks)).map(([name, task]): [string, string] => {
    const { deps, cmd, cmds = cmd ?? task } = fieldsOf(task);
    const before = [deps].flat().flatMap((each) => (typeof each === "string" ? `task ${each}` : called(each)));
    const own = [cmds].flat().flatMap((each) => [...textsIn([each, fieldsOf(each).cmd]), ...called(each)]);
    return [name, [...before, ...own].join("\n")];
  });
  return new Map(tasks.sort(([a], [b]) => Number(b === "default") - Number(a === "default")));
}

function readRecipes(place: Place, tool: RecipeTool): Recipes {
  const own = RECIPE_FILES[tool].map(place.read).find(Boolean) ?? "";
  const included = [...own.matchAll(/^-?(?:include|import) +["']?([\w./-]+)/gm)].map(([, path = ""]) =>
    place.read(path),
  );
  return tool === "task" ? readTasks(own) : readRules(tool, [own, ...included].join("\n"));
}

export const recipesAt = oncePerPlace((place) => once((tool: RecipeTool) => readRecipes(place, tool)));

/** The targets of make, just or Task that a command runs. */
export function recipesCalled(from: Place, [tool = "", ...args]: readonly string[]): Call[] | undefined {
  if (tool !== "make" && tool !== "just" && tool !== "task") return undefined;
  if (args.some((word) => /^(-f|--(just|task|make)?file)/.test(word))) return undefined;
  const folder = args.includes("-C") ? args[args.indexOf("-C") + 1] : undefined;
  const place = from.at(folder ?? "");
  const recipes = recipesAt(place)(tool);
  const named = args.filter((word, at) => !/^-|=|^\d+$/.test(word) && args[at - 1] !== "-C");
  return (named.length > 0 ? named : [...recipes.keys()].slice(0, 1)).flatMap((name) => {
    const body = recipes.get(name);
    return body === undefined ? [] : { place, name, body };
  });
}
