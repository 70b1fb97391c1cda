import { join } from "node:path";
import { expect, test } from "vitest";
import { scripted } from "./scripted.ts";

test.each([1, 8, 16])(
  "16 approved tasks, of which number %i is bad, take at most 9 gate runs",
  async (bad) => {
    const project = await scripted({ work: "true" });
    project.configure({ LaneWip: 16 });
    for (let at = 1; at <= 16; at++) {
      const task = await project.submit({ [at === bad ? "bad.txt" : `${at}.txt`]: "" });
      await project.pass(task, { flags: ["--no-merge"] });
    }
    const runs = join(project.notes, "gate-runs");
    await project.ok("gates", "add", "test", "--command", `echo >> '${runs}'; test ! -e bad.txt`);

    await project.ok("gates", "run");
    project.write(runs, "");

    await project.supervise(4);

    expect(project.read(runs).length).toBeLessThanOrEqual(9);
    expect(project.events("task.closed")).toHaveLength(15);
    expect(project.events("task.returned")).toMatchObject([
      { task: `T-${String(bad).padStart(4, "0")}`, cause: "gate" },
    ]);
    const passed = project
      .events("run.recorded")
      .flatMap(({ gate, exit, commit }) => (gate && exit === 0 ? commit : []));
    const tips = project
      .git("reflog", "--format=%H %gs", "main")
      .split("\n")
      .filter((line) => line.includes("merge"));
    expect(tips.length).toBeGreaterThan(0);
    expect(passed).toEqual(expect.arrayContaining(tips.map((line) => line.split(" ")[0])));
  },
  240_000,
);
