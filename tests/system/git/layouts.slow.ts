import { existsSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project, repository, team } from "../../support/project.ts";
import { expectWholeLanding, FILES } from "./layouts.ts";

/** Moves the project to a worktree of a bare clone, which lies at `name` in the folder that holds the worktrees. */
function inWorktreeOf(project, name) {
  const top = join(project.folder, "top");
  project.git("clone", "-q", "--bare", project.root, join(top, name));
  if (name === ".bare") project.write(join(top, ".git"), "gitdir: ./.bare\n");
  project.git("worktree", "add", "-q", join(top, "main"), "main", { cwd: join(top, name) });
  project.root = join(top, "main");
}

const LAYOUTS = {
  "a bare .git with worktrees": (project) => inWorktreeOf(project, ".git"),
  "a .bare behind a .git file": (project) => inWorktreeOf(project, ".bare"),
  "a .git that is a link": (project) => {
    renameSync(join(project.root, ".git"), join(project.folder, "store.git"));
    symlinkSync("../store.git", join(project.root, ".git"));
  },
  "a HEAD that is a link": (project) => {
    rmSync(join(project.root, ".git/HEAD"));
    symlinkSync("refs/heads/main", join(project.root, ".git/HEAD"));
  },
  "a branch by another name": (project) => {
    project.git("symbolic-ref", "refs/heads/master", "refs/heads/main");
    project.git("symbolic-ref", "HEAD", "refs/heads/master");
  },
  "a sparse checkout": (project) => {
    project.git("sparse-checkout", "init", "--cone");
    project.git("sparse-checkout", "set", "src");
  },
};

test.each(Object.keys(LAYOUTS))("with %s, work lands whole and the user's checkout follows", async (layout) => {
  const project = repository({ files: FILES });
  LAYOUTS[layout](project);
  await expectWholeLanding(project);
});

test("a team in a worktree of a bare repository is found from the top, after a move, and after that worktree has gone", async () => {
  const project = repository();
  inWorktreeOf(project, ".git");
  const [top, moved] = ["top", "moved"].map((name) => join(project.folder, name));
  expect((await project.refused("init", { cwd: top })).code).toBe("no-checkout");
  await project.ok("init");
  await project.ok("task", "add", "developer", "Work", { cwd: top });
  renameSync(top, moved);
  project.root = join(moved, "main");
  project.git("worktree", "repair", project.root, { cwd: moved });
  await project.ok("task", "show", "T-0001");

  project.git("worktree", "remove", "--force", project.root, { cwd: moved });
  project.root = join(moved, "next");
  project.git("worktree", "add", "-q", project.root, "main", { cwd: moved });
  expect((await project.exits(2, "task", "list")).error.code).toBe("root-gone");
  await project.run("init");
  await project.ok("ledger", "restore");
  await project.ok("task", "show", "T-0001");
  expect(existsSync(join(moved, ".pi"))).toBe(false);
});

test("no repository is made inside one that the folder does not show", async () => {
  const project = new Project();
  const store = join(project.folder, "store.git");
  project.git("init", "-q", "--bare", store);
  expect((await project.refused("init", { cwd: store })).code).toBe("no-checkout");
  expect((await project.refused("init", { env: { GIT_DIR: store, GIT_WORK_TREE: project.root } })).code).toBe(
    "no-git-link",
  );
  expect([store, project.root].filter((folder) => existsSync(join(folder, ".git")))).toEqual([]);
});

test("a base that is checked out twice waits, so that neither checkout falls behind it", async () => {
  const project = await team();
  project.git("worktree", "add", "-q", "--force", join(project.folder, "again"), "main");
  const { error } = await project.pass(await project.submit({ "a.txt": "a\n" }), { exit: 1 });
  expect(error.message).toContain("Switch all but one");
});

test.each(
  Object.entries({
    "was never finished": (project, cwd) => rmSync(project.git("rev-parse", "--git-path", "index", { cwd })),
    "git has forgotten": (project, cwd) => rmSync(project.git("rev-parse", "--git-dir", { cwd }), { recursive: true }),
    "has lost its link": (_, cwd) => rmSync(join(cwd, ".git")),
  }),
)("a worktree that %s is made again, and its files are kept", async (_, spoil) => {
  const project = await team();
  const { id, worktree } = await project.begin();
  project.write(join(worktree, "draft.txt"), "mine\n");
  rmSync(join(worktree, "README.md"));
  spoil(project, worktree);
  expect((await project.refused("commit", "--task", id, "--all", "--by", "developer-1")).code).toBe("no-worktree");

  const { stderr } = await project.run("branch", "start", id, "--agent", "developer-1");
  expect(project.read(join(/kept in (.*)\.$/m.exec(stderr)[1], "draft.txt"))).toBe("mine\n");
  expect([project.git("status", "--short", { cwd: worktree }), existsSync(join(worktree, "README.md"))]).toEqual([
    "",
    true,
  ]);
});

test("work lands though its worktree and the engine's checkouts were deleted, or left locked or sparse", async () => {
  const project = await team({ files: FILES });
  await project.ok("gates", "add", "test", "--command", "test -e api/a.txt");
  const [first, second] = [await project.submit({ "a.txt": "" }), await project.submit({ "b.txt": "" })];
  const clean = join(first.worktree, "../../Checkouts/Clean1");
  project.git("sparse-checkout", "init", "--cone", { cwd: clean });
  await project.pass(first, { evidence: "ls api/a.txt" });
  project.git("worktree", "lock", clean);
  rmSync(join(second.worktree, "../.."), { recursive: true });
  await project.pass(second);
  expect(project.git("branch", "--format=%(refname:short)")).toBe("main");
});

