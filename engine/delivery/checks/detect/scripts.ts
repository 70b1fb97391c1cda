import picomatch from "picomatch";
import { type Place, upFrom } from "./ecosystem.ts";
import { commandOf } from "./shell.ts";
import { membersOf, packageAt, scriptsAt, workspaceOf } from "./workspace.ts";

/** A package script, a target or a shell script that a command runs. */
export interface Call {
  place: Place;
  name: string;
  body: string;
}

const TAKES_VALUE =
  /^(--(filter|workspace|prefix|dir|cwd|scope|concurrency|exclude|include|from|workspace-concurrency)|-[FC])$/;
const IN_ALL = /^(-r|-ws|--recursive|--workspaces|recursive|workspaces)$/;
/** A script by one of these names is not what `pnpm <name>` runs. */
const BUILT_IN = /^(install|i|ci|add|publish|pack|link|audit|exec|dlx|version|deploy)$/;

function callsIn(place: Place, name: string, args: readonly string[] = []): Call[] {
  const scripts = scriptsAt(place);
  const body = scripts.get(name);
  if (body === undefined) return [];
  const whole = [scripts.get(`pre${name}`), `${body} ${commandOf(args)}`.trim(), scripts.get(`post${name}`)];
  return [{ place, name, body: whole.filter(Boolean).join("\n") }];
}

/** A filter that is more than a name, a folder or a glob of those is taken to mean every member. */
function membersNamed(place: Place, filters: readonly string[]): Place[] {
  const members = membersOf(workspaceOf(place));
  const picked = filters.map((filter) => {
    const matches = picomatch([filter, place.at(filter).folder].filter(Boolean));
    return members.filter((member) => matches(String(packageAt(member).name)) || matches(member.folder));
  });
  return picked.length > 0 && picked.every((each) => each.length > 0) ? picked.flat() : members;
}

function byManager(from: Place, [tool, ...args]: readonly string[]): Call[] {
  const rest = args.flatMap((word) => (TAKES_VALUE.test(word.split("=")[0] ?? "") ? word.split(/=(.*)/s, 2) : word));
  const [plain, passed, filters]: [string[], string[], string[]] = [[], [], []];
  let [place, isAll] = [from, false];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") passed.push(...rest.splice(0));
    else if (tool !== "npm" && plain.length > 0) passed.push(word);
    else if (/^(--(prefix|dir|cwd)|-C)$/.test(word)) place = from.at(rest.shift() ?? "");
    else if (/^(--filter|-F|(--)?workspace)$/.test(word) || (word === "-w" && tool === "npm"))
      filters.push(rest.shift() ?? "");
    else if (TAKES_VALUE.test(word)) rest.shift();
    else if (IN_ALL.test(word)) isAll = true;
    else if (!/^(-|(run|run-script|foreach)$)/.test(word)) plain.push(word);
  }
  const [given = "", ...more] = plain;
  const name = given === "t" ? "test" : given;
  if (!args.includes("run") && (BUILT_IN.test(name) || (tool === "bun" && /^(test|build)$/.test(name)))) return [];
  const places = isAll || filters.length > 0 ? membersNamed(place, filters) : [place];
  // pnpm runs every script that a pattern between slashes matches.
  const start = /^\/\^?([\w:-]*).*\/$/.exec(name)?.[1];
  return places.flatMap((each) => {
    const names = start === undefined ? [name] : [...scriptsAt(each).keys()].filter((script) => script.includes(start));
    return names.flatMap((script) => callsIn(each, script, [...more, ...passed]));
  });
}

/** The package scripts that a command runs, each with its `pre` and `post` script. */
export function scriptsCalled(from: Place, words: readonly string[]): Call[] {
  const [tool = "", ...args] = words.map((word) => word.replace("\0", ""));
  if (!/^(npm|pnpm|yarn|bun|node|run-[sp]|npm-run-all2?|concurrently|turbo|lerna|nx)$/.test(tool)) return [];
  const place = upFrom(from).find(({ has }) => has("package.json")) ?? from;
  const names = args.filter((word) => /^[^-]/.test(word));
  if (tool === "node") return args[0] === "--run" ? callsIn(place, args[1] ?? "") : [];
  if (/^(npm|pnpm|yarn|bun)$/.test(tool)) return byManager(place, [tool, ...args]);
  if (/^(turbo|lerna|nx)$/.test(tool)) {
    const tasks = args.flatMap((word) => word.replace(/^--targets?=/, "").split(","));
    const filters = [...args.join(" ").matchAll(/(?:--filter|--scope|-F)[= ](\S+)/g)].map(([, filter = ""]) => filter);
    return membersNamed(place, filters).flatMap((member) => tasks.flatMap((task) => callsIn(member, task)));
  }
  const asPath = (name: string): string => name.replaceAll(":", "/");
  return names.flatMap((given) => {
    const [, pattern] = (tool === "concurrently" ? /^(?:npm|pnpm|yarn|bun):([^\s(]+)/ : /^(\S+)/).exec(given) ?? [];
    if (pattern === undefined) return given.includes(" ") ? { place, name: "", body: given } : [];
    const matching = [...scriptsAt(place).keys()].filter((name) => picomatch.isMatch(asPath(name), asPath(pattern)));
    return matching.flatMap((name) => callsIn(place, name));
  });
}
