import { keyWords, stem } from "../audit/title-words.ts";
import type { Role } from "../roster/roles.ts";
import type { TeamState } from "../state.ts";
import { closedTasks } from "../tasks/lookup.ts";
import { skillNamed } from "./rules.ts";

interface SkillCandidate {
  /** The two words that the tasks share, as a name for the skill. */
  name: string;
  role: Role;
  count: number;
  tasks: string[];
  example: string;
}

const MOST_WORDS = 12;

/** Tasks of one role whose titles start with the same verb and share another word, the commonest first. */
export function skillCandidates(state: TeamState, least: number): SkillCandidate[] {
  const done = closedTasks(state)
    .filter(({ event }) => event.status === "done")
    .map(({ event: { task, role, title } }) => ({ id: task, role, title }));
  const ownTasks = new Set(state.skills.list.map(({ task }) => task));
  const groups = new Map<string, SkillCandidate>();
  for (const { id, role, title } of [...done, ...state.tasks.all()]) {
    const [verb = "", ...rest] = keyWords(title)
      .filter((word) => !/^v?\d+$/.test(word))
      .slice(0, MOST_WORDS);
    const kind = `${role} ${stem(verb)}`;
    for (const word of ownTasks.has(id) ? [] : rest) {
      const key = `${kind} ${stem(word)}`;
      const group = groups.get(key) ?? { name: `${verb}-${word}`, role, count: 0, tasks: [], example: title };
      groups.set(key, group);
      if (group.tasks.at(-1) !== id) group.count = group.tasks.push(id);
    }
  }
  // Long titles share many word pairs, so each task counts only toward its largest group.
  const counted = new Set<string>();
  const repeated = [...groups.values()].filter(({ count }) => count >= least);
  return repeated
    .sort((a, b) => b.count - a.count)
    .filter(({ name, tasks }) => {
      if (tasks.filter((task) => !counted.has(task)).length < least) return false;
      for (const task of tasks) counted.add(task);
      return !skillNamed(state, name);
    });
}
