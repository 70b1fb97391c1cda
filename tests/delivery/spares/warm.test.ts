import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { copiedPart, neededAfterCopy, sparesWanted } from "../../../engine/team/gates/spares.ts";
import { INSTALL, installing, stepsFor } from "./stocked.ts";

test("a second task gets the install as it was made, under its own path, until the lockfile changes", async () => {
  const project = await installing();
  const first = await project.begin();
  project.write(join(first.worktree, "node_modules/yarn.lock"), "patched\n", { flag: "a" });
  project.write(join(first.worktree, "node_modules/.cache/tool"), "");

  const second = await project.begin({ lane: "developer-2" });

  const packages = join(second.worktree, "node_modules");
  expect([stepsFor(project, first), stepsFor(project, second)]).toEqual([[INSTALL], []]);
  expect(readdirSync(packages).sort()).toEqual(["link", "where", "yarn.lock"]);
  expect(project.read(join(packages, "yarn.lock"))).toBe("1\n");
  expect(execFileSync(join(packages, "where"), { encoding: "utf8" })).toBe(`${second.worktree}\n`);
  expect(readlinkSync(join(packages, "link"))).toBe(join(second.worktree, "yarn.lock"));
  expect(existsSync(join(first.worktree, "node_modules/.cache/tool"))).toBe(true);

  project.commit({ "yarn.lock": "2\n" });
  const third = await project.begin();
  expect(project.read(join(third.worktree, "node_modules/yarn.lock"))).toBe("2\n");
  project.commit({ "patches/left-pad+1.0.0.patch": "" });
  expect(stepsFor(project, await project.begin({ lane: "developer-2" }))).toEqual([INSTALL]);
});

test.each([
  [["node_modules/"], "same", true, "none"],
  [["node_modules/"], "other", false, "none"],
  [["node_modules/"], "other", true, "rebuild"],
  [["node_modules/", "dist/"], "same", true, "rebuild"],
  [["node_modules/", ".env.local"], "same", false, "all"],
  [["dist/"], "same", true, "all"],
  [[], "same", false, "all"],
])("after a copy from a set-up that made %j, the %s tree (rebuild: %s) needs %s", (made, tree, canRebuild, needed) => {
  const { preparation } = copiedPart({ key: "key", tree: "same", made });
  expect(neededAfterCopy(preparation, { key: "key", tree, canRebuild })).toBe(needed);
});

test("spares are bounded, however many tasks wait", () => {
  expect([0, 3, 200].map(sparesWanted)).toEqual([2, 3, 4]);
});

test("what a step of the project's own writes among the packages is made again for another tree", async () => {
  const project = await installing({ Setup: `${INSTALL} && cp src/a.txt node_modules` });
  await project.begin();
  project.commit({ "src/a.txt": "later\n" });
  const { worktree } = await project.begin();
  expect(project.read(join(worktree, "node_modules/a.txt"))).toBe("later\n");
});
