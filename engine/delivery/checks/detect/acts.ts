import { posix } from "node:path";
import { type Act, actsOfProgram, programIn, shipsByName } from "../../../team/gates/tools.ts";
import type { Place } from "./ecosystem.ts";
import { recipesCalled } from "./recipes.ts";
import { type Call, scriptsCalled } from "./scripts.ts";
import { commandsIn } from "./shell.ts";

const MOST_DEPTH = 12;
const MOST_CALLS = 20_000;

function shellScriptCalled(place: Place, [first = "", ...rest]: readonly string[]): Call[] {
  const isShell = /^((ba|da|z)?sh|source|\.)$/.test(first);
  const path = isShell ? rest.find((word) => !word.startsWith("-")) : first.includes("/") ? first : undefined;
  if (path === undefined || /(mvn|gradle)w$/.test(path)) return [];
  if (isShell && /^-\w*c$/.test(rest[0] ?? "")) return [{ place, name: "", body: path }];
  const body = place.read(path);
  const isScript = body !== "" && (isShell || path.endsWith(".sh") || /^#!.*\b(ba|da|z)?sh\b/.test(body));
  return isScript ? [{ place, name: posix.basename(path, ".sh"), body }] : [];
}

function rakeDefault(place: Place, words: readonly string[]): Call[] {
  if (!/^(bin\/)?rake( default)?$/.test(words.join(" "))) return [];
  const [, tasks = ""] = /task\W+default\b[^\w%\n]*(?:%[iw].)?(.*)/.exec(place.read("Rakefile")) ?? [];
  const body = (tasks.replace(/#.*| do\b.*/, "").match(/\w[\w:]*/g) ?? []).map((task) => `rake ${task}`).join("\n");
  return body === "" ? [] : [{ place, name: "", body }];
}

/** What of the project's own a command runs. None for a program. */
export function callsOf(place: Place, given: readonly string[]): Call[] {
  const words = programIn(given);
  return (
    recipesCalled(place, words) ?? [scriptsCalled, shellScriptCalled, rakeDefault].flatMap((find) => find(place, words))
  );
}

function actsOfWords(place: Place, given: readonly string[], seen: Set<string>, depth: number): Act[] {
  const calls = callsOf(place, given);
  const words = programIn(given);
  const [first = "", second = ""] = words;
  // Where no script has the name, these start a package's program.
  const isStarter = /^(pnpm|yarn|bun|bash|sh)$/.test(first) && /^[\w.]/.test(second) && !/^(test|build)$/.test(second);
  const direct = actsOfProgram(words);
  const started =
    isStarter && direct[0]?.does === "unknown" ? actsOfProgram(words.slice(second === "run" ? 2 : 1)) : direct;
  const own = calls.length > 0 || (first === "make" && !shipsByName(second) && place.has(second)) ? [] : started;
  const substituted = given.flatMap((word) => /(?:\$\(|`)([^)`]*)/.exec(word)?.[1] ?? []);
  return [
    ...own.map((act) => ("key" in act ? { ...act, key: `${place.folder}: ${act.key}` } : act)),
    ...substituted.flatMap((inner) => actsOf(place, inner, seen, depth + 1)),
    ...calls.flatMap(({ place: within, name, body }): Act[] => {
      if (seen.size === seen.add(`${within.folder} ${name} ${body}`).size) return [];
      return shipsByName(name) ? [{ does: "harm" }] : actsOf(within, body, seen, depth + 1);
    }),
  ];
}

/** All that a script does, through the scripts and targets that it calls. */
export function actsOf(from: Place, script: string, seen = new Set<string>(), depth = 0): Act[] {
  // A script that calls itself with one more argument is never the same twice.
  if (depth > MOST_DEPTH || seen.size > MOST_CALLS) return [{ does: "wait" }];
  let place = from;
  return commandsIn(script).flatMap(({ words, isHidden }) => {
    if (words[0] === "cd" && !/[$*?]/.test(words[1] ?? "")) place = place.at(words[1] ?? "");
    const acts = actsOfWords(place, words, seen, depth);
    return acts.map((act): Act => (isHidden && act.does === "check" ? { does: "hide" } : act));
  });
}
