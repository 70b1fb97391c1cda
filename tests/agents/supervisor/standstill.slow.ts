import { expect, test } from "vitest";
import { agent, chain, define, shell } from "../../automation/workflows/support.ts";
import { scripted, until } from "./scripted.ts";

async function watched(lanes) {
  const project = await scripted(lanes);
  project.write("../told", "");
  project.configure({ NotifyCommand: 'echo "$TEAMWORK_EVENT: $TEAMWORK_MESSAGE" >> ../told' });
  return Object.assign(project, { told: () => project.read("../told") });
}

test.each([
  ["a blocked task", ["task", "set", "T-0001", "--status", "blocked", "--reason", "No key"]],
  [
    "a dispute",
    [
      "dispute",
      "open",
      "--against",
      "reviewer-1",
      "--evidence",
      "Seen",
      "--topic",
      "Tabs",
      "--task",
      "T-0001",
      "--by",
      "developer-1",
    ],
  ],
  ["a red line", ["redline", "record", "It would delete data", "--task", "T-0001", "--by", "developer-1"]],
])("with no brief, %s gets agents' runs and then a question", async (_, args) => {
  const project = await watched({ fix: "true", work: "true" });
  await project.ok("task", "add", "developer", "Make it");
  await project.ok("task", "next", "developer-1");
  await project.ok(...args);

  await project.up();

  await until(() => /^question: Q-0001: Three attempts/m.test(project.told()));
  expect(project.runs().filter((run) => run.endsWith(" fix")).length).toBeGreaterThanOrEqual(3);
  await project.ok("down");
  await project.supervise(4);
  expect(project.events("question.withdrawn")).toEqual([]);
});

test("a supervisor that stays says once what only the person can do", async () => {
  const project = await watched();
  await project.up("Make it");
  await until(() => project.told().includes("stop: "));

  await project.ok("task", "revert", "T-0001", "--reason", "Not wanted");

  await until(() => project.told().includes("You reverted T-0001"));
  await project.ok("send", "ceo", "Thank you.");
  await project.ok("down");
  expect(project.told().match(/^wait: /gm)).toHaveLength(1);
});

test("a lane whose task is dropped is ended at once, and is told its model", async () => {
  const project = await watched({ work: 'touch "$notes/model-$TEAMWORK_MODEL"; await never' });
  await project.ok("model", "set", "developer", "small");
  await project.ok("task", "add", "developer", "Make it");
  await project.up();
  await until(() => project.noted("model-small"));

  await project.ok("task", "set", "T-0001", "--status", "dropped", "--reason", "Not needed");

  await expect.poll(() => project.events("lane.ended"), { timeout: 30_000 }).toHaveLength(1);
});

test("a hint that asks for a setting says that a supervisor pins them", async () => {
  const project = await watched();
  await project.up();
  expect((await project.exits(1, "dev", "base")).error.hint).toMatch(/Settings\.json.*pinned.*teamwork down/);
  await project.ok("down");
  expect((await project.exits(1, "dev", "base")).error.hint).not.toMatch("pinned");
});

test("a brief does not reach STOP while a workflow is between two of its tasks", async () => {
  const project = await watched();
  const task = (title) => agent("developer", title);
  define(project, chain([task("First"), shell("sleep 4"), task("Second")]));
  await project.exits(4, "workflow", "run", "chain");

  await project.supervise(0, "Make it");

  expect(project.events("workflow.ended")).toMatchObject([{ status: "done" }]);
  expect(project.events("task.closed")).toHaveLength(3);
});
