import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scripted } from "../../agents/supervisor/scripted.ts";
import { team } from "../../support/project.ts";
import { chain, define, shell, until, untilFile } from "./support.ts";

const DEPLOY = "touch begun; until [ -e free ]; do sleep 0.02; done; echo once >> log";

function started(project, ...args) {
  const running = project.start(...args);
  onTestFinished(() => void running.child.kill("SIGKILL"));
  return running;
}

/** As if an hour had passed since anything in the folder was last touched. */
function age(folder) {
  const then = new Date(Date.now() - 3_600_000);
  for (const name of readdirSync(folder)) utimesSync(join(folder, name), then, then);
}

async function suspendedDeploy(action) {
  const shop = await team();
  define(shop, chain([action]));
  const driver = started(shop, "workflow", "run", "chain");
  await untilFile(shop, "begun");
  driver.child.kill("SIGSTOP");
  shop.write("free", "");
  const exits = shop.tree("Runtime/Exits");
  await until(() => expect(shop.read(join(exits, readdirSync(exits)[0]))).toMatch(/\d/));
  age(shop.tree("Runtime/Workflows"));
  return { shop, driver };
}

test("a suspended driver keeps its run, however long it is silent", async () => {
  const { shop, driver } = await suspendedDeploy(shell(DEPLOY));

  expect((await shop.exits(5, "workflow", "continue", "W-0001")).status).toBe("running");
  driver.child.kill("SIGCONT");

  expect([(await driver.done).exit, shop.read("log")]).toEqual([0, "once\n"]);
  expect(["Workflows", "Exits"].flatMap((name) => readdirSync(shop.tree(`Runtime/${name}`)))).toEqual([]);
});

test.each([
  [0, "done"],
  [1, "failed"],
])(
  "a command that gave exit %i is not repeated, although its driver died before recording it",
  async (exit, status) => {
    const { shop, driver } = await suspendedDeploy(shell(`${DEPLOY}; exit ${exit}`));
    driver.child.kill("SIGKILL");
    await driver.done;

    expect((await shop.exits(exit, "workflow", "continue", "W-0001")).status).toBe(status);
    expect(shop.read("log")).toBe("once\n");
  },
);

test("a command that is past its time gets its grace, and has still timed out", async () => {
  const shop = await team();
  const command = "trap 'sleep 0.1; touch tidied; exit 0' TERM; sleep 60 & wait";
  define(shop, chain([{ kind: "shell", options: { command, timeout: 1 } }]));

  expect((await shop.exits(1, "workflow", "run", "chain")).note).toMatch("timed out");
  expect(existsSync(join(shop.root, "tidied"))).toBe(true);
});

test("a suspended supervisor is not replaced, so its lanes are not doubled", async () => {
  const project = await scripted({ work: "first begun; await never" });
  await project.ok("task", "add", "developer", "Make it");
  const { child, done } = started(project, "run", ...project.host);
  await until(() => expect(project.noted("begun")).toBe(true));
  child.kill("SIGSTOP");
  age(join(project.root, ".git/Teamwork/Supervisors/Shop"));

  expect((await project.refused("run")).code).toBe("supervisor-running");
  expect((await project.ok("status")).supervisor).toBe(true);
  child.kill("SIGKILL");
  await done;
  expect(project.runs()).toHaveLength(1);
});
