import { expect, test } from "vitest";
import { decidePause, decideResumes } from "../../../engine/team/lanes/pauses.ts";
import { teamWith } from "../../team/moves.ts";
import { scripted, until } from "./scripted.ts";

async function withTasks(lanes, tasks) {
  const project = await scripted(lanes);
  const drafts = Array.from({ length: tasks }, (_, at) => JSON.stringify({ role: "developer", title: `Part ${at}` }));
  await project.ok("task", "add", "--from", "-", { input: drafts.join("\n") });
  return project;
}

test("a lane command that fails at once on every task ends run and up with its cause, and uses no attempt", async () => {
  const project = await withTasks({}, 6);
  const host = ["--lane-command", "echo No licence >&2; exit 1"];

  expect((await project.exits(4, "run", ...host)).why).toMatch(/fails at once.*No licence/);
  await project.run("up", ...host);
  await until(() => project.events("supervisor.ended").length === 2);

  expect(project.events("supervisor.ended")[1]).toMatchObject({ outcome: "wait" });
  await until(async () => (await project.ok("logs")).log.match(/fails at once.*No licence/g)?.length === 2);
  expect(project.events("task.blocked")).toEqual([]);
  expect(new Set(project.events("lane.ended").map((end) => end.yield))).toEqual(new Set(["excused"]));
});

test.each([
  ["1", "T-0001"],
  ["4", "T-0001"],
  ["1", "T-0002"],
])("on %s lanes, one that fails at once only on %s gets that task blocked, and the other done", async (lanes, id) => {
  const project = await withTasks({ work: `[ $task = ${id} ] && exit 1; deliver`, fix: "true" }, 2);

  await project.supervise(4, "--lanes", lanes);

  expect(project.events("task.blocked").map(({ task }) => task)).toEqual([id]);
  expect(project.git("ls-files", "T-*").split("\n")).toHaveLength(1);
});

test("a host that breaks with one task left ends the run, and blocks nothing", async () => {
  const project = await withTasks({ work: "first once && deliver", fix: "false" }, 2);

  expect((await project.supervise(4, "--lanes", "1")).why).toContain("fails at once");
  expect(project.events("task.blocked")).toEqual([]);
});

test("an outage pauses for five seconds, doubling to fifteen minutes", () => {
  const team = teamWith();
  const seconds = Array.from({ length: 10 }, () => {
    const began = team.now;
    const [{ until }] = team.act("engine", (turn) =>
      decidePause(turn, "claude", new Date(began).toISOString(), undefined, "503"),
    );
    team.now = Date.parse(until);
    team.act("engine", decideResumes);
    return (team.now - began) / 1000;
  });

  expect(seconds).toEqual([5, 10, 20, 40, 80, 160, 320, 640, 900, 900]);
});
