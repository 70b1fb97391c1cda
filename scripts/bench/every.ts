import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { sizeOf } from "../../engine/system/files/read.ts";
import { HOSTS } from "../../engine/team/models/state.ts";
import { tourBoard } from "./board-tour.ts";
import { cliDoor, type Door, libraryDoor, mcpDoor, through } from "./doors.ts";
import { BARE_NODE, ENV, precise, printTable, quantile, run, times } from "./measure.ts";
import { sentence, stored } from "./protocol.ts";
import { BenchTeam, closedHistory, ROLES } from "./teams.ts";
import { type Call, prepareTour, tour } from "./tour.ts";
import { serve } from "./web.ts";

/** Open tasks, and the Node starts that a command which runs no git should take at most. */
const SIZES = [
  [1000, 2.5],
  [10_000, 3.5],
] as const;
/** After one to warm up. */
const DAYS = 3;

/** Times by name, of which the median counts. */
class Times extends Map<string, number[]> {
  readonly add = (name: string, time: number): void => void this.set(name, [...(this.get(name) ?? []), time]);

  median(name: string): number {
    return quantile(this.get(name) ?? [], 0.5);
  }
}

/** For each open task: twenty records of closed history, a memory and an unread message. Most tasks wait for others. */
function livedInTeam(folder: string, size: number): BenchTeam {
  const team = new BenchTeam(folder);
  team.teamwork("init", "--roster", "full");
  team.append(closedHistory(20 * size));
  team.append(stored(size));
  team.addTasks(
    Array.from({ length: size }, (_, at) => ({
      role: ROLES[at % ROLES.length],
      title: sentence(at).slice(0, 60),
      body: sentence(at).repeat(1 + (at % 9)),
      priority: `P${1 + (at % 3)}`,
      paths: [`src/part${at % 90}/**`],
      key: `k${at}`,
      deps: Array.from({ length: at % 4 }, (_, dep) => `k${(at * 7919 + dep * 104_729) % Math.max(1, at - 1)}`),
    })),
  );
  prepareTour(folder);
  return team;
}

/** Against a bare start that follows at once. */
function inNodeStarts(time: number): number {
  const started = performance.now();
  run(BARE_NODE.program, BARE_NODE.args(0), ".");
  return time / (performance.now() - started);
}

/** Tours one team, through one door after another. */
class Guide {
  readonly team: BenchTeam;
  readonly cli: Door;
  private readonly env: typeof ENV;
  private day = 0;

  constructor(team: BenchTeam, env: typeof ENV) {
    this.team = team;
    this.env = env;
    this.cli = cliDoor(team.folder, env);
  }

  async commandsThatRunGit(): Promise<Set<string>> {
    const trace = `${this.team.folder}-git-trace`;
    const found = new Set<string>();
    await this.take(cliDoor(this.team.folder, { ...this.env, GIT_TRACE: trace }), (command) => {
      if (sizeOf(trace) > 0) found.add(command);
      rmSync(trace, { force: true });
    });
    return found;
  }

  async time(door: Door, measure = (time: number) => time): Promise<Times> {
    const taken = new Times();
    await this.take(door, () => {});
    for (let round = 0; round < DAYS; round++)
      await this.take(door, (command, time) => taken.add(command, measure(time)));
    await door.close();
    return taken;
  }

  private take(door: Door, timed: (command: string, ms: number) => void): Promise<void> {
    return tour(through(door, this.cli, timed), this.team.folder, ++this.day);
  }
}

function teamOfManyFiles(folder: string): BenchTeam {
  const team = new BenchTeam(folder);
  team.teamwork("init", "--roster", "full");
  team.writeFiles(50_000);
  prepareTour(folder);
  return team;
}

async function overHttp(team: BenchTeam, call: Call): Promise<Times> {
  const { url, stop } = await serve(team);
  const taken = new Times();
  await tourBoard(url, call, taken.add, 5).finally(stop);
  return taken;
}

export async function everyCommand(folder: string): Promise<void> {
  // `doctor` would start any agent host that it found.
  const hasHost = (each: string): boolean => HOSTS.some((host) => existsSync(join(each, host)));
  const tools = join(folder, "every-tools");
  mkdirSync(tools);
  symlinkSync(process.execPath, join(tools, "node"));
  const PATH = [tools, ...(ENV.PATH ?? "").split(delimiter).filter((each) => !hasHost(each))].join(delimiter);
  const env = { ...ENV, PATH, HOME: join(folder, "every-home") };
  mkdirSync(env.HOME);
  const teams = SIZES.map(([size, target]) => {
    const guide = new Guide(livedInTeam(join(folder, `every-${size}`), size), env);
    return { guide, target, size: size.toLocaleString("en") };
  });
  const withGit = (await teams[0]?.guide.commandsThatRunGit()) ?? new Set();
  const columns: Column[] = [];
  for (const { guide, size, target } of teams)
    columns.push({ title: `CLI, ${size}`, taken: await guide.time(guide.cli, inNodeStarts), form: times, target });
  const large = new Guide(teamOfManyFiles(join(folder, "every-files")), env);
  columns.push({ title: "CLI, 50,000 files", taken: await large.time(large.cli, inNodeStarts), form: times });
  // The library comes last, since it makes this process large, and so slower to start others.
  const ways: Record<string, (guide: Guide) => Promise<Times>> = {
    MCP: async (guide) => guide.time(await mcpDoor(guide.team.folder, env)),
    Web: (guide) => overHttp(guide.team, guide.cli.call),
    Library: async (guide) => guide.time(await libraryDoor(guide.team.folder, env)),
  };
  for (const [way, time] of Object.entries(ways))
    for (const { guide, size } of teams)
      columns.push({ title: `${way}, ${size}`, taken: await time(guide), form: precise });
  const names = [...new Set(columns.flatMap(({ taken }) => [...taken.keys()]))].sort();
  const views = names.filter((name) => name.startsWith("view "));
  report(
    "Commands that run no git",
    names.filter((name) => !withGit.has(name) && !views.includes(name)),
    columns,
  );
  report(
    "Commands that run git",
    names.filter((name) => withGit.has(name)),
    columns.map(({ target: _, ...rest }) => rest),
  );
  report("Views of the board", views, columns);
}

interface Column {
  title: string;
  taken: Times;
  form(value: number): string;
  target?: number;
}

function report(title: string, names: readonly string[], all: readonly Column[]): void {
  const columns = all.filter(({ taken }) => names.some((name) => taken.has(name)));
  printTable(
    `${title}, one by one`,
    ["Name", ...columns.map((column) => column.title)],
    names.map((name) => [
      `\`${name}\``,
      ...columns.map(({ taken, form }) => (taken.has(name) ? form(taken.median(name)) : "")),
    ]),
  );
  const rows = columns.map(({ title: way, taken, form, target }) => {
    const slowest = names.filter((name) => taken.has(name)).sort((a, b) => taken.median(b) - taken.median(a));
    const medians = slowest.map((name) => taken.median(name));
    return [
      way,
      target
        ? `${medians.length}, ${medians.filter((time) => time <= target).length} within ${target}x`
        : medians.length,
      ...[0.5, 0.9].map((share) => form(quantile(medians, share))),
      slowest
        .slice(0, 4)
        .map((name) => `\`${name}\` ${form(taken.median(name))}`)
        .join(", "),
    ];
  });
  printTable(title, ["Way in, open tasks", "Timed", "Median", "90th percentile", "Slowest"], rows);
}
