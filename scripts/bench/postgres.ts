import { join } from "node:path";
import { openTeamAt } from "../../engine/delivery/open-team.ts";
import { commit } from "../../engine/project/commit.ts";
import type { Team } from "../../engine/project/team.ts";
import { locateProject, type Project } from "../../engine/system/git/locate.ts";
import { decideNext, decideRelease } from "../../engine/team/tasks/claims.ts";
import { Cluster, PASSWORD } from "../../tests/support/cluster.ts";
import { ENV, ms, printTable, quantile, race, times } from "./measure.ts";
import { BenchTeam } from "./teams.ts";

const WARM_UP_MS = 2000;
const MEASURED_MS = 10_000;

function teamOf(folder: string, lanes: number, tasks: number, url?: string): BenchTeam {
  const agents = ["ceo", "reviewer", ...Array.from({ length: lanes }, () => "developer")];
  const team = new BenchTeam(folder, { LaneWip: 1000 }, agents.join());
  team.addTasks(Array.from({ length: tasks }, (_, at) => ({ role: "developer", title: `Task ${at}` })));
  if (url) team.teamwork("store", "migrate", "--to", url);
  return team;
}

/** Claims and releases until the time is up, as commands do, views included. Gives how long each measured record took. */
async function churn(team: Team, by: string, from: number): Promise<number[]> {
  const waits: number[] = [];
  let held: string | undefined;
  for (let asked = performance.now(); asked < from + MEASURED_MS; asked = performance.now()) {
    const id = held;
    const events = await commit(team, { by }, (turn) =>
      id === undefined ? decideNext(turn, by).events : decideRelease(turn, id, by),
    );
    held = events.find((event) => event.type === "task.claimed")?.task;
    const answered = performance.now();
    if (answered >= from && answered < from + MEASURED_MS) waits.push(answered - asked);
  }
  return waits;
}

/** Each lane has its own connection and its own replica, and so reads and checks every other lane's records. */
async function underContention(folder: string, url: string, lanes: number): Promise<string[]> {
  const bench = teamOf(folder, lanes, 2 * lanes, url);
  const name = bench.tree.split("/").at(-1) ?? "";
  const teams: Team[] = [];
  while (teams.length < lanes)
    teams.push(await openTeamAt(locateProject(folder) as Project, name, { TEAMWORK_STORE: url }));
  const from = performance.now() + WARM_UP_MS;
  const byLane = await Promise.all(teams.map((team, at) => churn(team, `developer-${at + 1}`, from)));
  for (const team of teams) team.close();
  bench.teamwork("ledger", "verify");
  const [waits, counts] = [byLane.flat(), byLane.map(({ length }) => length)];
  return [
    String(lanes),
    String(Math.round(waits.length / (MEASURED_MS / 1000))),
    `${Math.min(...counts)} to ${Math.max(...counts)}`,
    ...[0.5, 0.99, 1].map((share) => ms(quantile(waits, share))),
  ];
}

function besideFiles(folder: string, url: string): string[][] {
  const teams = [teamOf(join(folder, "on-files"), 1, 1000), teamOf(join(folder, "on-postgres"), 1, 1000, url)];
  const commands = ["task add developer New", "task next developer", "task show T-0500", "task list", "board"];
  return commands.map((command) => {
    const [files = 0, database = 0] = race(
      teams.map((team) => team.subject(command.split(" "))),
      21,
    );
    return [`\`${command.replace(/ (developer|T-).*/, "")}\``, ms(files), ms(database), times(database / files)];
  });
}

export async function onPostgres(folder: string): Promise<void> {
  const cluster = await Cluster.create();
  try {
    ENV.PGPASSWORD = PASSWORD;
    const rows: string[][] = [];
    for (const lanes of [32, 256])
      rows.push(await underContention(join(folder, `lanes-${lanes}`), cluster.database(), lanes));
    printTable(
      "Lanes that claim and release without a pause, on PostgreSQL",
      ["Lanes", "Records a second", "Records a lane", "Median wait", "99th percentile", "Longest"],
      rows,
    );
    const header = ["Command", "Files", "PostgreSQL", "Ratio"];
    printTable("A whole command, with 1,000 open tasks", header, besideFiles(folder, cluster.database()));
  } finally {
    cluster.remove();
  }
}
