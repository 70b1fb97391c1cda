import { CommanderError, Option, Command as Program } from "commander";
import { description, version } from "../../../package.json";
import type { Command, Shape } from "../../commands/core/command.ts";
import type { Input } from "../../commands/core/execute.ts";
import { type Field, fieldsOf, mayBeSlow, shapeOf } from "../../commands/core/signature.ts";
import { badInput } from "../../failure.ts";
import { withoutPassword } from "../../text.ts";
import { CATALOG, commandsOf, NOUNS } from "../catalog.ts";
import { firstScreen, GLOBAL_FLAGS, optionOf, usageOf, WAIT_FLAG } from "./usage.ts";
import { placeWords } from "./words.ts";

interface Globals {
  project?: string;
  team?: string;
  by?: string;
  json?: boolean;
  wait?: string;
}

type Parsed = { help: string } | { command: Command; shape: Shape; given: Input; globals: Globals };

/** The first bare words, which are enough to know whose code to load. */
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

function optionFor(command: Command | undefined, flags: string, help: string): Option {
  const preset = command?.presets?.[/--([\w-]+)/.exec(flags)?.[1] ?? ""];
  return preset ? new Option(flags.replace(/<(.+)>/, "[$1]"), help).preset(preset) : new Option(flags, help);
}

function withGlobals(program: Program, hidden: boolean, command?: Command): Program {
  for (const [flags, help] of GLOBAL_FLAGS) program.addOption(optionFor(command, flags, help).hideHelp(hidden));
  return program;
}

/** A first word that names a role or an instance answers to `--agent` and `--role`, whatever its field is called. */
function synonymsOf(command: Command, fields: readonly Field[]): string[] {
  const first = fields.find(({ key }) => key === command.args?.[0]);
  const namesSomeone = first?.items === "roles" || /^(agent|instance|role|target)$/.test(first?.key ?? "");
  return namesSomeone ? ["agent", "role"].filter((name) => !fields.some(({ key }) => key === name)) : [];
}

function underOwnName({ name, args: [first = ""] = [] }: Command, synonyms: readonly string[], flags: Input): Input {
  const entries = Object.entries(flags).map(([key, value]) => [synonyms.includes(key) ? first : key, value]);
  if (entries.filter(([key]) => key === first).length < 2) return Object.fromEntries(entries);
  throw badInput(`<${first}> was given twice.`, `Give it once; see \`teamwork ${name} --help\`.`);
}

function addFields(program: Program, command: Command, fields: readonly Field[]): void {
  for (const field of fields) {
    const { flags, help } = optionOf(field);
    const letter = command.short?.[field.key];
    const option = optionFor(command, letter ? `-${letter}, ${flags}` : flags, help);
    // Commander would read `--no-merge` as the negation of `--merge`; here it is a flag like any other.
    option.negate = false;
    if (field.many) option.argParser((value: string, before: string[] = []) => [...before, value]);
    program.addOption(option);
  }
  if (mayBeSlow(command)) program.option(...WAIT_FLAG);
}

/** Commander takes whatever follows a flag for its value, so a value that was left out would swallow the next flag. */
function requireValues({ options }: Program, argv: readonly string[]): void {
  const optionAt = (at: number): Option | undefined => options.find(({ long }) => long && long === argv[at]);
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const at = argv.slice(0, end).findIndex((_, index) => optionAt(index)?.required && optionAt(index + 1));
  if (at < 0) return;
  const [flag, next] = argv.slice(at);
  throw badInput(
    `${flag} needs a value, and ${next} is a flag.`,
    `Give one. If you mean that text, write ${flag}=${next}.`,
  );
}

/** Only the noun that was typed is loaded, and only the flags of the verb that was typed are built. */
export async function parseArguments(argv: readonly string[]): Promise<Parsed> {
  const words = leadingWords(argv);
  const helpAt = words.slice(0, 2).indexOf("help");
  const [noun = "", verb] = words.filter((_, at) => at !== helpAt);
  const wantsHelp = argv.length === 0 || helpAt >= 0 || argv.some((word) => word === "--help" || word === "-h");
  if (noun === "" && wantsHelp && !argv.includes("--all")) return { help: firstScreen() };
  let help = "";
  const collect = (text: string): void => {
    help += text;
  };
  const root = withGlobals(new Program("teamwork"), false)
    .description(description)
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
    const synonyms = synonymsOf(command, fields);
    for (const name of synonyms) program.addOption(new Option(`--${name} <name>`).hideHelp());
    withGlobals(program, false, command).action(() => {
      requireValues(program, argv);
      const { project, team, by, json, ...flags } = unshield(program.optsWithGlobals());
      // Only a command that runs has `--wait <seconds>`; on any other, the flag is its own.
      const { wait, ...rest } = flags;
      const given = underOwnName(command, synonyms, mayBeSlow(command) ? rest : flags);
      parsed = {
        command,
        shape,
        given: placeWords(command, fields, unshield(program.args), given, argv),
        globals: { project, team, by, json, wait },
      };
    });
  };
  if (commands.length === 0) {
    for (const [group, nouns] of Object.entries(CATALOG)) {
      for (const [name, summary] of Object.entries(nouns))
        root.command(name).description(summary).helpGroup(`${group}:`);
    }
  } else if (chosen?.name === noun) declare(root.command(noun), chosen);
  else {
    const group = withGlobals(root.command(noun), true)
      .description(NOUNS.get(noun) ?? "")
      .enablePositionalOptions();
    if (chosen) declare(group.command(verb ?? ""), chosen);
    else for (const { name, summary } of commands) group.command(name.slice(noun.length + 1)).description(summary);
  }

  if (noun === "" && wantsHelp) return { help: root.helpInformation().trimEnd() };
  // Commander's own `help` looks only one word ahead.
  const helpsVerb = helpAt >= 0 && chosen?.name === `${noun} ${verb}`;
  const asked = helpsVerb ? [...chosen.name.split(" "), "--help"] : argv.map(shield);
  try {
    root.parse(helpAt === 0 && commands.length === 0 ? [shield(noun)] : asked, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return { help: help.trimEnd() };
    const hint = `Run \`${["teamwork", chosen?.name ?? (commands.length > 0 ? noun : "")].join(" ").trim()} --help\`.`;
    const message =
      error.code === "commander.help"
        ? "A command is needed."
        : error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
    throw badInput(withoutPassword(message.slice(0, 500)), hint).with({ detail: help.trimEnd() || undefined });
  }
  return parsed ?? { help: root.helpInformation() };
}
