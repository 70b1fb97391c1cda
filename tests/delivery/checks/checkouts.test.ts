import { execFileSync } from "node:child_process";
import { cpSync, existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository, team } from "../../support/project.ts";

test("in npm workspaces each checkout loads its own packages, built from its own source", async () => {
  const lib = { name: "lib", version: "1.0.0", main: "built.js", scripts: { prepare: "cp index.js built.js" } };
  const files = {
    ".gitignore": "node_modules\nbuilt.js\n",
    "package.json": JSON.stringify({ name: "shop", workspaces: ["packages/*"] }),
    "packages/lib/package.json": JSON.stringify(lib),
    "packages/lib/index.js": "module.exports = 1;\n",
    "packages/app/package.json": JSON.stringify({ name: "app", scripts: { test: "node check.js" } }),
    "packages/app/check.js": 'process.exit(require("lib") === 1 ? 0 : 1);\n',
  };
  const project = repository({ files });
  project.env.npm_config_offline = "true";
  execFileSync("npm", ["install", "--no-audit"], { cwd: project.root, env: project.env, stdio: "pipe" });
  project.commit({ "package-lock.json": project.read("package-lock.json") });
  expect((await project.ok("init")).gates).toEqual([
    { name: "test", command: "npm run test --workspaces --if-present" },
  ]);
  await project.ok("gates", "run");

  const task = await project.begin();
  project.commit({ "packages/lib/index.js": "module.exports = 2;\n" }, { cwd: task.worktree });
  const { runs } = await project.selfcheck(task, { test: `node -p 'require.resolve("lib")' | grep "^$PWD"`, exit: 1 });
  expect(runs.map(({ exit }) => exit)).toEqual([0, 1]);
});

test("clean checkouts are reused until the lockfile changes, and neither set-up nor links count as changes", async () => {
  const project = await team({ files: { "yarn.lock": "1\n" } });
  project.write(".env", "A=1\n");
  project.configure({
    Worktree: { Setup: "mkdir -p vendor && cp yarn.lock vendor", Rebuild: "true", Symlinks: [".env"] },
  });
  await project.ok(
    "gates",
    "add",
    "test",
    "--command",
    "cmp yarn.lock vendor/yarn.lock && grep A .env && mkdir litter",
  );
  const setups = () => project.events("run.recorded").filter(({ command }) => command.startsWith("mkdir")).length;
  await project.ok("gates", "run");
  project.commit({ "a.txt": "" });
  await project.ok("gates", "run");
  expect(setups()).toBe(1);

  const task = await project.submit({ "yarn.lock": "2\n" });
  expect(setups()).toBe(4);
  await project.pass(task);
  expect([project.git("ls-files"), existsSync(task.worktree), project.read(".env")]).toEqual([
    "a.txt\nyarn.lock",
    false,
    "A=1\n",
  ]);
});

test.each([".venv", "venv"])("an editable install in the user's %s loads the checkout's code", async (venv) => {
  const files = {
    "pyproject.toml": "[tool.black]\n",
    ".gitignore": "*venv\n__pycache__\n",
    "src/shop.py": "price = 1\n",
  };
  const project = await team({ files });
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd: project.root, env: project.env, encoding: "utf8" });
  run("python3", "-m", "venv", "--without-pip", venv);
  const packages = run(`${venv}/bin/python`, "-c", "import site; print(site.getsitepackages()[0])").trim();
  project.write(join(packages, "editable.pth"), join(project.root, "src"));
  project.write(join(packages, "dependency.py"), "");
  const task = await project.submit({ "src/shop.py": "price = 2\n" });
  const evidence = "python3 -c 'import dependency, shop; assert shop.price == 2'";
  expect((await project.pass(task, { evidence })).task.status).toBe("done");
});

test("an ignored .env that no checkout has is named, and its repair goes once it is linked", async () => {
  const project = await team({ files: { ".gitignore": ".env*\n", "api/a.txt": "" } });
  for (const name of [".env", "api/.env.test", ".env.example"]) project.write(name, "A=1\n");
  const note = "Git ignores .env, api/.env.test, which";
  const warned = async () => (await project.run("doctor")).stdout.includes(note);
  await project.ok("gates", "add", "test", "--command", "grep A .env");
  await project.refused("gates", "run");
  await project.run("verify");
  const [repair] = project.events("task.added");
  const { stdout, stderr } = await project.run("run", "--lane-command", "true", "--max-runs", "1");
  expect([repair.body, stdout + stderr, await warned()]).toEqual([
    expect.stringContaining(note),
    expect.stringContaining(note),
    true,
  ]);

  project.configure({ Worktree: { Symlinks: ["./.env", "api/.env.test"] } });
  await project.ok("gates", "run");
  expect(project.events("task.closed")).toMatchObject([{ task: repair.task, how: "dropped" }]);
  expect((await project.run("doctor")).stdout).not.toContain("Git ignores");
});

