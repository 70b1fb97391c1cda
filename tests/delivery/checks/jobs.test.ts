import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { until } from "../../agents/supervisor/scripted.ts";
import { team } from "../../support/project.ts";

/** Leaves a command's result waiting to be fetched. */
async function leave(project, ...args) {
  await project.exits(5, ...args, "--wait", "0");
  await until(() => readdirSync(project.tree("Runtime/Jobs")).some((name) => name.endsWith(".json")));
}

test("a kept result is dropped once its criterion has changed", async () => {
  const project = await team();
  const criterion = (check) =>
    project.ok("criteria", "add", "It works", "--id", "AC-1", "--owner", "developer", "--check", check);
  const verify = ["criteria", "verify", "AC-1", "--by", "reviewer-1"];
  await project.ok("brief", "add", "Make it work");
  project.commit({ works: "" });
  await criterion("test -e works");
  await leave(project, ...verify);

  await criterion("false");

  await project.exits(1, ...verify, "--wait", "60");
});

test("a kept refusal is dropped once its task has changed, and --note - is text", async () => {
  const project = await team();
  const task = await project.begin({ flags: ["--paths", "src/**"] });
  project.commit({ "a.txt": "a\n" }, { cwd: task.worktree });
  const selfcheck = ["selfcheck", task.id, "--by", task.owner, "--test", "test -e .git", "--note", "-"];
  await leave(project, ...selfcheck);

  await project.ok("task", "set", task.id, "--paths", "a.txt");

  await project.ok(...selfcheck, "--wait", "60", { input: "Not this." });
  expect((await project.ok("review", task.id, "--by", "reviewer-1", "--packet")).packet.submission.note).toBe("-");
});

test("a kept pass of a command that names no subject is dropped once a check or the set-up has changed", async () => {
  const project = await team();
  await project.ok("gates", "add", "test", "--command", "test -e .git");
  await leave(project, "gates", "run");

  await project.ok("gates", "setup", "false");

  await project.exits(1, "gates", "run", "--wait", "60");
});

test("a kept refusal is dropped once the gate that caused it has changed", async () => {
  const project = await team();
  await project.ok("gates", "add", "test", "--command", "test -e README.md && ! test -e a.txt");
  const task = await project.begin();
  project.commit({ "a.txt": "a\n" }, { cwd: task.worktree });
  const selfcheck = ["selfcheck", task.id, "--by", task.owner, "--test", "test -e .git", "--note", "Done."];
  await leave(project, ...selfcheck);

  await project.ok("gates", "add", "test", "--command", "test -e .git");

  await project.ok(...selfcheck, "--wait", "60");
});
