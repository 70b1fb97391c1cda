import { spawn } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { beats, isBeating, STRAY } from "../hosts/lanes.ts";
import { scripted, until } from "./scripted.ts";

const statusOf = async (project, agent) =>
  (await project.ok("status")).lanes.find((lane) => lane.agent === agent).status;

test("up, status, packet, logs, stop, start, usage and down", async () => {
  const project = await scripted({ work: "echo Thinking hard; echo kept > draft.txt; await go; deliver" });
  await project.ok("task", "add", "developer", "Make it", "--paths", "*.txt", "--accept", "It is blue");

  const check = await project.up("--check");
  expect(check).toMatchObject({
    started: false,
    lanes: expect.arrayContaining([expect.objectContaining({ next: "work T-0001" })]),
  });
  expect(project.events("supervisor.started")).toEqual([]);
  expect([(await project.up()).started, (await project.up()).started]).toEqual([true, false]);
  expect((await project.refused("run", ...project.host)).code).toBe("supervisor-running");

  await until(async () => (await project.run("logs", "developer")).stdout.includes("Thinking hard"));
  expect(await statusOf(project, "developer-1")).toBe("running");
  expect(project.packet("developer-1")).toMatch(
    /You are developer-1.*Make it.*It is blue.*teamwork selfcheck T-0001.*handback/s,
  );
  expect((await project.ok("packet", "developer-1")).packet).toContain("# Your assignment: T-0001");

  await project.ok("stop", "developer-1");
  expect(await statusOf(project, "developer-1")).toBe("waiting");
  project.note("go");
  await project.ok("start", "developer-1");
  await until(() => project.events("task.closed").length === 1);

  expect(project.read("draft.txt")).toBe("kept\n");
  expect((await project.ok("status", "--by-team")).teams).toMatchObject([{ supervisor: true }]);
  expect(await project.ok("usage")).toMatchObject({ total: { runs: 3, usd: null }, byTask: [{ name: "T-0001" }] });
  expect((await project.ok("down", "--purge")).stopped).toBe(true);
  expect((await project.ok("status")).supervisor).toBe(false);
  await project.exits(3, "logs", "developer-1");
});

test("under up, a schedule's message reaches the agent, and then counts as read", async () => {
  const files = { ".agents/cron/Disk.yaml": "name: Disk\nschedule: '@startup'\ncommand: echo Nearly full\n" };
  const project = await scripted({ fix: "true" }, { files });

  await project.up();
  await until(() => project.events("lane.ended").length > 0);

  expect((await project.ok("inbox", "ceo")).unread).toBe(0);
  expect(project.packet("ceo")).toMatch(/# New messages.*Nearly full/s);
  expect(project.runs()).toEqual(["ceo fix"]);
});

test("two lanes that change one file are told while they work", async () => {
  const project = await scripted({
    work: `echo $task > README.md; until teamwork inbox $me | grep "both change README.md"; do sleep 0.3; done; first told-$task; await never`,
  });
  for (const title of ["One", "Two"]) await project.ok("task", "add", "developer", title);

  await project.up();
  await until(() => project.noted("told-T-0001") && project.noted("told-T-0002"));

  expect(project.events("lanes.collided")).toMatchObject([{ paths: ["README.md"] }]);
});

test("down ends every process of its lanes, children too, and no other agent", async () => {
  const project = await scripted({ work: "node stray.cjs" }, { files: STRAY });
  const { task } = await project.ok("task", "add", "developer", "Make it");
  const other = spawn("sleep", ["60"], { env: { ...project.env, TEAMWORK_AGENT: "developer-1" }, cwd: project.root });
  onTestFinished(() => void other.kill());
  await project.up();
  await until(() => project.runs().length > 0);
  const { worktree } = (await project.ok("task", "show", task.id)).task;
  await until(() => beats(worktree) > 0);

  await project.ok("down");

  expect(await isBeating(worktree)).toBe(false);
  expect([other.exitCode, other.signalCode]).toEqual([null, null]);
  expect(project.read(join(project.tree(), "Agents/Ceo/Reports/Note.md"))).toContain("All work is kept");
});

test("a workflow moves on once its task has landed, and a hang-up with no terminal changes nothing", async () => {
  const workflow = `name: build
initialState: build
terminalStates: [done]
states:
  - { id: build, onEnter: [{ kind: agent, options: { role: developer, input: Make it } }] }
  - { id: done, onEnter: [{ kind: shell, options: { command: touch ../notes/finished } }] }
transitions: [{ from: build, to: done }]
`;
  const project = await scripted(
    { work: "await go; deliver" },
    { files: { ".agents/workflows/build.yaml": workflow } },
  );
  await project.run("workflow", "run", "build");
  const { child } = project.start("run", "--stay", ...project.host);
  await until(() => project.runs().length > 0);

  child.kill("SIGHUP");
  project.note("go");

  await until(() => project.noted("finished"));
  expect(child.exitCode).toBeNull();
});