test("submodules come from the user's copy, with their origin gone", async () => {
  const origin = repository({ files: { "lib.txt": "lib\n" } });
  const project = await team();
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", origin.root, "vendor/lib");
  project.git("commit", "-qm", "add the library");
  renameSync(origin.root, `${origin.root}-gone`);
  const config = project.read(".git/config");
  await project.ok("gates", "add", "test", "--command", "grep -x lib vendor/lib/lib.txt");
  const first = await project.submit({ "a.txt": "" });
  await project.pass(first, { evidence: "test -f vendor/lib/lib.txt && echo spoilt > vendor/lib/lib.txt" });
  await project.ok("gates", "run", "--fresh");
  expect([existsSync(first.worktree), project.read(".git/config")]).toEqual([false, config]);

  const task = await project.begin();
  const inner = join(task.worktree, "vendor/lib");
  project.commit({ "new.txt": "" }, { cwd: inner });
  await project.ok("branch", "start", task.id);
  project.git("commit", "-qam", "move the library on", { cwd: task.worktree });
  expect((await project.selfcheck(task, { exit: 1 })).error.code).toBe("submodule-commit-missing");
  project.git("fetch", "-q", inner, "HEAD", { cwd: join(project.root, "vendor/lib") });
  expect((await project.selfcheck(task)).task.status).toBe("review");
});

test("a renamed project keeps its team and worktrees, and a copy leaves the original's alone", async () => {
  const project = await team();
  project.write(".env", "A=1\n");
  project.configure({ Worktree: { Symlinks: [".env"] } });
  const submitted = await project.submit({ "a.txt": "" });
  const begun = await project.begin();
  project.commit({ "b.txt": "" }, { cwd: begun.worktree });

  const copy = join(project.folder, "copy");
  cpSync(project.root, copy, { recursive: true });
  expect((await project.ok("branch", "start", begun.id, { cwd: copy })).task.worktree).not.toBe(begun.worktree);

  const renamed = join(project.folder, "store");
  renameSync(project.root, renamed);
  project.root = renamed;
  expect((await project.exits(2, "board", { cwd: begun.worktree })).error.hint).toContain("git worktree repair");
  await project.pass(submitted);
  expect(existsSync(submitted.worktree)).toBe(false);
  expect((await project.selfcheck(begun, { test: "grep A .env" })).task.status).toBe("review");
});

test.each([
  ["a package that a check left", "touch vendor/extra", {}],
  ["a package that a check changed", "echo patched >> vendor/yarn.lock", {}],
  ["a tool's cache", "mkdir -p node_modules/.cache/extra", {}],
  ["what the set-up built from a file that is gone", "true", { "sources.txt": "one\n" }],
])("a reused checkout does not keep %s", async (_, spoil, change) => {
  const project = await team({
    files: { "yarn.lock": "1\n", "sources.txt": "one two\n", ".gitignore": "vendor\nnode_modules\nout\n" },
  });
  const build = change["sources.txt"] ? " && mkdir -p out && (cd out && xargs touch) < sources.txt" : "";
  const Setup = `mkdir -p vendor node_modules && touch node_modules/a && cp yarn.lock vendor${build}`;
  // Without a rebuild, such a set-up is run again for every tree, and nothing is reused.
  project.configure({ Worktree: { Setup, Rebuild: build ? "" : "true" } });
  const asFresh =
    "cmp yarn.lock vendor/yarn.lock && test ! -e vendor/extra -a ! -e node_modules/.cache && { test ! -e out/two || grep two sources.txt; }";
  await project.ok("gates", "add", "test", "--command", `${asFresh} && ${spoil}`);
  await project.ok("gates", "run");

  project.commit({ "a.txt": "", ...change });

  await project.ok("gates", "run");
});

test("STOP takes a set-up of the very tree, though landings reuse an earlier one", async () => {
  const project = await team({ files: { "yarn.lock": "1\n", "needed.txt": "" } });
  project.configure({ Worktree: { Setup: "mkdir -p vendor && cp needed.txt vendor", Rebuild: "true" } });
  await project.ok("gates", "add", "test", "--command", "test -e vendor/needed.txt");
  await project.ok("gates", "run");
  project.git("rm", "-q", "needed.txt");
  project.git("commit", "-qm", "Tidy");
  await project.ok("gates", "run");

  expect((await project.exits(1, "loop")).reasons.map(({ code }) => code)).toContain("gate-stale");
  expect((await project.exits(1, "verify")).checked).toMatchObject([{ runs: [{ purpose: "setup", exit: 1 }] }]);
});
