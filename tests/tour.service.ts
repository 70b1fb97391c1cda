import { expect, onTestFinished, test } from "vitest";
import { allCommands } from "../engine/frontends/catalog.ts";
import { VIEW_NAMES } from "../engine/frontends/web/data/catalog.ts";
import { tourBoard } from "../scripts/bench/board-tour.ts";
import { cliDoor, libraryDoor, mcpDoor, through } from "../scripts/bench/doors.ts";
import { OFF_TOUR, prepareTour, tour } from "../scripts/bench/tour.ts";
import { withRemote } from "./delivery/shared/clones.ts";
import { serve } from "./frontends/web/served.ts";
import { Cluster } from "./support/cluster.ts";
import { repository } from "./support/project.ts";

async function fullTeam() {
  const project = repository();
  project.git("config", "user.name", "Test");
  project.git("config", "user.email", "test@example.invalid");
  await project.ok("init", "--roster", "full");
  prepareTour(project.root);
  return project;
}

/** The tour stops at the first command that fails. Gives those that went through the door. */
async function take(project, open) {
  const door = await open(project.root, project.env);
  const given = new Set();
  const call = through(door, cliDoor(project.root, project.env), (command) => given.add(command));
  await tour(call, project.root, 1).finally(() => door.close());
  expect((await project.ok("ledger", "verify")).trailers).toBe(2);
  return given;
}

test("the benchmark's tour gives every command and reads every view, but those that it leaves out", async () => {
  const project = await fullTeam();
  const given = await take(project, libraryDoor);
  const left = (await allCommands()).map(({ name }) => name).filter((name) => !given.has(name));
  expect(left.sort()).toEqual([...Object.values(OFF_TOUR).flat(), "statusline"].sort());

  const { url } = await serve(project);
  await tourBoard(url, cliDoor(project.root, project.env).call, (name) => given.add(name), 1);
  expect(VIEW_NAMES.filter((name) => !given.has(`view ${name}`))).toEqual(["panel"]);
});

test("a team on PostgreSQL takes the whole tour over MCP", async () => {
  const cluster = await Cluster.create();
  onTestFinished(() => cluster.remove());
  const project = withRemote(await fullTeam());
  project.env.TEAMWORK_STORE = cluster.database();
  await project.ok("store", "migrate");
  expect(await take(project, mcpDoor)).toContain("pr merge");
});
