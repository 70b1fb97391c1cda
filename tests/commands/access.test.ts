import { expect, test } from "vitest";
import { allCommands } from "../../engine/frontends/catalog.ts";
import { team } from "../support/project.ts";

const AS_LANE = { env: { TEAMWORK_WORK: "work", TEAMWORK_AGENT: "developer-1" } };

test("a lane is refused what is the person's, be it a command or one of its flags", async () => {
  const project = await team();
  const task = await project.submit({ "a.txt": "a\n" });
  const settings = project.read(project.tree("Settings.json"));

  for (const words of [
    `pr open ${task.id} --push`,
    "pulse --interval 7",
    "pulse --tend",
    "ship --dry-run",
    "gates setup --clear",
    `task release ${task.id} --force why`,
  ]) {
    const { error } = await project.exits(1, ...words.split(" "), AS_LANE);
    expect(error.code, words).toBe("for-the-person");
  }

  expect(project.read(project.tree("Settings.json"))).toBe(settings);
  await project.ok("pr", "open", task.id, AS_LANE);
});

test("no command that is the person's can be sent from a box", async () => {
  const fromBox = (await allCommands()).filter(({ access }) => access.from === "box");
  expect(fromBox.length).toBeGreaterThan(50);
  expect(fromBox.filter(({ access }) => access.who !== "anyone").map(({ name }) => name)).toEqual([]);
});
