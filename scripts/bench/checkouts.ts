import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ms, printTable, quantile, run, times } from "./measure.ts";
import { BenchTeam } from "./teams.ts";

const ROUNDS = 3;
const PACKAGES = [
  "typescript@5.6.3",
  "eslint@8.57.1",
  "jest@29.7.0",
  "webpack@5.95.0",
  "rxjs@7.8.1",
  "lodash@4.17.21",
  "date-fns@3.6.0",
];
const INSTALL = ["ci", "--prefer-offline", "--no-audit", "--no-fund"];
const FILES = 50_000;

function timed(action: () => unknown): number {
  const started = performance.now();
  action();
  return performance.now() - started;
}

/** Until the engine's processes that make spares and empty the trash have ended, so that they slow no other figure. */
function awaitQuiet(team: BenchTeam): void {
  const isBusy = (): boolean => run("ps", ["axww", "-o", "command="], ".").stdout.includes(`${team.folder}-worktrees`);
  while (isBusy()) spawnSync("sleep", ["0.1"]);
}

function withPackages(folder: string): void {
  writeFileSync(join(folder, "package.json"), '{ "name": "shop", "private": true }\n');
  writeFileSync(join(folder, ".gitignore"), "node_modules\n");
  run("npm", ["install", "--no-audit", "--no-fund", ...PACKAGES], folder);
}

function withFiles(folder: string): void {
  for (let at = 0; at < FILES; at++) {
    const path = join(folder, "src", `part-${at % 50}`, `unit-${at % 1000}`, `file-${at}.js`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `export const value = ${at};\n`.repeat(20));
  }
}

function measure(name: string, folder: string, fill: (folder: string) => void): string[][] {
  const team = new BenchTeam(folder, { LaneWip: 4 * ROUNDS });
  fill(folder);
  run("git", ["add", "-A"], folder);
  run("git", ["-c", "gc.auto=0", "commit", "-qm", "Fill"], folder);
  run("git", ["gc", "-q"], folder);
  const installs = existsSync(join(folder, "node_modules"));

  const add = (): string => JSON.parse(team.teamwork("task", "add", "developer", "Work", "--json")).task.id;
  const start = (id: string): number => timed(() => team.teamwork("branch", "start", id, "--agent", "developer-1"));
  const land = (id: string): void => {
    const [root = ""] = readdirSync(`${folder}-worktrees`);
    const worktree = join(`${folder}-worktrees`, root, "Tasks", id);
    writeFileSync(join(worktree, `${id}.txt`), id);
    run("git", ["add", `${id}.txt`], worktree);
    run("git", ["commit", "-qm", id], worktree);
    team.teamwork("selfcheck", id, "--by", "developer-1", "--note", "Done.", "--test", `ls ${id}.txt`);
    team.teamwork("review", id, "--by", "reviewer-1", "--result", "pass", "--evidence", `ls ${id}.txt`);
  };
  const plain = (path: string): number =>
    timed(() => {
      run("git", ["worktree", "add", "-q", "--detach", path], folder);
      if (installs) run("npm", INSTALL, path);
    });

  const figures: Record<"plain" | "first" | "atOnce" | "beside" | "after", number[]> = {
    plain: [],
    first: [],
    atOnce: [],
    beside: [],
    after: [],
  };
  for (let round = 0; round < ROUNDS; round++) {
    const [first, second] = [add(), add()];
    team.teamwork("clean");
    awaitQuiet(team);
    figures.plain.push(plain(`${folder}-plain-${round}`));
    awaitQuiet(team);
    figures.first.push(start(first));
    figures.atOnce.push(start(second));
    awaitQuiet(team);
    figures.beside.push(start(add()));
    awaitQuiet(team);
    land(first);
    figures.after.push(start(add()));
  }
  const [whole, size] = [quantile(figures.plain, 0.5), installs && run("du", ["-sm", "node_modules"], folder).stdout];
  const row = (when: string, values: number[]): string[] => {
    const median = quantile(values, 0.5);
    return [
      size ? `${name} (${Number.parseInt(size, 10)} MB)` : name,
      when,
      ms(whole),
      ms(median),
      times(median / whole),
    ];
  };
  awaitQuiet(team);
  return [
    row("The first", figures.first),
    row("The second, the moment the first has started", figures.atOnce),
    row("A later one, while others are open", figures.beside),
    row("A later one, the moment another has landed", figures.after),
  ];
}

export function warmCheckouts(folder: string): void {
  printTable(
    "A task's checkout, set up; the target is 0.25x from the second task on",
    ["Project", "Task", "New worktree and install", "`branch start`", "Ratio"],
    [
      ...measure("Packages", join(folder, "packages"), withPackages),
      ...measure("50,000 files", join(folder, "files"), withFiles),
    ],
  );
}
