import { existsSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { team } from "../../support/project.ts";

/** Holds a folder as a server holds a port, in a child that is slow to let go of it. */
const SERVER = `trap wait TERM; (trap 'wait; sleep 0.3; rmdir "$HOME/port"; exit' TERM; mkdir "$HOME/port" || exit 9; cat README.md; sleep 120 & wait) & wait $!`;

async function trying(DevCommand) {
  const project = await team();
  project.configure({ Worktree: { DevCommand } });
  onTestFinished(() => project.run("dev", "--stop"));
  return project;
}

test("dev runs one checkout at a time, and the old one has ended before the new one starts", async () => {
  const project = await trying(SERVER);
  const port = join(project.home, "port");
  const task = await project.begin();
  project.write(join(task.worktree, "README.md"), "from the task");
  project.write("README.md", "the user's edit");
  const first = await project.ok("dev", "developer", task.id);
  expect(first).toMatchObject({ running: true, target: task.id, worktree: task.worktree });
  await expect.poll(() => project.read(first.log)).toBe("from the task");

  expect((await project.exits(2, "dev", "T-0099")).error.code).toBe("unknown-task");
  const second = await project.ok("dev", "base");
  expect(second).toMatchObject({ running: true, stopped: task.id });
  expect(second.worktree).not.toContain(project.root);
  await expect.poll(async () => (await project.ok("dev")).output).toBe("# Shop");

  expect(await project.ok("dev", "--stop", { cwd: task.worktree })).toMatchObject({ stopped: "base" });
  expect(existsSync(port)).toBe(false);
  expect((await project.exits(3, "dev", "--stop")).error.code).toBe("dev-not-running");
});

test("racing starts take turns, and a command ends with its worktree", async () => {
  const project = await trying(SERVER);
  const task = await project.begin();
  const trials = await Promise.all([1, 2].map(() => project.ok("dev", task.id)));
  expect(trials.map(({ stopped }) => stopped).sort()).toEqual([task.id, undefined]);
  rmSync(task.worktree, { recursive: true });
  await expect.poll(async () => (await project.run("dev")).exit, { timeout: 10_000 }).toBe(3);
  expect(existsSync(join(project.home, "port"))).toBe(false);
});

test("a command that fails at once, or is not set, is a no", async () => {
  const project = await trying("echo no such script; exit 7");
  const error = await project.refused("dev", "main");
  expect(error).toMatchObject({ code: "dev-failed", detail: "no such script" });
  expect(error.message).toContain("exited 7");
  project.configure({ Worktree: { DevCommand: "" } });
  expect((await project.refused("dev", "base")).code).toBe("no-dev-command");
  expect((await project.exits(2, "dev", "../x")).error.code).toBe("bad-input");
});

test("branch setup links and sets up again, and shows a failure", async () => {
  const project = await team();
  project.write(".env", "A=1");
  project.configure({ Worktree: { Setup: 'echo ran >> "$HOME/setups"', Symlinks: [".env"] } });
  const task = await project.begin();
  rmSync(join(task.worktree, ".env"));
  await project.ok("branch", "setup", task.id);
  expect(lstatSync(join(task.worktree, ".env")).isSymbolicLink()).toBe(true);
  expect(project.read(join(project.home, "setups"))).toBe("ran\nran\n");
  project.configure({ Worktree: { Setup: "echo broken; false" } });
  const error = await project.refused("branch", "setup", { cwd: task.worktree });
  expect(error).toMatchObject({ code: "setup-failed", detail: expect.stringContaining("broken") });
});
