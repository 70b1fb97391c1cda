import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { inBoxes } from "../../sandbox/boxed.ts";
import { Project, repository, team } from "../../support/project.ts";
import { expectWholeLanding, FILES } from "./layouts.ts";

/** Gives the project a PATH with these programs replaced, or left out. */
function withPrograms(project, programs) {
  const [usual, own] = [project.env.PATH, join(project.folder, "tools")];
  mkdirSync(own);
  for (const name of readdirSync(usual))
    if (programs[name] !== null) symlinkSync(programs[name] ?? join(usual, name), join(own, name));
  project.env.PATH = own;
  return project;
}

async function expectBoxedLanding(project, gate) {
  inBoxes(project, "bubblewrap", { work: `${gate} && echo more >> api/a.txt && submit` });
  await project.ok("task", "add", "developer", "More");
  await project.supervise(4);
  expect([project.git("status", "--short"), project.read("api/a.txt")], project.logs()).toEqual(["", "a\nmore\n"]);
}

test("under reftable, with SHA-256 and relative worktrees, work lands by hand and from a sandbox", async () => {
  const project = withPrograms(new Project(), { git: process.env.NEWEST_GIT });
  project.git("init", "-q", "--initial-branch=main", "--ref-format=reftable", "--object-format=sha256");
  project.git("config", "worktree.useRelativePaths", "true");
  project.commit(FILES);
  await expectWholeLanding(project);
  await expectBoxedLanding(project, "true");
});

test("in an unlocked git-crypt repository, checkouts are decrypted and what lands is not", async () => {
  const project = repository();
  project.git("crypt", "init");
  project.commit({ ".gitattributes": "api/** filter=git-crypt diff=git-crypt\n", ...FILES });
  await expectWholeLanding(project, "grep -x a api/a.txt");
  await expectBoxedLanding(project, "grep -x a api/a.txt");
  expect(project.git("cat-file", "blob", "main:api/a.txt")).toMatch(/^\0GITCRYPT/);
});

test("large files land from a sandbox, and Git LFS off the PATH is named before any agent starts", async () => {
  const project = repository();
  project.git("lfs", "install");
  project.commit({ ".gitattributes": "api/** filter=lfs diff=lfs merge=lfs -text\n", ...FILES });
  await expectWholeLanding(project, "grep -x a api/a.txt");
  await expectBoxedLanding(project, "grep -x a api/a.txt");
  const started = project.events("lane.started");
  withPrograms(project, { "git-lfs": null });
  const { error } = await project.exits(2, "run", "More", "--lane-command", "true");
  expect([error.hint, project.events("lane.started")]).toEqual([expect.stringContaining("Install Git LFS"), started]);
});

test("folders that cannot be written or read jam nothing", async () => {
  const project = await team({ files: { ...FILES, ".gitignore": ".cache\nnotes\n" } });
  // Root is held to permissions once it has lost these.
  if (process.getuid() === 0) project.wrapper = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"];
  const litter =
    "mkdir -p .cache/mod notes/old && touch .cache/mod/f notes/old/f && chmod 555 .cache/mod src . && chmod 0 notes/old";
  await project.ok("gates", "add", "test", "--command", `test -e api/a.txt && ${litter}`);
  const task = await project.submit({ "src/b.txt": "b\n" });
  execFileSync("sh", ["-c", litter], { cwd: task.worktree });
  chmodSync(join(project.root, "src"), 0o555);
  expect((await project.pass(task, { exit: 1 })).error.message).toContain("chmod u+w");
  expect(project.git("status", "--short")).toBe("");

  chmodSync(join(project.root, "src"), 0o755);
  await project.ok("pr", "merge", "--pr", task.pr, "--by", "reviewer-1");
  expect(existsSync(task.worktree)).toBe(false);
  await project.land({ "src/c.txt": "c\n" });
  await project.ok("clean");
  await project.ok("remove", "--yes");
  expect(existsSync(join(task.worktree, "../.."))).toBe(false);
});

test.runIf(process.getuid() === 0 && existsSync("/dev/fuse"))(
  "on a disk that folds case, the project's spelling is kept and no file stands for another",
  async () => {
    const project = new Project();
    const sh = (script) =>
      execFileSync("sh", ["-ec", script], { cwd: project.folder, encoding: "utf8", stdio: "pipe" }).trim();
    const device = sh("truncate -s 100M image; mkfs.exfat image >&2; losetup --find --show image");
    onTestFinished(() => sh(`umount --recursive --lazy disk; losetup --detach ${device}`));
    // The ledger needs hard links, which exFAT lacks.
    sh(`mkdir disk tree; mount.exfat-fuse ${device} disk; mkdir -p disk/shop/.pi; mount --bind tree disk/shop/.pi`);
    project.root = join(project.folder, "disk/shop");
    project.env.XDG_STATE_HOME = join(project.folder, "disk/state");
    project.git("init", "-q", "--initial-branch=main");
    project.commit({ ...FILES, "Docs/guide.md": "# Guide\n" });
    await project.exits(2, "init", "--base", "Main");
    await expectWholeLanding(project);
    expect((await project.ok("gates", "run")).runs).toMatchObject([{ cached: true }]);
    expect(project.git("ls-files", "Docs/Team")).toContain("Board.md");

    const twin = `100644,${project.git("rev-parse", "main:src/b.txt")},src/A.txt`;
    project.git("-c", "core.ignoreCase=false", "update-index", "--add", "--cacheinfo", twin);
    project.git("commit", "-qm", "Add a twin");
    await project.ok("task", "add", "developer", "More");
    expect((await project.refused("task", "next", "developer-1", "--start")).code).toBe("case-collision");
  },
);
