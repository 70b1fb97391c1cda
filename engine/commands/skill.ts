import { cannotAnswer } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { detail, moreRows } from "../project/text/tasks.ts";
import { findRole } from "../team/roster/names.ts";
import { roleOf } from "../team/roster/roles.ts";
import { skillCandidates } from "../team/skills/candidates.ts";
import { decideShare, skillName, skillNamed, skillPath } from "../team/skills/rules.ts";
import type { Skill } from "../team/skills/state.ts";
import { findOpenTask } from "../team/tasks/lookup.ts";
import { nextStep } from "../team/tasks/next-step.ts";
import { count, lines, oneLine, some, table } from "../text.ts";
import { command, f } from "./core/command.ts";
import { requireText, textIn } from "./parts/text-input.ts";

type ListedSkill = Partial<Skill> & Pick<Skill, "name" | "purpose">;

/** The team's own skills, then any others that the project has. */
async function skillsOf({ state, team }: Session): Promise<ListedSkill[]> {
  const { skillsIn } = await import("../records/skills/skill-file.ts");
  return [...state.skills.list, ...skillsIn(team.project.root).filter(({ name }) => !skillNamed(state, name))];
}

command({
  name: "skill candidates",
  summary: "Find work that a role has had again and again",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({ min: f.optional(f.whole("how many tasks make a pattern (default 3)", 2)), limit: f.limit() }),
  run({ min = 3, limit }, { state }) {
    const all = skillCandidates(state, min);
    return { candidates: f.paged(all, limit), total: all.length };
  },
  text: ({ candidates: found, total }) =>
    total === 0
      ? "No repeated work yet."
      : lines(
          found.map(
            ({ name, role, tasks, example }) =>
              `${name} (${role}), ${count(tasks.length, "task")} such as "${oneLine(example, 60)}": ${some(tasks)}`,
          ),
          moreRows(found.length, total),
          'Next: teamwork skill create --name <name> --role <role> --for "<what it does, and when>"',
        ),
});

command({
  name: "skill create",
  summary: "Write .agents/skills/<name>/SKILL.md on the branch of a new task",
  access: { effect: "runs", who: "anyone", from: "box" },
  args: ["name"],
  input: () => ({
    name: f.title("such as release-notes"),
    role: f.optional(f.name("the role that it serves (default: yours)")),
    for: f.title("what it does, and when to use it"),
    steps: f.optional(f.text("its instructions, in Markdown")),
    file: f.optional(f.file("a file that holds the instructions; - is standard input")),
  }),
  async run({ name: typed, role: given, for: purpose, steps, file }, session) {
    const name = skillName(typed);
    const role = findRole(session.state.roster, given ?? session.by);
    const body = lines(steps, file && textIn(session.caller, file));
    if (body) requireText(body, "The instructions cannot be used", "Give them as text, of 1 MiB at most.");
    const { createSkill } = await import("../records/skills/create.ts");
    const { task, path } = await createSkill(session, { name, role, purpose }, body || undefined);
    const next = nextStep(session.state.roster, findOpenTask(session.state, task)).command;
    return { skill: { name, role, path }, task: detail(session, task), next };
  },
  text: ({ skill, task, next }) =>
    lines(`Committed ${skill.path} for ${task.id}, which ${task.owner} holds.`, `Finish its steps, then: ${next}`),
});

command({
  name: "skill share",
  summary: "Tell a role's other instances of a skill",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["name"],
  input: () => ({ name: f.title("the skill"), role: f.optional(f.name("the role to tell (default: the skill's)")) }),
  async run({ name: typed, role: given }, session) {
    const all = await skillsOf(session);
    const skill = all.find(({ name }) => name === typed) ?? all.find(({ name }) => name === skillName(typed));
    if (!skill)
      throw cannotAnswer("unknown-skill", `There is no skill ${oneLine(typed, 80)}.`, "Run `teamwork skill list`.");
    const role = given === undefined ? (skill.role ?? roleOf(session.by)) : findRole(session.state.roster, given);
    const draftOf = skill.status === "draft" ? skill.task : undefined;
    const { to } = await session.decide((turn) => decideShare(turn, { ...skill, role, draftOf }));
    return { skill: skill.name, to };
  },
  text: ({ skill, to }) => `Told ${some(to)} of ${skill}.`,
});

command({
  name: "skill list",
  summary: "List the team's skills, and any others in .agents/skills",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({ role: f.optional(f.name("only this role's")), limit: f.limit() }),
  async run({ role: given, limit }, session) {
    const role = given && findRole(session.state.roster, given);
    const all = (await skillsOf(session)).filter((skill) => !role || skill.role === role);
    return {
      skills: f.paged(all, limit).map((skill) => ({ ...skill, path: skillPath(skill.name) })),
      total: all.length,
    };
  },
  text: ({ skills, total }) =>
    lines(
      table(
        skills.map(({ name, role = "", status = "", purpose }) => [oneLine(name), role, status, oneLine(purpose, 100)]),
      ),
      moreRows(skills.length, total),
    ) || "No skills.",
});
