import { parse as parseShell } from "shell-quote";
import { parseInput, requireMayCall } from "../../engine/commands/core/execute.ts";
import { fieldsOf } from "../../engine/commands/core/signature.ts";
import { commandsOf } from "../../engine/frontends/catalog.ts";
import { parseArguments } from "../../engine/frontends/cli/parse.ts";

/** Stands for a value that is not known: a `<placeholder>`, or an expression in the source. */
export const BLANK = "\ue000";

/** A blank is filled with the first of these that its field takes. A field of choices gets its first. */
const SAMPLES = ["sample", "1", "AC-1", ...["T", "TS", "D", "Q", "P", "O", "W"].map((prefix) => `${prefix}-0001`)];

/** These have entries of their own, ahead of the parser. */
const FRONT_ENDS = /^teamwork (hook( --host \S+)?|statusline)$/;

/** The words that follow the name where a sentence is about the program. */
const PROSE =
  /^teamwork ((is|let|needs|gives|does|knows|reads|cannot|entries|block|for|from|settings|skill on)\b|runs,|command\.|(workflow|demo)$|hook:)/;

/** Every `teamwork ...` in a text: to its closing backtick, or else to the end of its line. */
export function commandsIn(text) {
  const found = [];
  let read = 0;
  for (const { index } of text.matchAll(/(?<![\w/$:._-])teamwork (?=[a-z<\ue000-])/g)) {
    if (index < read) continue;
    const before = text.slice(text.lastIndexOf("\n", index) + 1, index);
    const isQuoted = before.split("`").length % 2 === 0;
    const [shown] = (isQuoted ? /^[^`\n]*/ : /^.*/).exec(text.slice(index))[0].split(/ && (?=teamwork )/);
    if (!isQuoted && PROSE.test(shown)) continue;
    read = index + shown.length;
    // A sentence may mention a command by its name alone. One that says to run it must give all of it.
    const whole = !isQuoted || shown.includes(" -") || /(\b(runs?|with|try)|:) `$/i.test(before);
    found.push({ command: isQuoted ? shown : shown.replace(/\.$/, ""), whole, before });
  }
  return found;
}

function wordsOf(command) {
  const filled = command.replace(/\[(--[^\]]*)\]/g, "$1").replace(/<[\w-]+[^<>]*>/g, BLANK);
  const tokens = parseShell(filled, (name) => name).map((token) => token.pattern ?? token);
  const end = tokens.findIndex((token) => typeof token !== "string");
  return tokens.slice(1, end < 0 ? undefined : end);
}

function withSamples({ shape, given }) {
  const filled = { ...given };
  for (const { key, choices, kind } of fieldsOf(shape)) {
    if (!String(given[key]).includes(BLANK)) continue;
    const fill = (sample) => JSON.parse(JSON.stringify(given[key]).replaceAll(BLANK, sample));
    const fits = (sample) => shape[key].safeParse(fill(sample)).success;
    filled[key] = fill(choices?.[0] ?? (kind === "number" ? "1" : (SAMPLES.find(fits) ?? "sample")));
  }
  return filled;
}

/** What the real parser has against a command. With `lane`, also what keeps that lane from calling it from its box. */
export async function faultOf({ command, whole, lane = undefined }) {
  if (FRONT_ENDS.test(command) || /^teamwork (\.\.\.$|<command>)/.test(command)) return undefined;
  const words = wordsOf(command);
  const names = (await commandsOf(words[0])).flatMap(({ name }) => [name, words[0]]);
  if (!whole && names.includes(words.join(" "))) return undefined;
  try {
    const parsed = await parseArguments(words);
    if (!("command" in parsed)) return /\b(help|version)\b/.test(command) ? undefined : "It runs nothing.";
    const input = parseInput(parsed.command, withSamples(parsed), parsed.shape);
    if (lane === undefined) return undefined;
    const place = parsed.command.needsNoTeam ? "terminal" : "box";
    requireMayCall(parsed.command, input, { cwd: "", env: { TEAMWORK_WORK: "work" }, place });
    const actor = parsed.globals.by ?? input[parsed.command.doer] ?? lane;
    return [lane, BLANK, "sample"].includes(actor) ? undefined : `${lane} cannot act as ${actor}.`;
  } catch (error) {
    return !whole && error.message.endsWith("argument missing") ? undefined : error.message;
  }
}

/** The fields of a JSON answer in which the engine tells its reader what to run. The others may quote anyone's text. */
const ADVICE = ["hint", "fix", "next", "instead", "packet", "assignment", "additionalContext"];

function adviceIn(value, lane) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, each]) => {
    if (typeof each !== "string") return adviceIn(each, lane);
    if (!ADVICE.includes(key)) return [];
    // A reason says whose it is, and a task's next step is whoever's turn it is.
    const isAnothers = key === "fix" ? value.lane !== lane : key === "next" && value.id && value.owner !== lane;
    return { text: each, lane: isAnothers ? undefined : lane };
  });
}

function adviceOf(output, lane) {
  if (!output.startsWith("{")) return [{ text: output, lane }];
  try {
    return adviceIn(JSON.parse(output), lane);
  } catch {
    return [];
  }
}

/** The sentence leaves the command to someone else. */
const FOR_ANOTHER =
  /\b(person|CEO|ceo|supervisor|[a-z\d-]+ runs|[Aa]sk [a-z\d-]+ to run|next move is for|user)\b[^.]*$|\. Where none runs, run `$/;

/** In plain output only these are the engine's own: a command in backticks, after a colon, or alone on its line. */
const IS_ADVICE = /(`|[a-z]: |^ {2,}| && )$/;

const verdicts = new Map();

/** The faults of the hints that a command printed. `lane` is its reader, where a supervisor started that. */
export async function faultsInOutput(output, lane) {
  if (!output.includes("teamwork ")) return [];
  const faults = [];
  for (const advice of adviceOf(output, lane)) {
    for (const { command, whole, before } of commandsIn(advice.text)) {
      if (before === "Usage: " || command.includes("…") || !(advice.text.startsWith(command) || IS_ADVICE.test(before)))
        continue;
      const shown = {
        command,
        whole,
        lane: FOR_ANOTHER.test(before) || /A lane leaves that to/.test(advice.text) ? undefined : advice.lane,
      };
      const key = JSON.stringify(shown);
      if (!verdicts.has(key)) verdicts.set(key, await faultOf(shown));
      if (verdicts.get(key)) faults.push(`${command}: ${verdicts.get(key)}`);
    }
  }
  return faults;
}
