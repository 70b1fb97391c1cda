import { CommanderError, Option, Command as Program } from "commander";
import { version } from "../../package.json";
import { CATALOG, commandsOf, NOUNS } from "../commands/catalog.ts";
import type { Command, Shape } from "../commands/command.ts";
import type { Input } from "../commands/execute.ts";
import { type Field, fieldsOf, shapeOf } from "../commands/signature.ts";
import { unanswerable } from "../failure.ts";
import { GLOBAL_FLAGS, optionOf, usageOf, WAIT_FLAG } from "./usage.ts";

export interface Globals {
  project?: string;
  team?: string;
  by?: string;
  json?: boolean;
  wait?: string;
}

export type Parsed = { help: string } | { command: Command; shape: Shape; given: Input; globals: Globals };

/** The first two bare words, which are enough to know whose code to load. */
function leadingWords(argv: readonly string[]): string[] {
  const takesValue = (word = ""): boolean => GLOBAL_FLAGS.some(([flags]) => flags.startsWith(`${word} <`));
  return argv.filter((word, at) => !word.startsWith("-") && !takesValue(argv[at - 1])).slice(0, 3);
}

/** No argument can hold this character, so it can mark a text such as "- a bullet" that would be taken for a flag. */
const SHIELD = "\0";

function shield(word: string): string {
  return /^-[^=\s]*\s/.test(word) ? SHIELD + word : word;
}

function unshield<T>(values: T): T {
  return JSON.parse(JSON.stringify(values), (_, value) =>
    typeof value === "string" && value[0] === SHIELD ? value.slice(1) : value,
  );
}

function withGlobals(program: Program, hidden: boolean): Program {
  for (const [flags, help] of GLOBAL_FLAGS) {
    // `runs --project` needs no folder: it asks for the whole of this project's runs.
    const bare = program.name() === "runs" && flags.startsWith("--project");
    const option = bare ? new Option("--project [folder]", help).preset(".") : new Option(flags, help);
    program.addOption(option.hideHelp(hidden));
  }
  return program;
}

function addFields(program: Program, command: Command, fields: readonly Field[]): void {
  for (const field of fields) {
    const { flags, help } = optionOf(field);
    const letter = command.short?.[field.key];
    const option = new Option(letter ? `-${letter}, ${flags}` : flags, help);
    // Commander would read `--no-merge` as the negation of `--merge`; here it is a flag like any other.
    option.negate = false;
    if (field.many) option.argParser((value: string, before: string[] = []) => [...before, value]);
    program.addOption(option);
  }
  if (command.effect === "runs") program.option(...WAIT_FLAG);
}

/** Bare words fill the command's `args` in order. A role or instance just ahead of a task id stays with that id. */
function placeWords(command: Command, fields: readonly Field[], words: string[], given: Input): Input {
  const input = { ...given };
  const isTaskId = (word = ""): boolean => /^T-\d+$/.test(word);
  const left = [...words];
  // `--task developer T-0007` leaves the id as a bare word.
  if (typeof input.task === "string" && !/T-\d/.test(input.task) && left.some(isTaskId)) {
    input.task = `${input.task} ${left.splice(left.findIndex(isTaskId), 1)}`;
  }
  for (const key of command.args ?? []) {
    const many = fields.some((field) => field.key === key && field.many);
    if (left.length === 0 || (key in input && !many)) continue;
    const prefixed = (key === "task" || key === "id") && !isTaskId(left[0]) && isTaskId(left[1]);
    input[key] = many ? [input[key] ?? [], left.splice(0)].flat() : left.splice(0, prefixed ? 2 : 1).join(" ");
  }
  if (left.length === 0) return input;
  const hint = `Quote a value that has spaces, and put commas between the items of a list; see \`teamwork ${command.name} --help\`.`;
  throw unanswerable("bad-input", `Unexpected word: ${left[0]?.slice(0, 80)}`, hint);
}

/** Only the noun that was typed is loaded, and only the flags of the verb that was typed are built. */
export async function parseArguments(argv: readonly string[]): Promise<Parsed> {
  const words = leadingWords(argv);
  const [noun = "", verb] = words[0] === "help" ? words.slice(1) : words;
  let help = "";
  const collect = (text: string): void => {
    help += text;
  };
  const root = withGlobals(new Program("teamwork"), false)
    .description("Coordinates a team of coding agents from one brief to a proved STOP.")
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      writeOut: collect,
      writeErr: collect,
      outputError: () => {},
      getOutHelpWidth: () => 120,
      getErrHelpWidth: () => 120,
    });

  let parsed: Parsed | undefined;
  const commands = await commandsOf(noun);
  const chosen = commands.find(({ name }) => name === `${noun} ${verb}`) ?? commands.find(({ name }) => name === noun);
  const declare = (program: Program, command: Command): void => {
    const shape = shapeOf(command);
    const fields = fieldsOf(shape);
    addFields(
      program.description(command.summary).usage(usageOf(command, fields)).allowExcessArguments(),
      command,
      fields,
    );
    withGlobals(program, false).action(() => {
      const { project, team, by, json, ...flags } = unshield(program.optsWithGlobals());
      // Only a command that runs has `--wait <seconds>`; on any other, the flag is its own.
      const { wait, ...given } = flags;
      parsed = {
        command,
        shape,
        given: placeWords(command, fields, unshield(program.args), command.effect === "runs" ? given : flags),
        globals: { project, team, by, json, wait },
      };
    });
  };
  if (commands.length === 0) {
    for (const [group, nouns] of Object.entries(CATALOG)) {
      for (const [name, { summary }] of Object.entries(nouns))
        root.command(name).description(summary).helpGroup(`${group}:`);
    }
  } else if (chosen?.name === noun) declare(root.command(noun), chosen);
  else {
    const group = withGlobals(root.command(noun), true)
      .description(NOUNS.get(noun)?.summary ?? "")
      .enablePositionalOptions();
    if (chosen) declare(group.command(verb ?? ""), chosen);
    else for (const { name, summary } of commands) group.command(name.slice(noun.length + 1)).description(summary);
  }

  try {
    root.parse(argv.map(shield), { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0 || argv.length === 0) return { help: help.trimEnd() };
    const hint = `Run \`${["teamwork", chosen?.name ?? (commands.length > 0 ? noun : "")].join(" ").trim()} --help\`.`;
    const message =
      error.code === "commander.help"
        ? "A command is needed."
        : error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
    throw unanswerable("bad-input", message.slice(0, 500), hint).with({ detail: help.trimEnd() || undefined });
  }
  return parsed ?? { help: root.helpInformation() };
}
