import { expect, test } from "vitest";
import { team } from "../support/project.ts";
import { breakLocks, callsOf, DISK_CALLS, sabotage } from "./sabotage.ts";

test.each(["kill", "error", "full"])(
  "a write that goes wrong (%s) at any call ends in the old state or the new, and a yes in the new",
  async (how) => {
    const project = await team();
    await project.ok("task", "add", "developer", "First");
    const steps = (await callsOf(project, DISK_CALLS, "task", "add", "developer", "Second")).length;
    expect(steps).toBeGreaterThan(8);

    for (let at = 1; at <= steps; at++) {
      const { exit, stderr } = await project.run(
        "task",
        "add",
        "developer",
        `Hit ${at}.`,
        sabotage(DISK_CALLS, how, at),
      );
      breakLocks(project);
      expect(stderr, `call ${at}`).not.toContain("fault in teamwork");
      await project.ok("task", "add", "developer", `After ${at}.`);

      const titles = (await project.ok("task", "list", "--limit", "0")).tasks.map(({ title }) => title);
      const kept = titles.filter((title) => title === `Hit ${at}.`).length;
      expect(exit === 0 ? [1] : [0, 1], `call ${at}`).toContain(kept);
      const queue = project.read(project.tree("Roles/Developer/TaskQueue.md"));
      expect(
        titles.filter((title) => !queue.includes(title)),
        `call ${at}`,
      ).toEqual([]);
    }
    await project.ok("ledger", "verify");
    expect(project.read(".git/Teamwork/Teams/Shop/Ledger.jsonl")).toBe(project.read(project.tree("Ledger.jsonl")));
  },
);

test("a landing that is killed at any step lands once, with one record, and leaves the checkout clean", {
  timeout: 600_000,
}, async () => {
  const project = await team();
  await project.ok("gates", "add", "test", "--command", "test -e .git");
  const approved = async (number) => {
    const task = await project.submit({ [`task-${number}.txt`]: "work" });
    project.commit({ [`base-${number}.txt`]: "moved" });
    await project.pass(task, { flags: ["--no-merge"] });
    return ["pr", "merge", "--task", task.id, "--by", "reviewer-1"];
  };
  const steps = (await callsOf(project, "spawn,fdatasyncSync", ...(await approved(0)))).length;
  expect(steps).toBeGreaterThan(10);

  for (let at = 1; at <= steps; at++) {
    const merge = await approved(at);
    await project.run(...merge, sabotage("spawn,fdatasyncSync", "kill", at));
    breakLocks(project);
    const { task } = await project.ok(...merge);

    expect(task.status, `step ${at}`).toBe("done");
    expect(project.git("log", "--format=%H", `--grep=Teamwork-Task: ${task.id}`), `step ${at}`).toBe(task.mergeCommit);
    expect(project.events("task.closed").filter((event) => event.task === task.id)).toHaveLength(1);
    expect(project.git("status", "--porcelain"), `step ${at}`).toBe("");
  }
  await project.ok("ledger", "verify");
  // A kill after the record can leave the branch, which `loop` names with its fix.
  for (const { fix } of (await project.exits(1, "loop")).reasons.filter(({ code }) => code === "branch-left"))
    await project.ok(...fix.split(" ").slice(1));
  expect((await project.ok("branch", "list")).branches).toEqual([]);
});
