import { foundTeam } from "../records/setup/create.ts";
import { TIERS } from "../team/roster/roles.ts";
import { rosterWarnings, vacancies } from "../team/roster/staffing.ts";
import { lines } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";
import { vacancyLines } from "./map.ts";

bareCommand({
  name: "init",
  summary: "Create the team, and the repository if there is none; run again, it adds instances or changes the base",
  access: { effect: "changes", who: "person", from: "mcp" },
  input: () => ({
    roster: f.optional(f.choice(TIERS, "4, 6, 9 or 16 instances (default slim); core adds a role with its first task")),
    agents: f.optional(f.itemsAre("roles", f.list(f.name(""), "an exact list of instances, in place of a tier"))),
    base: f.optional(
      f.text("the branch that work lands on (default: the one that you are on); it also changes a team's"),
    ),
  }),
  async runBare(asked, caller) {
    const { team, created, added, notes } = await foundTeam(caller, asked, "slim");
    const { state } = team;
    const steps = await (await import("../delivery/checks/setup.ts")).stepsOnBase(team);
    const result = {
      team: team.name,
      created,
      tree: team.paths.tree,
      base: team.base.name,
      instances: state.roster.instances.map(({ name }) => name),
      added,
      vacancies: vacancies(state.roster),
      staffsOnDemand: state.origin.staffsOnDemand,
      gates: state.gates.list,
      setup: steps.join(" && "),
      notes,
      warnings: rosterWarnings(state),
    };
    team.close();
    return result;
  },
  text: ({
    team,
    created,
    tree,
    base,
    instances,
    added,
    vacancies: vacant,
    staffsOnDemand,
    gates,
    setup,
    notes,
    warnings,
  }) =>
    lines(
      notes,
      created
        ? `Created the team ${team} in ${tree}`
        : `The team ${team} exists; added ${added.join(", ") || "nobody"}.`,
      `Roster: ${instances.join(", ")}`,
      staffsOnDemand ? "Any other role joins with its first task." : vacancyLines(vacant),
      `Base: ${base}. Work lands there; \`teamwork init --base <branch>\` changes that.`,
      gates.map(({ name, command: run }) => `Gate ${name}: ${run}`),
      gates.length === 0 &&
        (created
          ? 'No gate was found. Add one: teamwork gates add test --command "<command>"'
          : "The team has no gate. `teamwork doctor` names the checks that the project has now."),
      setup !== "" && `Set-up for each checkout: ${setup}`,
      warnings.map((warning) => `Warning: ${warning}`),
      created && 'Next: teamwork brief add "<what the user asked for>"',
    ),
});
