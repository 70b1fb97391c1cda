import type { Command } from "../commands/command.ts";
import type { Input } from "../commands/execute.ts";
import { type Field, flagOf } from "../commands/signature.ts";
import { unanswerable } from "../failure.ts";

function isTaskId(word = ""): boolean {
  return /^T-\d+$/.test(word);
}

/** For each list flag that was typed, the last first: the bare words straight after its value. */
function trailsOf(fields: readonly Field[], argv: readonly string[]): { key: string; words: string[] }[] {
  const lists = new Map(fields.filter(({ many }) => many).map(({ key }) => [flagOf(key), key]));
  const trails = argv.flatMap((word, at) => {
    const key = lists.get(word);
    if (key === undefined) return [];
    const after = argv.slice(at + 2);
    const end = after.findIndex((each) => each.startsWith("-"));
    return { key, words: end < 0 ? after : after.slice(0, end) };
  });
  return trails.filter(({ words }) => words.length > 0).reverse();
}

/**
 * Bare words fill the command's `args` in order, and a role or instance just ahead of a task id stays with that id.
 * Words that are left over continue the list that they follow, as in `--layers unit integration`.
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
  // `--task developer T-0007` leaves the id as a bare word.
  if (typeof input.task === "string" && !/T-\d/.test(input.task) && left.some(isTaskId)) {
    input.task = `${input.task} ${left.splice(left.findIndex(isTaskId), 1)}`;
  }
  const open = (command.args ?? [])
    .flatMap((name) => fields.filter(({ key }) => key === name))
    .filter(({ key, many }) => many || !(key in input));
  for (const [at, { key, many, required }] of open.entries()) {
    // An optional word gives way to the required ones after it.
    const owed = required ? 0 : open.slice(at).filter((field) => field.required).length;
    if (left.length <= owed) continue;
    const prefixed = (key === "task" || key === "id") && !isTaskId(left[0]) && isTaskId(left[1]);
    input[key] = many ? [input[key] ?? [], left.splice(0)].flat() : left.splice(0, prefixed ? 2 : 1).join(" ");
  }
  // A trail is taken whole or not at all: where part of it filled an argument, nobody can tell which part was meant.
  for (const { key, words: trail } of left.length > 0 ? trailsOf(fields, argv) : []) {
    if (trail.every((word, at) => word === left.at(at - trail.length)))
      input[key] = [input[key] ?? [], left.splice(-trail.length)].flat();
  }
  if (left.length === 0) return input;
  const hint = `Quote a value that has spaces, and put commas between the items of a list; see \`teamwork ${command.name} --help\`.`;
  throw unanswerable("bad-input", `Unexpected word: ${left[0]?.slice(0, 80)}`, hint);
}
