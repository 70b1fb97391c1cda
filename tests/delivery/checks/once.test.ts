import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

/** It notes each run that finds the project, so the try in an empty folder is not counted. */
const counted = (check) => `test -e README.md && echo >> "$HOME/runs" && ${check}`;
const runsOf = (project) => project.read(join(project.home, "runs")).length;

test("a gate's run answers for the self-check, the review and the landing, and STOP has one of its own", async () => {
  const project = await team({ agents: "ceo,developer,reviewer" });
  const suite = counted("test -e dist/a.txt");
  await project.ok("gates", "add", "build", "--command", "mkdir dist && cp *.* dist");
  await project.ok("gates", "add", "test", "--command", suite);
  await project.ok("brief", "add", "Add a.");
  for (const text of ["It is there", "It is built"]) await project.ok("criteria", "add", text, "--check", suite);
  expect(runsOf(project)).toBe(1);

  const task = await project.begin({ flags: ["--verify", suite] });
  project.commit({ "a.txt": "" }, { cwd: task.worktree });
  await project.selfcheck(task, { test: `${suite} -> all good` });
  await project.pass(task, { evidence: suite });
  expect(runsOf(project)).toBe(2);
  expect(project.events("run.reused")).toContainEqual(expect.objectContaining({ task: task.id, claimed: "all good" }));

  // Once from nothing, and once where the brief began.
  expect(await project.ok("verify")).toMatchObject({ verdict: "STOP" });
  expect(runsOf(project)).toBe(4);
  await project.ok("criteria", "reopen", "AC-1");
  await project.ok("verify");
  expect(runsOf(project)).toBe(6);
  await project.ok("tests", "run", "TS-0001", "--by", "reviewer", "--fresh");
  expect(runsOf(project)).toBe(7);
});

test("those who ask at once share one run, and a failure is tried again by whoever asks later", async () => {
  const project = await team();
  await project.ok("gates", "add", "test", "--command", counted('sleep 1 && test -e "$HOME/mended"'));
  await Promise.all([1, 2, 3].map(() => project.exits(1, "gates", "run")));
  expect(runsOf(project)).toBe(1);
  await project.exits(1, "gates", "run");
  expect(runsOf(project)).toBe(2);
});

test("a pass that may rest on the worktree's ignored files answers for nobody else", async () => {
  const project = await team({ files: { "README.md": "", ".gitignore": "secret.txt\n" } });
  const task = await project.begin();
  project.commit({ "a.txt": "" }, { cwd: task.worktree });
  project.write(join(task.worktree, "secret.txt"), "");
  await project.selfcheck(task, { test: "test -e secret.txt" });

  expect((await project.pass(task, { evidence: "test -e secret.txt", exit: 1 })).error.code).toBe("evidence-failed");
});
