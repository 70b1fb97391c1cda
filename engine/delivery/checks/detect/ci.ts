import type { Candidate } from "../../../team/gates/choose.ts";
import { isOtherWork, neededBy, needsOf, type Step, variablesOf } from "../../../team/gates/ci.ts";
import { type Language, programIn } from "../../../team/gates/tools.ts";
import { actsOf, callsOf } from "./acts.ts";
import { candidateOf, candidatesFrom } from "./candidates.ts";
import type { Ecosystem, Place } from "./ecosystem.ts";
import { GOFMT } from "./go.ts";
import { scriptsCalled } from "./scripts.ts";
import { commandOf, commandsIn, isStraight } from "./shell.ts";

export type EcosystemAt = (place: Place, language: Language) => Ecosystem | undefined;

/** `mvn install` also writes the user's own repository, a build scan is uploaded, and uv would update its lockfile. */
function withoutExtras(place: Place, words: string[]): string[] {
  if (/(^|\/)mvnw?$/.test(programIn(words)[0] ?? ""))
    return words.filter((word) => word !== "-X").map((word) => (word === "install" ? "verify" : word));
  const mayLock = /^(\w+=\S* )*uv run (?!.*--(frozen|locked|no-sync))/.test(words.join(" ")) && place.has("uv.lock");
  return mayLock ? words.toSpliced(words.indexOf("run") + 1, 0, "--frozen") : words.filter((word) => word !== "--scan");
}

function fromCommand(place: Place, given: string[], ecosystemAt: EcosystemAt): Candidate[] {
  const words = withoutExtras(place, given);
  // A folder with no manifest may be one that only CI makes.
  if (scriptsCalled(place, programIn(words)).length > 0)
    return place.folder === "" || place.has("package.json") ? candidatesFrom(place, commandOf(words), "node") : [];
  const acts = actsOf(place, commandOf(words));
  const language = acts.find((act) => act.does === "check")?.language;
  if (language === "any" || (callsOf(place, words).length > 0 && !words.some((word) => /^(bin\/)?rake$/.test(word))))
    return [candidateOf(place, commandOf(words), language ?? "any")];
  const adapted = language && ecosystemAt(place, language)?.adapt?.(words);
  return adapted ? [candidateOf(place, commandOf(adapted), language)] : [];
}

function isInProject({ folder }: Place, words: readonly string[]): boolean {
  return !/^(\/|\.\.)/.test(folder) && !words.some((word) => /(^|=)\/(?!dev\/null)\w/.test(word));
}

/** The commands of a step that could run by themselves in a checkout. */
export function candidatesOfStep(top: Place, step: Step, ecosystemAt: EcosystemAt): Candidate[] {
  const own = variablesOf(step);
  if ((own === undefined && step.needs === undefined) || step.folder.includes("$")) return [];
  const variables = [...(own ?? [])];
  let place = top.at(step.folder);
  const found: Candidate[] = [];
  const earlier: string[] = [];
  for (const script of [step.script].flat()) {
    if (step.needs !== "leave to fail" && /\bgofmt (-\w+ )*-[ld]\b/.test(script) && ecosystemAt(place, "go"))
      found.push({ ...candidateOf(place, GOFMT, "go"), name: "format-check" });
    // An expression may stand for any words, so it must spoil the command that it is in.
    const known = script.replace(/\$\{\{.*?\}\}/g, "$UNKNOWN");
    earlier.push(...(known.match(/.*[^&]& *$/gm) ?? []));
    for (const { words, standsAlone, isHidden } of isStraight(known) ? commandsIn(known) : []) {
      const [first, ...rest] = words;
      const given = isHidden
        ? "leave to fail"
        : (step.needs ?? needsOf({ variables: {}, hasServices: false, earlier }));
      earlier.push(words.join(" "));
      if (first === "pushd" || (first === "cd" && (!standsAlone || /^-|[*?]/.test(rest[0] ?? "")))) return found;
      if (first === "cd") place = place.at(rest[0] ?? "/");
      else if (first === "export" && standsAlone) variables.push(...rest.filter((word) => /^\w+=[^/]*$/.test(word)));
      else if (isInProject(place, words) && !isOtherWork(place.folder) && (standsAlone || given)) {
        const plain = [...variables, ...words].filter((word) => !word.includes("$"));
        for (const each of fromCommand(place, plain, ecosystemAt)) {
          const needs = neededBy(each, given, own === undefined);
          if (standsAlone || needs) found.push({ ...each, needs });
        }
      }
    }
  }
  return found;
}
