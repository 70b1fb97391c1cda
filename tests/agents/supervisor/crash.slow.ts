import { join } from "node:path";
import { expect, test } from "vitest";
import { scripted, until } from "./scripted.ts";

/** Holds a lock for as long as any process of the run lives, so that a doubled lane shows. */
const ALONE = `exec 9>"$notes/lock-$me"; flock -n 9 || first doubled`;
const pauseAt = (moment) => `if first ${moment}; then await never; fi`;

const MOMENTS = {
  planning: { plan: pauseAt("now") },
  "uncommitted work": { work: `if first draft; then echo kept > draft.txt; ${pauseAt("now")}; fi` },
  "a self-check": { gate: 1 },
  "a review": { review: pauseAt("now") },
  "a landing's commit hook": { hook: true },
  "a turn that proves": { fix: pauseAt("now") },
};

test.each(Object.entries(MOMENTS))(
  "killed during %s, `run` carries on to STOP",
  async (_, { plan, work, review, fix, gate, hook }) => {
    const lane = (first, rest) => [ALONE, first, rest].filter(Boolean).join("\n");
    const project = await scripted({
      plan: lane(
        plan,
        `teamwork criteria add "It is there" --owner developer --check "ls T-0001.txt"; teamwork task add developer "Make it"`,
      ),
      work: lane(work, "deliver"),
      review: lane(review, "pass"),
      fix: lane(fix, "prove"),
    });
    if (fix) await project.ok("roster", "add", "architect");
    const hang = `if mkdir '${join(project.notes, "now")}'; then sleep 5; fi`;
    await project.ok("gates", "add", "test", "--command", gate ? `${hang}; test -e .git` : "test -e .git");
    if (hook)
      project.write(".git/hooks/pre-commit", `#!/bin/sh\ncase $PWD in */Checkouts/*) ${hang};; esac\n`, {
        mode: 0o755,
      });
    const { child, done } = project.start("run", "Build a shop", ...project.host);
    await until(() => project.noted("now"));

    child.kill("SIGKILL");
    await done;
    await project.exits(0, "run");

    expect(project.noted("doubled")).toBe(false);
    expect(["brief.added", "task.added", "task.closed"].map((type) => project.events(type).length)).toEqual([1, 1, 1]);
    expect(project.events("lane.ended")).toHaveLength(project.events("lane.started").length);
    expect(project.git("log", "--format=%B").match(/Teamwork-Task/g)).toHaveLength(1);
    if (work) expect(project.read("draft.txt")).toBe("kept\n");
    expect((await project.ok("ledger", "verify")).intact).toBe(true);
  },
);

test("killed again and again as records are written, it lands each task once", async () => {
  const project = await scripted({ work: `${ALONE}; deliver`, review: `${ALONE}; pass` });
  for (const at of [1, 2, 3, 4]) await project.ok("task", "add", "developer", `Part ${at}`);

  for (const type of ["lane.started", "task.branched", "task.submitted", "task.approved", "landing.prepared"]) {
    const before = project.events(type).length;
    const { child, done } = project.start("run", ...project.host);
    await until(() => child.exitCode !== null || project.events(type).length > before);
    child.kill("SIGKILL");
    await done;
  }
  await project.exits(4, "run");

  expect(project.noted("doubled")).toBe(false);
  expect(project.git("log", "--format=%B").match(/Teamwork-Task/g), (await project.run("logs")).stdout).toHaveLength(4);
  expect(project.git("branch", "--format=%(refname:short)")).toBe("main");
}, 240_000);
