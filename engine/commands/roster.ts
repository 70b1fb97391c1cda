import { findInstance, managerOf } from "../team/roster/names.ts";
import { ROLES, roleOf } from "../team/roster/roles.ts";
import { decideHire, decideRetire, rosterWarnings, vacancies } from "../team/roster/staffing.ts";
import type { TeamState } from "../team/state.ts";
import { lines, table } from "../text.ts";
import { command, f } from "./core/command.ts";
import { listCommand } from "./parts/list.ts";

export function members({ roster, tasks }: TeamState, names = roster.instances.map(({ name }) => name)) {
  const held = tasks.filter((task) => task.owner !== undefined);
  return names.map((name) => ({
    name,
    role: roleOf(name),
    reportsTo: managerOf(roster, name),
    layer: ROLES[roleOf(name)].layer,
    holds: held.filter((task) => task.owner === name || task.claim?.by === name).map(({ id }) => id),
  }));
}

command({
  name: "roster add",
  summary: "Add instances; a bare developer, tester, reviewer or designer gets the next number",
  access: { effect: "records", who: "anyone", from: "box" },
  forcible: true,
  args: ["names"],
  input: () => ({
    names: f.itemsAre("roles", f.list(f.name(""), "roles or instances")),
    provider: f.optional(f.label("the provider whose cap they count against")),
  }),
  async run({ names, provider }, session) {
    const events = await session.commit((turn) => decideHire(turn, names, provider));
    return { added: events.flatMap((event) => (event.type === "instance.joined" ? event.instance : [])) };
  },
  text: ({ added }) => (added.length > 0 ? `Added ${added.join(", ")}.` : "Already on the roster."),
});

command({
  name: "roster retire",
  summary: "Take an instance off the roster; its tasks go back to their queues",
  access: { effect: "records", who: "anyone", from: "box" },
  forcible: true,
  args: ["agent"],
  input: () => ({ agent: f.name("the instance") }),
  async run({ agent }, session) {
    const retired = findInstance(session.state.roster, agent);
    const events = await session.commit((turn) => decideRetire(turn, findInstance(turn.state.roster, retired)));
    return {
      retired,
      released: events.flatMap((event) => ("task" in event ? (event.task ?? []) : [])),
      warnings: rosterWarnings(session.state),
    };
  },
  text: ({ retired, released, warnings }) =>
    lines(`Retired ${retired}.`, released.length > 0 && `Released ${released.join(", ")}.`, warnings),
});

listCommand("instances", {
  name: "roster list",
  summary: "List the instances and what each holds",
  access: { effect: "reads", who: "anyone", from: "box" },
  run: (_, { state }) => ({ instances: members(state), vacancies: vacancies(state.roster) }),
  text: ({ instances }) =>
    lines(
      table(
        instances.map(({ name, reportsTo, layer, holds }) => [
          name,
          `reports to ${reportsTo}`,
          `${layer} tests`,
          holds.join(" "),
        ]),
      ),
    ),
});
