import type { Command } from "../../commands/core/command.ts";
import type { Input } from "../../commands/core/execute.ts";
import type { Field } from "../../commands/core/signature.ts";
import { badInput } from "../../failure.ts";
import { namesRole } from "../../team/roster/roles.ts";
import { flagOf, withoutPassword } from "../../text.ts";

function isTaskId(word = ""): boolean {
  return /^T-\d+$/.test(word);
}

/** Whether the word is plainly an item of that list, and so no title, brief or role. */
function isItemOf({ items, choices = [] }: Field, word: string, { args = [] }: Command): boolean {
  if (items === "tasks") return !args.includes("task") && isTaskId(word.split("@")[0]);
  const lower = word.toLowerCase();
  if (items === "roles") return namesRole(lower);
  return choices.some((choice) => choice.toLowerCase() === lower);
}

function leading(words: readonly string[], fits: (word: string) => boolean): string[] {
  const end = words.findIndex((word) => !fits(word));
  return words.slice(0, end < 0 ? undefined : end);
}

/** For each list flag that was typed, the bare words straight after its value: its plain items, and then the rest. */
function trailsOf(command: Command, fields: readonly Field[], argv: readonly string[]) {
  const lists = new Map(fields.filter(({ many }) => many).map((field) => [flagOf(field.key), field]));
  return argv.flatMap((flag, at) => {
    const field = lists.get(flag);
    if (field === undefined) return [];
    const trail = leading(argv.slice(at + 2), (word) => !word.startsWith("-"));
    const items = leading(trail, (word) => isItemOf(field, word, command));
    return { key: field.key, items, rest: trail.slice(items.length) };
  });
}

/**
 * Bare words fill the command's `args` in order, and a role or instance just ahead of a task id stays with that id.
 * A word continues the list that it follows if it is plainly an item, as in `--status todo doing`, or is left over.
 */
export function placeWords(
  command: Command,
  fields: readonly Field[],
  words: readonly string[],
  given: Input,
  argv: readonly string[],
): Input {
  const input = { ...given };
  const left = [...words];
  const trails = trailsOf(command, fields, argv);
  for (const { key, items } of trails) {
    for (const item of items.filter((each) => left.includes(each)))
      input[key] = [input[key] ?? [], left.splice(left.lastIndexOf(item), 1)].flat();
  }
  // `--task developer T-0007` leaves the id as a bare word.
  if (typeof input.task === "string" && !/T-\d/.test(input.task) && left.some(isTaskId)) {
    input.task = `${input.task} ${left.splice(left.findIndex(isTaskId), 1)}`;
  }
  const open = (command.args ?? [])
    .flatMap((name) => fields.filter(({ key }) => key === name))
    .filter(({ key, many }) => many || !(key in input));
  for (const [at, { key, many, required }] of open.entries()) {
    // Skip an optional argument if the words that are left are needed for required ones.
    const owed = required ? 0 : open.slice(at).filter((field) => field.required).length;
    const isNoName = key === "agent" && !required && left.length < open.length - at && !/^[\w-]+$/.test(left[0] ?? "");
    if (left.length <= owed || isNoName) continue;
    const prefixed = (key === "task" || key === "id") && !isTaskId(left[0]) && isTaskId(left[1]);
    input[key] = many ? [input[key] ?? [], left.splice(0)].flat() : left.splice(0, prefixed ? 2 : 1).join(" ");
  }
  // Add the words after a list flag to it only if none of them filled an argument; otherwise it is ambiguous.
  for (const { key, rest } of trails.reverse()) {
    if (rest.length > 0 && rest.every((word, at) => word === left.at(at - rest.length)))
      input[key] = [input[key] ?? [], left.splice(-rest.length)].flat();
  }
  if (left.length === 0) return input;
  const hint = `Quote a value that has spaces, and put commas between the items of a list; see \`teamwork ${command.name} --help\`.`;
  throw badInput(`Unexpected word: ${withoutPassword(left[0]?.slice(0, 500) ?? "").slice(0, 80)}`, hint);
}
