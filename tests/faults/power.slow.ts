import { appendFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { expect, test } from "vitest";
import { REPOSITORY, repository } from "../support/project.ts";
import { COPY, EVERY_FAULT, heeding, linesOf, rehash, rewrite } from "./aftermath.ts";
import { dice } from "./dice.ts";
import { Disk, FATES, recorded } from "./power.ts";
import { sabotage } from "./sabotage.ts";

const TREE = ".pi/Teamwork/Teams/Shop";
const LEDGER = `${TREE}/Ledger.jsonl`;
const add = (title, ...flags) => ["task", "add", "developer", title, ...flags];
const long = (title, kib) => add(title, "--body", "word ".repeat(kib * 205));

/** Long records bring snapshots and history files about, and many tasks a view of several pages. */
const STORY = [
  { words: ["init", "--agents", "ceo,developer,reviewer"] },
  { words: add("One") },
  { words: ["task", "add", "--from", "../tasks.jsonl"] },
  { words: ["task", "set", "T-0001", "--status", "dropped", "--reason", "No need."] },
  { words: long("Long", 100) },
  { words: ["task", "next", "developer-1"] },
  {
    words: ["remember", "developer-1", "Prices are in cents."],
    byHand: (project) => project.configure({ LaneWip: 5 }),
  },
  { words: long("Longer", 100) },
  { words: long("Longest", 100) },
  { words: [...long("Unsynced", 10), "--key", "once"], env: sabotage("fdatasyncSync", "error", 1).env, exit: 2 },
  { words: [...long("Unsynced", 10), "--key", "once"] },
  { words: add("After a failed sync") },
  { words: add("After half a line"), byHand: (project) => appendFileSync(project.tree("Ledger.jsonl"), '{"v":1,"se') },
  { words: ["ledger", "restore"], byHand: (project) => rewrite(project, linesOf(project).slice(0, -1)) },
  { words: ["ledger", "restore"], byHand: (project) => project.git("clean", "-fdxq") },
  { words: add("Last") },
];

/** Every moment of the story: the step just taken, and the records that had been acknowledged by then. */
async function live(project) {
  const tasks = Array.from({ length: 120 }, (_, at) => ({
    role: "developer",
    title: `Task ${at} ${"of many ".repeat(8)}`,
  }));
  project.write("../tasks.jsonl", tasks.map((task) => JSON.stringify(task)).join("\n"));
  const moments = [];
  let acknowledged = [];
  for (const { words, byHand, env, exit: expected = 0 } of STORY) {
    byHand?.(project);
    const { exit, steps } = await recorded(project, words, env);
    const during = words.join(" ").slice(0, 40);
    expect(exit, during).toBe(expected);
    const written = linesOf(project);
    // What was done by hand, before the command's first step, is taken to have reached the disk.
    const settled = moments.length === 0 || byHand;
    for (const [at, step] of steps.entries())
      moments.push({ step, during, written, acknowledged, settled: settled && at === 0 });
    if (exit === 0) acknowledged = written;
    Object.assign(moments.at(-1), { acknowledged, last: true });
  }
  return moments;
}

const UPKEEP = /^(ledger\.(repaired|restored)|settings\.changed)$/;

async function lookAt(project, team) {
  const tasks = await team.tasks({ all: true });
  const shown = await Promise.all([tasks[0], ...tasks.slice(-5)].map(({ id }) => team.run("task show", { task: id })));
  const views = glob.sync("**/*.md", { cwd: project.tree(), ignore: ["SetAside"], absolute: true }).sort();
  return { tasks, shown, views: views.map((path) => [path, project.read(path).replace(/<!--.*-->/g, "")]) };
}

/** Uses the team as a cut has left it. Says whether that took a hint. */
async function survive(project, { acknowledged, written }) {
  const { openTeam } = await import(join(REPOSITORY, "dist/index.js"));
  const open = () => openTeam({ project: project.root, env: project.env });
  const probe = async () => {
    const team = await open();
    try {
      const { exit, text } = await team.run("task add", { role: "developer", title: "Probe", key: "probe" });
      expect(exit, text).toBe(0);
      return await lookAt(project, team);
    } finally {
      await team.close();
    }
  };
  const hinted = await open().then(
    (team) => team.close().then(() => []),
    () => heeding(project, add("Probe", "--key", "probe")),
  );
  const seen = await probe();

  const lines = linesOf(project);
  const hashes = (some) => some.map((line) => line.slice(-66, -2));
  expect(hashes(lines.slice(0, acknowledged.length)), "acknowledged records").toEqual(hashes(acknowledged));
  expect(hashes(rehash(lines)), "the chain").toEqual(hashes(lines));
  // A view that ends at a disk block is set aside with a notice, since it might be a person's edit after all.
  const invented = lines
    .filter((line, at) => line !== written[at] && at > 0)
    .flatMap((line) => JSON.parse(line).events)
    .filter(({ type, title, why }) => !UPKEEP.test(type) && title !== "Probe" && !why?.includes("power cut"));
  expect(invented.map(({ type }) => type).slice(0, 3), "events that nobody asked for").toEqual([]);
  expect(project.read(COPY) === project.read(LEDGER), "the second copy is whole again").toBe(true);
  expect(existsSync(project.tree(".gitignore")) && project.read(`${TREE}/.gitignore`), "ignored").toBe("*\n");

  for (const path of [...seen.views.map(([view]) => view), project.tree("Runtime")]) rmSync(path, { recursive: true });
  expect(seen, "answers and views, against those from the ledger alone").toEqual(await probe());

  // The next `git clean` falls back on the settings' copy.
  const copy = join(project.root, COPY, "../Settings.json");
  if (existsSync(copy)) expect(project.read(copy), "the settings' copy").toMatch(/^\{.*\}\s*$/s);
  return hinted.length > 0;
}

test("a power cut at any moment loses no acknowledged record, and what it damages misleads nobody", {
  timeout: 3_600_000,
}, async () => {
  const project = repository();
  const moments = await live(project);
  const pick = dice(1);
  const fates = Object.keys(FATES);
  const chosen = new Set(EVERY_FAULT ? moments : Array.from({ length: 60 }, () => pick(moments)));

  const disk = new Disk();
  const counts = { moments: moments.length, cuts: 0, needingAHint: 0 };
  for (const moment of moments) {
    disk.take(moment.step);
    if (moment.settled) disk.settle();
    const inMidCommand = EVERY_FAULT ? [pick(fates), pick(fates), "mixed"] : [pick(fates)];
    for (const fate of moment.last ? fates : chosen.has(moment) ? inMidCommand : []) {
      disk.cutPower(project.root, FATES[fate](pick));
      const hinted = await survive(project, moment).catch((error) => {
        error.message = `${fate}, in "${moment.during}", after ${moment.step.call}: ${error.message}`;
        throw error;
      });
      counts.cuts++;
      if (hinted) counts.needingAHint++;
    }
  }
  if (EVERY_FAULT) console.log(counts);
  expect(counts.moments).toBeGreaterThan(STORY.length * 10);
});
