import { LAYOUT, reportingTree } from "../project/markdown/roster.ts";
import { vacancies } from "../team/roster/staffing.ts";
import { lines, table } from "../text.ts";
import { command } from "./core/command.ts";

export function vacancyLines(vacant: ReturnType<typeof vacancies>): string[] {
  const covers = [...new Set(vacant.map(({ coveredBy }) => coveredBy))];
  return covers.map(
    (cover) =>
      `Unstaffed, so ${cover} does their work: ${vacant.flatMap(({ role, coveredBy }) => (coveredBy === cover ? role : [])).join(", ")}`,
  );
}

command({
  name: "map",
  summary: "Show the team's layout and who reports to whom",
  access: { effect: "reads", who: "anyone", from: "box" },
  run: (_, { team, state, base }) => ({
    team: team.name,
    project: team.project.root,
    tree: team.paths.tree,
    base: base.name,
    reporting: reportingTree(state.roster),
    vacancies: vacancies(state.roster),
  }),
  text: ({ team, tree, base, reporting, vacancies: vacant }) =>
    lines(
      `Team ${team}, landing on ${base}`,
      reporting,
      vacancyLines(vacant),
      tree,
      table(LAYOUT.map(([path, holds]) => [`  ${path}`, holds])),
    ),
});
