import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

const submit = (task, ...flags) => ["selfcheck", task.id, "--by", task.owner, "--note", "Done.", ...flags];

test("nothing of a report task lands, whatever its lane commits, and its commits are kept aside", async () => {
  const shop = await team();
  const base = shop.git("rev-parse", "main");
  const task = await shop.begin({ flags: ["--report", "--no-review"] });
  shop.commit({ "try.js": "1" }, { cwd: task.worktree });
  shop.write(join(task.worktree, "Plan.md"), `Use cents.\r\n${"é".repeat(50_000)}`);
  shop.write(join(task.worktree, "scratch"), "x");

  const { error } = await shop.exits(2, ...submit(task, "--commit", "--test", "test -e Plan.md"));
  expect(error.hint).toMatch("--artifact");
  await shop.ok(...submit(task, "--commit", "--artifact", "Plan.md"));

  expect([shop.git("rev-parse", "main"), existsSync(task.worktree)]).toEqual([base, false]);
  expect(shop.git("diff", "--name-only", "main", "refs/teamwork/archive/Shop/T-0001")).toBe("try.js");
  expect((await shop.ok("task", "show", task.id)).reportText).toMatch(/^Use cents\.\né{19989}\n\[its kept file/);
});

test("an artifact needs no --test unless code comes with it, and leaves no worktree or ref", async () => {
  const shop = await team();
  const task = await shop.begin({ flags: ["--no-review"] });
  const cwd = task.worktree;
  shop.write(join(cwd, "shot.png"), Buffer.from([0x89, 0x50, 0, 1]));
  shop.commit({ "code.js": "1" }, { cwd });
  expect((await shop.exits(2, ...submit(task, "--artifact", "shot.png"))).error.message).toBe("--test is required.");
  shop.git("reset", "--quiet", "--hard", "main", { cwd });

  await shop.ok(...submit(task, "--artifact", "shot.png"));

  expect([shop.git("for-each-ref", "--format=%(refname)"), existsSync(cwd)]).toEqual(["refs/heads/main", false]);
  expect(shop.events("task.submitted")[0].text).toBeUndefined();
});
