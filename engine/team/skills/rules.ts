import { badInput, nothingToDo, refusal } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import { nextId } from "../ids.ts";
import { decideSend } from "../messages/inbox.ts";
import { lanesFor } from "../roster/names.ts";
import type { Role } from "../roster/roles.ts";
import type { TeamState } from "../state.ts";
import { decideAdd } from "../tasks/add.ts";
import { isInProgress } from "../tasks/task.ts";
import { requireRight, type Turn } from "../turn.ts";
import type { Skill } from "./state.ts";

export const SKILLS_FOLDER = ".agents/skills";

export function skillPath(name: string): string {
  return `${SKILLS_FOLDER}/${name}/SKILL.md`;
}

/** Hosts load a skill only if its name is lower-case words with single hyphens, so `ReleaseNotes` becomes that. */
export function skillName(typed: string): string {
  const name = typed.replace(/(?<=[a-z\d])(?=[A-Z])|[ _]/g, "-").toLowerCase();
  if (name.length <= 64 && /^[a-z\d]+(-[a-z\d]+)*$/.test(name)) return name;
  const hint = "Use up to 64 letters, digits and single hyphens, such as release-notes.";
  throw badInput(`"${oneLine(typed, 80)}" cannot name a skill.`, hint);
}

export function skillNamed(state: TeamState, name: string): Skill | undefined {
  return state.skills.list.find((skill) => skill.name === name);
}

/** The landed skills of the roles whose work the instance does, and those that it was told of. */
export function skillsFor({ skills, roster }: TeamState, instance: string): Skill[] {
  return skills.list.filter(
    ({ status, role, sharedWith }) =>
      status === "landed" && [...sharedWith, ...lanesFor(roster, role)].includes(instance),
  );
}

export function skillExists(name: string): Error {
  const hint = `Pick another name, or add a task to change ${skillPath(name)}.`;
  return refusal("skill-exists", `There is a skill named ${name} already.`, hint);
}

/** The caller, if it does that role's work; otherwise the role's least busy lane. */
function writerOf(turn: Turn, role: Role): string {
  const { roster, tasks } = turn.state;
  const lanes = lanesFor(roster, role);
  if (lanes.includes(turn.by)) return turn.by;
  requireRight(turn, "dispatch", `create a skill for ${role}`);
  const busy = tasks.filter(isInProgress);
  const load = (lane: string): number => busy.filter(({ owner }) => owner === lane).length;
  return lanes.toSorted((a, b) => load(a) - load(b))[0] ?? turn.by;
}

/** Adds the skill and its task. The same request again gives the same task, so one that was cut short can go on. */
export function decideSkill(
  turn: Turn,
  { name, role, purpose }: Pick<Skill, "name" | "role" | "purpose">,
): { task: string; lane: string; events: TeamEvent[] } {
  const known = skillNamed(turn.state, name);
  if (known && (known.status === "landed" || known.role !== role || known.purpose !== purpose)) throw skillExists(name);
  if (known)
    return { task: known.task, lane: turn.state.tasks.get(known.task)?.owner ?? writerOf(turn, role), events: [] };
  const task = nextId(turn.state.ids, "T");
  const draft = { role, title: `Add the skill ${name}`, body: purpose, paths: [`${SKILLS_FOLDER}/${name}/**`] };
  return {
    task,
    lane: writerOf(turn, role),
    events: [...decideAdd(turn, [draft]).events, { type: "skill.created", skill: name, role, purpose, task }],
  };
}

export function decideShare(
  turn: Turn,
  { name, role, purpose, draftOf }: Pick<Skill, "name" | "role" | "purpose"> & { draftOf?: string },
): { to: string[]; events: TeamEvent[] } {
  const { roster } = turn.state;
  const to = lanesFor(roster, role).filter((lane) => lane !== turn.by);
  if (to.length === 0) {
    const hint = `To tell another role, run \`teamwork skill share ${name} --role <role>\`.`;
    throw nothingToDo("no-peers", `Nobody else does ${role} work.`, hint);
  }
  const where = `It is at ${skillPath(name)}${draftOf ? `, on the branch of ${draftOf} until that lands` : ""}.`;
  const message = decideSend(turn, to, `Skill ${name}: ${purpose}\n${where}`);
  return { to, events: [{ type: "skill.shared", skill: name, to }, ...message] };
}
