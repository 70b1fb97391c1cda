import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { HAND } from "../../engine/team/edits/state.ts";
import { team } from "../support/project.ts";
import { COPY, linesOf, rehash } from "./aftermath.ts";
import { dice } from "./dice.ts";

const FAULTS = Number(process.env.WRITER_FAULTS ?? 100);
const LANES = Array.from({ length: 16 }, (_, at) => `developer-${at + 1}`);
const MOST_PAUSED = 4;

test("16 writers that are killed and paused lose no acknowledged record, claim nothing twice and never fork", {
  timeout: 3_600_000,
}, async () => {
  const project = await team({ agents: `${"developer,".repeat(LANES.length)}ceo` });
  // A lane that is killed keeps what it held.
  project.configure({ LaneWip: FAULTS });
  const acknowledged = [];
  let complaints = "";
  let lives = 0;
  const start = (lane) => {
    const args = [join(import.meta.dirname, "claimer.mjs"), lane, String(lives++)];
    const child = spawn(process.execPath, args, { cwd: project.root, env: project.env });
    const writer = { lane, child, closed: once(child, "close"), busy: false };
    child.stderr.on("data", (text) => (complaints += text));
    createInterface(child.stdout).on("line", (line) => {
      acknowledged.push(JSON.parse(line));
      writer.busy = true;
    });
    return writer;
  };
  const writers = LANES.map(start);
  const killAll = () => Promise.all(writers.map(({ child, closed }) => child.kill("SIGKILL") && closed));
  onTestFinished(killAll);

  const pick = dice(1);
  const paused = [];
  const counts = { kills: 0, pauses: 0 };
  const lock = project.tree("Runtime/Locks/Write");
  for (let fault = 0, heard = 0; fault < FAULTS && complaints === ""; await sleep(2)) {
    // In two rounds of three the lock is taken away all the time, which leaves the conditional append on its own.
    if (Math.floor(fault / 20) % 3 !== 1) rmSync(lock, { recursive: true, force: true });
    const victim = pick(writers.filter((writer) => writer.busy && !paused.includes(writer)));
    if (!victim || acknowledged.length === heard) continue;
    [fault, heard] = [fault + 1, acknowledged.length];
    if (pick([true, false])) {
      counts.pauses++;
      victim.child.kill("SIGSTOP");
      if (paused.push(victim) > MOST_PAUSED) paused.shift().child.kill("SIGCONT");
    } else {
      counts.kills++;
      victim.child.kill("SIGKILL");
      await victim.closed;
      writers[writers.indexOf(victim)] = start(victim.lane);
    }
  }
  await killAll();
  expect(complaints).toBe("");
  await project.ok("task", "add", "developer", "Last");

  const [added, claimed, closed] = ["added", "claimed", "closed"].map((what) => project.events(`task.${what}`));
  const stored = new Set([
    ...added.map(({ task, title }) => `task add ${task} ${title}`),
    ...claimed.map(({ task, lane }) => `task next ${task} ${lane}`),
    ...closed.map(({ task, owner }) => `task set ${task} ${owner}`),
  ]);
  const said = acknowledged.map(
    ({ command, id, title, lane }) => `${command} ${id} ${command === "task add" ? title : lane}`,
  );
  expect(
    said.filter((each) => !stored.has(each)),
    "lost",
  ).toEqual([]);
  expect(new Set(added.map(({ task }) => task)).size, "ids").toBe(added.length);
  expect(new Set(added.map(({ title }) => title)).size, "commands recorded twice").toBe(added.length);
  expect(new Set(claimed.map(({ task }) => task)).size, "claims").toBe(claimed.length);
  expect(claimed.length).toBeGreaterThan(FAULTS / 10);
  expect(
    project.records().filter(({ by }) => by === HAND),
    "views taken for hand edits",
  ).toEqual([]);

  const lines = linesOf(project);
  expect(rehash(lines).at(-1), "the chain").toBe(lines.at(-1));
  expect(project.read(COPY) === `${lines.join("\n")}\n`, "the second copy").toBe(true);
  await project.ok("ledger", "verify");
  const { tasks } = await project.ok("task", "list", "--limit", "0");
  expect(tasks).toHaveLength(added.length - closed.length);
  expect(project.read(project.tree("Roles/Developer/TaskQueue.md")).match(/^- T-\d+ \[\w+\]/gm)).toEqual(
    tasks.map(({ id, status }) => `- ${id} [${status}]`),
  );
  if (process.env.WRITER_FAULTS)
    console.log({ ...counts, acknowledged: said.length, records: lines.length, claims: claimed.length });
});
