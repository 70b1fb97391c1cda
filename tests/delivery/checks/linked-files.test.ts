import { lstatSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

test("a glob links the untracked files that it matches, and doctor names one that matches nothing", async () => {
  const files = { ".gitignore": ".env\nnode_modules\n", "apps/api/a.js": "", "config/kept.json": "" };
  const project = await team({ files });
  const linked = ["apps/api/.env", "apps/[id]/.env", "config/local.json"];
  const left = ["apps/old/.env", "apps/api/node_modules/x/.env", "apps/api/node_modules"];
  for (const path of [...linked, ...left.slice(0, 2)]) project.write(path, "A=1\n");
  const Symlinks = ["./apps/**/.env", "apps/api/*", "!apps/old/**", "config/*", "{..,x}/*", "keys/*.pem"];
  project.configure({ Worktree: { Symlinks } });

  const task = await project.begin();
  project.git("rm", "-q", "config/kept.json", { cwd: task.worktree });
  await project.ok("branch", "setup", task.id);

  const isThere = (path) => lstatSync(join(task.worktree, path), { throwIfNoEntry: false }) !== undefined;
  expect([...linked, ...left, "config/kept.json"].filter(isThere)).toEqual(linked);
  expect(project.git("status", "--porcelain", { cwd: task.worktree })).toBe("D  config/kept.json");
  const { stdout } = await project.run("doctor");
  expect(stdout).toContain("No untracked file matches {..,x}/*, keys/*.pem");
  expect(stdout).toContain("Git ignores apps/old/.env, which");
});
