import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { script, until } from "../../agents/supervisor/scripted.ts";
import { breakLocks, callsOf, sabotage } from "../../faults/sabotage.ts";
import {
  checkoutsFolder,
  enlarge,
  FILES,
  INSTALL,
  installing,
  LARGE_INSTALL,
  stepsFor,
  stock,
  within,
} from "./stocked.ts";

const stocked = (project, count) =>
  expect.poll(() => stock(project), { timeout: 60_000 }).toEqual({ worktrees: count, copies: count, passing: 0 });
const inode = (path) => statSync(path).ino;
const whereIs = ({ worktree }) => execFileSync(join(worktree, "node_modules/where"), { encoding: "utf8" }).trim();

test("a task takes what was made ahead, and nothing of an earlier task or its shell reaches it", async () => {
  const project = enlarge(await installing({ Setup: LARGE_INSTALL, Rebuild: "true" }));
  const first = await project.submit({ "src/a.txt": "landed\n" });
  const inFirst = { cwd: first.worktree };
  project.write(join(first.worktree, "notes.log"), "mine");
  project.git("update-index", "--skip-worktree", "many/1.txt", inFirst);
  const shell = spawn("sh", ["-c", "read _; echo stray > stray.txt"], { cwd: join(first.worktree, "src") });
  onTestFinished(() => void shell.kill());
  await project.pass(first);
  await stocked(project, 2);
  const ahead = within(project, ["Spares/Worktree*", "Spares/Copy*/Files/node_modules"]).map(inode);

  const second = await project.begin();

  const inSecond = { cwd: second.worktree };
  shell.stdin.end("\n");
  await once(shell, "exit");
  expect(ahead).toEqual(expect.arrayContaining([second.worktree, join(second.worktree, "node_modules")].map(inode)));
  expect([stepsFor(project, second), whereIs(second)]).toEqual([["true"], second.worktree]);
  expect(project.git("status", "--short", "--branch", "--ignored", inSecond)).toBe(
    `## ${second.branch}\n!! node_modules/`,
  );
  expect(project.git("ls-files", "-v", "many/1.txt", inSecond)).toBe("H many/1.txt");
  expect(project.git("reflog", inSecond)).not.toContain("checkout");
  expect(project.read(join(second.worktree, "src/a.txt"))).toBe("landed\n");
  expect(project.read(join(project.events("files.kept")[0].keptAt, "notes.log"))).toBe("mine");

  await stocked(project, 2);
  project.commit({ ".gitattributes": "src/* eol=crlf\n" });
  for (const copy of within(project, "Spares/Copy*")) project.write(join(copy, "Files/node_modules/yarn.lock"), "");
  const third = await project.begin();
  expect(["src/a.txt", "node_modules/yarn.lock"].map((path) => project.read(join(third.worktree, path)))).toEqual([
    "landed\r\n",
    "1\n",
  ]);

  await stocked(project, 2);
  for (const spare of within(project, "Spares/Worktree*")) project.write(join(spare, "src/stray.log"), "");
  expect(existsSync(join((await project.begin({ lane: "developer-2" })).worktree, "src/stray.log"))).toBe(false);

  // Spares are being made as this starts.
  const folder = checkoutsFolder(project);
  await project.ok("remove", "--yes");
  expect([existsSync(folder), project.git("worktree", "list").split("\n").length]).toEqual([false, 1]);
});