test("a branch that was there before its task is archived, or taken up only when that is asked for", async () => {
  const project = await team();
  const left = (id) => {
    project.git("switch", "-qc", `teamwork/Shop/${id}`, "main");
    return project.commit({ "abandoned.txt": id });
  };
  for (const title of ["One", "Two"]) await project.ok("task", "add", "developer", title);
  const old = left("T-0001");
  left("T-0002");
  const start = (id, ...flags) => project.run("--json", "branch", "start", id, "--agent", "developer-1", ...flags);
  const { json, stderr } = await start("T-0001");
  expect(existsSync(join(json.task.worktree, "abandoned.txt"))).toBe(false);
  expect(project.git("rev-parse", /kept at (.*)\.$/m.exec(stderr)[1])).toBe(old);

  expect((await start("T-0002")).json.error.code).toBe("branch-left");
  expect((await start("T-0002", "--here")).stderr).toContain("carries on from its commits");
});

test("no conflict is submitted unresolved, whether git marks it or not, and however it was committed", async () => {
  const project = await team({ files: { "notes.md": "line\n", "logo.bin": "\0a", "old.txt": "a\n" } });
  const { worktree: cwd } = await project.begin();
  project.commit({ "notes.md": "Heading\n=======\nmine\n", "logo.bin": "\0mine", "old.txt": "mine\n" }, { cwd });
  project.git("rm", "-q", "old.txt");
  project.git("commit", "-qm", "Remove it");
  project.commit({ "notes.md": "theirs\n", "logo.bin": "\0theirs" });
  await project.refused("branch", "sync", { cwd });
  const submit = ["selfcheck", "--commit", "--note", "Both.", "--test", "grep mine notes.md"];
  const marked = project.read(join(cwd, "notes.md"));
  project.write(join(cwd, "notes.md"), "Heading\n=======\nmine\n");
  expect((await project.refused(...submit, { cwd })).hint).toContain("git add -- logo.bin old.txt");

  project.write(join(cwd, "notes.md"), marked);
  project.git("add", "-A", { cwd });
  expect((await project.refused(...submit, { cwd })).message).toContain("markers in notes.md");
  project.git("commit", "-q", "--no-edit", { cwd });
  expect((await project.refused(...submit, { cwd })).message).toContain("markers in notes.md");
  project.write(join(cwd, ".gitattributes"), "notes.md conflict-marker-size=32\n");
  await project.ok(...submit, { cwd });
});

test("an edit that git is told to overlook lands, and a repository within the worktree or a built program does not", async () => {
  const project = await team({ files: FILES });
  project.git("config", "core.ignoreStat", "true");
  const task = await project.begin();
  const cwd = task.worktree;
  project.git("update-index", "--assume-unchanged", "src/a.txt", { cwd });
  project.git("update-index", "--skip-worktree", "api/a.txt", { cwd });
  for (const path of Object.keys(FILES)) project.write(join(cwd, path), "edited\n");
  project.git("init", "-q", "lib", { cwd });
  project.commit({ "w.txt": "work\n" }, { cwd: join(cwd, "lib") });
  project.write(join(cwd, "a.out"), "\x7fELF\0");
  const submit = ["selfcheck", "--commit", "--note", "Done.", "--test", "grep edited src/a.txt"];
  expect((await project.refused(...submit, { cwd })).code).toBe("build-output");
  rmSync(join(cwd, "a.out"));
  expect((await project.refused(...submit, { cwd })).code).toBe("nested-repository");

  project.git("rm", "-q", "--cached", "lib", { cwd });
  rmSync(join(cwd, "lib/.git"), { recursive: true });
  await project.ok(...submit, { cwd });
  await project.pass(task);
  expect(project.git("show", "--name-only", "--format=")).toBe("api/a.txt\nlib/w.txt\nsrc/a.txt");
});

test("a file that was committed against its attributes is no part of any task", async () => {
  const project = await team({ files: { "dos.txt": "a\r\n" } });
  project.commit({ ".gitattributes": "*.txt text\n" });
  const task = await project.begin();
  project.write(join(task.worktree, "b.md"), "b\n");
  await project.ok("selfcheck", "--commit", "--note", "Done.", "--test", "ls b.md", { cwd: task.worktree });
  await project.pass(task);
  expect(project.git("show", "--name-only", "--format=")).toBe("b.md");
});

test.each(["-diff", "filter=shifted"])(
  "a conflict in a file with the attribute %s is not committed",
  async (attribute) => {
    const project = await team();
    for (const way of ["clean", "smudge"]) project.git("config", `filter.shifted.${way}`, "tr a-z n-za-m");
    project.commit({ ".gitattributes": `a.txt ${attribute}\n`, "a.txt": "one\n" });
    const { worktree: cwd } = await project.begin();
    project.commit({ "a.txt": "mine\n" }, { cwd });
    project.commit({ "a.txt": "theirs\n" });
    await project.refused("branch", "sync", { cwd });
    project.git("add", "-A", { cwd });
    expect((await project.refused("commit", "--all", { cwd })).message).toContain("markers in a.txt");
  },
);

test("a sparse checkout gets the gates of all the project", async () => {
  const project = repository({
    files: {
      ...FILES,
      "api/package.json": '{"scripts":{"lint":"eslint ."}}',
      ".gitlab-ci.yml": "lint:\n  script: [cd api, npm run lint]\n",
    },
  });
  LAYOUTS["a sparse checkout"](project);
  await project.ok("init");
  expect((await project.ok("gates", "list")).gates).toMatchObject([{ command: "cd api && npm run lint" }]);
});
