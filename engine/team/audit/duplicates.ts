import { dependsOn, type Task } from "../tasks/task.ts";
import { meaningOf } from "./title-words.ts";

/** Titles of this many words also match with one word more. A shorter one changes its meaning with a word. */
const FEWEST_WORDS = 3;
const MOST_WORDS = 16;

/** A word that makes a title mean other work: a number, a label, a negation, or the tests or docs for it. */
const SETS_APART = /\d|^.{1,2}$|^(not|without|test|doc|document|review|remov|revert)$/;

function mayDuplicate(a: Task, b: Task): boolean {
  return !dependsOn(a, b.id) && !dependsOn(b, a.id) && (!a.area || !b.area || a.area === b.area);
}

/** Each task that repeats another, with that other. Titles are looked up by hash, not compared in pairs. */
export function nearDuplicates(tasks: readonly Task[]): [task: Task, original: Task][] {
  const titled = tasks.filter((task) => !task.trouble).map((task) => ({ task, words: meaningOf(task.title) }));
  const first = new Map<string, Task>();
  for (const { task, words } of titled.toReversed()) first.set(words.join(" ") || task.title, task);
  const uses = new Map<string, number>();
  for (const { words } of titled) for (const word of words) uses.set(word, (uses.get(word) ?? 0) + 1);
  return titled.flatMap(({ task, words }): [Task, Task][] => {
    const same = first.get(words.join(" ") || task.title);
    if (same && same !== task && mayDuplicate(task, same)) return [[task, same]];
    if (words.length <= FEWEST_WORDS || words.length > MOST_WORDS) return [];
    // A word that no other title has can only be the extra one, which spares most of the look-ups.
    const rare = words.find((word) => uses.get(word) === 1);
    const shorter = (rare ? [rare] : words)
      .filter((extra) => !SETS_APART.test(extra))
      .map((extra) => first.get(words.filter((word) => word !== extra).join(" ")))
      .find((other) => other?.role === task.role && mayDuplicate(task, other));
    return shorter ? [[task, shorter]] : [];
  });
}