test("a supervisor makes spares while the CEO plans and keeps one at STOP, which `clean` frees", async () => {
  const files = { ...FILES, "README.md": "" };
  const made = await installing({ Setup: LARGE_INSTALL }, { files, agents: "ceo,developer,reviewer" });
  const project = script(enlarge(made), {
    plan: `await go; teamwork gates add test --command 'test -e .git'
      teamwork criteria add "It is there" --owner developer --check "ls T-0001.txt"
      teamwork task add developer "Make it"`,
    work: 'test "$(node_modules/where)" = "$PWD" && deliver',
  });
  const running = project.supervise(0, "Build a shop");
  await until(() => stock(project).worktrees === 2);
  project.note("go");
  await running;
  await stocked(project, 1);

  const { removed } = await project.ok("clean");

  expect(removed.filter(({ path }) => path.includes("/Spares/"))).toHaveLength(3);
  expect(within(project, "{Spares,Trash}/*")).toEqual([]);
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("tasks that start together share one install, and each builds for its own tree", async () => {
  const build = "mkdir -p out && cp src/a.txt out";
  const project = await installing({ Setup: [INSTALL, build], Rebuild: build });
  const together = await Promise.all(["developer-1", "developer-2"].map((lane) => project.begin({ lane })));
  project.commit({ "src/a.txt": "later\n" });
  const tasks = [...together, await project.begin()];

  expect(tasks.flatMap((task) => stepsFor(project, task)).filter((step) => step === INSTALL)).toHaveLength(1);
  expect(tasks.map(({ worktree }) => project.read(join(worktree, "out/a.txt")))).toEqual(["a\n", "a\n", "later\n"]);
});

test.each([
  ["names its checkout in a binary file", "printf '\\0%s' \"$PWD\" > node_modules/addon", "node_modules/addon"],
  ["changes a tracked file", 'echo "$PWD" > src/a.txt', "src/a.txt"],
  ["makes what no rebuild makes again", 'echo "$PWD" > out', "out"],
])("a set-up that %s runs for each task", async (_, step, file) => {
  const project = await installing({ Setup: `${INSTALL} && ${step}`, Rebuild: "true" });
  await project.begin();
  const second = await project.begin();
  expect(project.read(join(second.worktree, file))).toContain(second.worktree);
  expect(stepsFor(project, second).at(-1)).toContain(step);
});

test("what unreviewed code installed is given to no other task", async () => {
  const project = await installing({ Setup: `${INSTALL} && cp src/a.txt node_modules` });
  const first = await project.begin();
  project.commit({ "src/a.txt": "unreviewed\n" }, { cwd: first.worktree });
  rmSync(checkoutsFolder(project), { recursive: true });
  await project.ok("branch", "start", first.id, "--agent", "developer-1");
  const second = await project.begin();
  expect([first, second].map(({ worktree }) => project.read(join(worktree, "node_modules/a.txt")))).toEqual([
    "unreviewed\n",
    "a\n",
  ]);
});

test("a copied virtual environment runs its own Python, scripts and source", async () => {
  const module = "def main():\n    import sys; print(sys.prefix, __file__)\n";
  const link = `import pathlib, site, sys
pathlib.Path(site.getsitepackages()[0], "shop.pth").write_text(str(pathlib.Path("src").resolve()))
pathlib.Path(".venv/bin/shop").write_text(f"#!{sys.executable}\\nimport shop; shop.main()")`;
  const project = await installing(
    { Setup: "python3 -m venv --without-pip .venv && .venv/bin/python link.py && chmod +x .venv/bin/shop" },
    { files: { "src/shop.py": module, "link.py": link } },
  );
  await project.begin();
  const { id, worktree: cwd } = await project.begin();
  const said = execFileSync("sh", ["-c", ". .venv/bin/activate; shop"], { cwd, env: project.env, encoding: "utf8" });
  expect([said, stepsFor(project, { id })]).toEqual([`${cwd}/.venv ${cwd}/src/shop.py\n`, []]);
});

test("wherever a start is killed, its worktree is whole or is not there, and the next start ends the job", async () => {
  const project = await installing();
  project.configure({ LaneWip: 20 });
  await project.begin();
  const starting = async () => {
    const { task } = await project.ok("task", "add", "developer", "Work");
    return ["branch", "start", task.id, "--agent", "developer-1"];
  };
  const watched = "spawn,renameSync";
  const calls = await callsOf(project, watched, ...(await starting()));
  const first = calls.findIndex((call) => call.includes("/gitdir."));
  // From the checkout of its files on: each rename of the engine's own, and the git calls before the first.
  const points = [...calls.keys()].filter((at) => (at < first ? at >= first - 2 : /Spares|worktrees/.test(calls[at])));
  expect(points.length).toBeGreaterThan(5);

  for (const at of points) {
    const start = await starting();
    const cwd = join(checkoutsFolder(project), "Tasks", start[2]);
    const status = () => project.git("status", "--short", "--branch", { cwd });
    expect((await project.run(...start, sabotage(watched, "kill", at + 1))).exit).toBe(null);
    if (existsSync(cwd)) expect(status(), calls[at]).toBe(`## teamwork/Shop/${start[2]}`);
    breakLocks(project);
    const { task } = await project.ok(...start);
    expect([status(), whereIs(task)], calls[at]).toEqual([`## ${task.branch}`, cwd]);
  }
  // As if their holders had been silent for long.
  for (const lock of within(project, "Spares/*.lock")) utimesSync(lock, 0, 0);
  await project.ok("clean");
  expect(readdirSync(join(checkoutsFolder(project), "Spares"))).toEqual([]);
  expect(project.git("worktree", "list").split("\n")).toHaveLength(points.length + 3);
});
