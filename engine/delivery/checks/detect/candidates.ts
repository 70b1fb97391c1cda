import { type Candidate, kindOf } from "../../../team/gates/choose.ts";
import { checkingForm, isNamedForOtherWork, type Language, programIn } from "../../../team/gates/tools.ts";
import { actsOf, callsOf } from "./acts.ts";
import type { Place } from "./ecosystem.ts";
import { managerOf } from "./node.ts";
import { scriptsCalled } from "./scripts.ts";
import { commandOf, commandsIn } from "./shell.ts";

export function candidateOf(place: Place, command: string, language: Language): Candidate {
  const names = callsOf(place, commandsIn(command)[0]?.words ?? []).map(({ name }) => name);
  const name = [...new Set(names)].join(" ") || undefined;
  return { command, folder: place.folder, language, name, acts: actsOf(place, command) };
}

/**
 * A command, or the parts of the package script that it calls: where the script only gathers checks of several kinds,
 * and where it cannot be a gate as it stands. Each part then takes its checking form.
 */
export function candidatesFrom(place: Place, command: string, language: Language, depth = 0): Candidate[] {
  const whole = candidateOf(place, command, language);
  const words = commandsIn(command)[0]?.words ?? [];
  const [call, ...others] = scriptsCalled(place, programIn(words));
  if (!call || others.length > 0 || depth > 3 || isNamedForOtherWork(call.name) || words[0]?.includes("="))
    return [whole];
  // It watches for changes unless it believes itself in CI, and has no flag that every version takes.
  const watches = whole.acts.some((act) => act.does === "check" && act.tool === "react-scripts test");
  const commands = commandsIn(call.body);
  if (watches) return [{ ...whole, command: `CI=true ${command}` }];
  if (commands.some(({ standsAlone, words: [first] }) => !standsAlone || first === "cd")) return [whole];

  const { run, exec } = managerOf(call.place);
  const does = new Set(whole.acts.map((act) => act.does));
  // Where every program of the tests is known, they need not tidy on their way.
  const isSound = kindOf(whole) !== undefined && !(call.name === "test" && does.has("fix") && !does.has("unknown"));
  if (isSound && /^(test|build)$/.test(call.name)) return [whole];
  const parts: Candidate[] = [];
  for (const { words: part } of commands) {
    const calls = scriptsCalled(call.place, programIn(part));
    if (isSound && (calls.length === 0 || calls.some(({ name }) => name === ""))) return [whole];
    const isList = calls.length > 0 && /^(run-[sp]|npm-run-all2?|concurrently)$/.test(part[0] ?? "");
    const lines = isList
      ? calls.map(({ name }) => run(name))
      : [commandOf(calls.length > 0 && /^(npm|pnpm|yarn|bun)$/.test(part[0] ?? "") ? part : exec(checkingForm(part)))];
    const found = lines.flatMap((line) => candidatesFrom(call.place, line, language, depth + 1));
    // What follows may depend on it, as tests do on the database that it starts.
    if (actsOf(call.place, commandOf(part)).some(({ does }) => does === "harm")) break;
    parts.push(...found);
  }
  const kinds = new Set(parts.map(kindOf));
  return isSound && (kinds.size < 2 || kinds.has(undefined)) ? [whole] : parts;
}
