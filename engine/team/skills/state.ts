import type { Role } from "../roster/roles.ts";
import type { Slice } from "../slice.ts";

export type SkillEvent =
  | { type: "skill.created"; skill: string; role: Role; purpose: string; task: string }
  | { type: "skill.shared"; skill: string; to: string[] };

export interface Skill {
  name: string;
  role: Role;
  purpose: string;
  task: string;
  by: string;
  /** A draft is on its task's branch only. */
  status: "draft" | "landed";
  sharedWith: string[];
}

/** Oldest first. A skill whose task closes without landing is forgotten, so that its name is free again. */
export const skills: Slice<{ list: Skill[] }> = {
  initial: () => ({ list: [] }),
  on: {
    "skill.created": ({ list }, { skill: name, role, purpose, task }, { by }) =>
      list.push({ name, role, purpose, task, by, status: "draft", sharedWith: [] }),
    "skill.shared": ({ list }, { skill: name, to }) => {
      for (const skill of list) if (skill.name === name) skill.sharedWith = [...new Set([...skill.sharedWith, ...to])];
    },
    "task.closed": (state, { task, mergeCommit }) => {
      const skill = state.list.find((each) => each.task === task);
      if (skill && mergeCommit) skill.status = "landed";
      else if (skill) state.list = state.list.filter((each) => each !== skill);
    },
  },
};
