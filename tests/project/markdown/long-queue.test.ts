import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

const QUEUE = "Roles/Developer/TaskQueue.md";
const LEFT_OUT = "  - Body: left out of a queue this long";
const LONG = "A line of the plan.\n".repeat(30_000);

const queueOf = (project) => readFileSync(project.tree(QUEUE), "utf8");
const bodyOf = async (project, id) => (await project.ok("task", "show", id)).task.body;

async function add(project, title, body) {
  project.write("tasks.jsonl", JSON.stringify({ role: "developer", title, body }));
  await project.ok("task", "add", "--from", "tasks.jsonl");
}

async function longQueue() {
  const project = await team();
  await add(project, "Short", "Keep the order.");
  await add(project, "Long", LONG);
  expect(queueOf(project)).toContain("  > Keep the order.");
  await add(project, "Longer", LONG);
  return project;
}

async function type(project, before, after, exit) {
  writeFileSync(project.tree(QUEUE), queueOf(project).replace(before, after).replaceAll("\n", "\r\n"));
  await project.exits(exit, "sync");
}

test("a queue shows no body while they pass 1 MiB together, and reads the same when written afresh", async () => {
  const project = await longQueue();
  await project.ok("task", "next", "developer-1");
  const patched = queueOf(project);
  expect(patched.split(LEFT_OUT)).toHaveLength(4);
  expect(patched.length).toBeLessThan(500);
  rmSync(project.tree(QUEUE));
  await project.ok("sync");
  expect(queueOf(project)).toBe(patched);

  await project.ok("task", "set", "T-0003", "--status", "dropped", "--reason", "Twice.");
  expect(queueOf(project)).toContain("  > Keep the order.");
  expect(queueOf(project)).not.toContain(LEFT_OUT);
});

test("a body that is left out survives every edit but one that replaces it", async () => {
  const project = await longQueue();
  await type(project, "[P2] Short", "[P1] Shorter", 0);
  await type(project, LEFT_OUT, `${LEFT_OUT}\n  > And more.`, 1);
  await type(project, `${LEFT_OUT}\n`, "", 1);
  expect(project.events("task.changed").map(({ changes }) => Object.keys(changes))).toEqual([["priority"], ["title"]]);
  expect(await bodyOf(project, "T-0001")).toBe("Keep the order.");

  await type(project, LEFT_OUT, "  > Any order.", 0);
  expect(await bodyOf(project, "T-0001")).toBe("Any order.");
});

test("a queue takes in the work of a role that loses its last instance, and gives it back", async () => {
  const project = await team();
  await project.ok("task", "add", "architect", "Draw it");
  const queues = () => ["Architect", "Ceo", "Developer"].map((role) => `Roles/${role}/TaskQueue.md`);
  const holders = () => queues().filter((path) => readFileSync(project.tree(path), "utf8").includes("Draw it"));
  await project.ok("roster", "retire", "architect");
  expect(holders()).toHaveLength(1);
  expect(holders()).not.toContain(queues()[0]);
  await project.ok("roster", "add", "architect");
  expect(holders()).toEqual([queues()[0]]);
});
