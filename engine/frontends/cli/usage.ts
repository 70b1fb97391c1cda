import { description } from "../../../package.json";
import type { Command } from "../../commands/core/command.ts";
import type { Field } from "../../commands/core/signature.ts";
import { flagOf, lines, table } from "../../text.ts";
import { NOUNS } from "../catalog.ts";

/** Taken before or after the verb, by every command. */
export const GLOBAL_FLAGS: [flags: string, help: string][] = [
  [
    "--by <instance>",
    "who acts (default: TEAMWORK_AGENT, the instance named as the doer, this worktree's holder, or ceo)",
  ],
  ["--project <folder>", "act as if started there"],
  ["--team <name>", "which team, where the project has several (default: TEAMWORK_TEAM)"],
  ["--json", "print exactly one JSON document"],
];

export const WAIT_FLAG = [
  "--wait <seconds>",
  "exit 5 after this long and go on in the background (default: 90 under an agent host other than Codex; never elsewhere)",
] as const;

export function optionOf(field: Field): { flags: string; help: string } {
  const value = { text: field.commas ? " <a,b>" : " <text>", number: " <n>", flag: "" }[field.kind];
  const notes = [field.required && "required", field.many && "repeatable", field.choices?.join(", ")].filter(Boolean);
  return {
    flags: flagOf(field.key) + value,
    help: notes.length > 0 ? `${field.help} [${notes.join("; ")}]` : field.help,
  };
}

/** The bare words and required flags, in the order that they are typed. */
export function usageOf(command: Command, fields: readonly Field[]): string {
  const args = (command.args ?? []).flatMap((key) => fields.filter((field) => field.key === key));
  const words = args.map(({ key, required, many }) =>
    required ? `<${key}${many ? "..." : ""}>` : `[${key}${many ? "..." : ""}]`,
  );
  const flags = fields.filter((field) => field.required && !args.includes(field)).map((field) => optionOf(field).flags);
  return [...words, ...flags, "[options]"].join(" ");
}

const FOR_A_PERSON = "demo init doctor run up status logs ui answer down board task trace loop install".split(" ");

/** What `teamwork --help` prints. */
export function firstScreen(): string {
  return lines(
    `Usage: teamwork <command> [options]\n\n${description}\n`,
    table(FOR_A_PERSON.map((noun) => [`  ${noun}`, NOUNS.get(noun) ?? ""])),
    '\nStart with: teamwork run "<what you want>"',
    "More:       teamwork <command> --help, or teamwork help --all",
  );
}
