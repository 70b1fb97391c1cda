import { existsSync, statSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { sha256 } from "../../../engine/digest.ts";
import { team } from "../../support/project.ts";

async function withGates(gates) {
  const project = await team();
  for (const [name, command] of Object.entries(gates)) await project.ok("gates", "add", name, "--command", command);
  return project;
}

/** A child that answers on a socket of its own for as long as it lives, which shows its end without a process id. */
const LINGERER = `node -e 'require("net").createServer().listen(process.env.HOME + "/alive")' & until [ -S "$HOME/alive" ]; do sleep 0.05; done`;

async function expectEnded(project) {
  const answers = () =>
    new Promise((settle) => {
      const socket = connect(join(project.home, "alive"), () => settle(!!socket.destroy()));
      socket.on("error", () => settle(false));
    });
  await vi.waitFor(async () => expect(await answers()).toBe(false), 20_000);
}

test("every gate runs; one that is missing or times out is no pass, and its log is bounded", async () => {
  const project = await withGates({
    missing: "no-such-tool",
    loud: "yes a line of output | head -c 5000000; echo the end; exit 3",
    fine: "test -e .git",
  });
  const { runs } = await project.exits(1, "gates", "run");
  expect(runs.map(({ exit }) => exit)).toEqual([127, 3, 0]);
  expect(runs[1].tail).toMatch(/the end$/);
  expect(statSync(project.tree(`Runtime/Logs/${runs[1].run}.log`)).size).toBeLessThan(500_000);

  await project.ok("gates", "add", "slow", "--command", "trap 'exit 0' TERM; sleep 600 & wait");
  expect((await project.exits(1, "gates", "run", "slow", "--timeout", "0.2")).runs).toMatchObject([{ timedOut: true }]);
  await project.refused("gates", "rm", "slow", "--by", "developer-1");
  await project.ok("gates", "rm", "slow");
  expect((await project.ok("gates", "list")).gates).toHaveLength(3);
});

test("a run's children end with it, and with the engine when that is killed", async () => {
  const project = await withGates({ leaves: LINGERER });
  await project.ok("gates", "run");
  await expectEnded(project);

  await project.ok("gates", "add", "leaves", "--command", `rm "$HOME/alive"; ${LINGERER}; touch "$HOME/up"; wait`);
  const { child, done } = project.start("gates", "run");
  await vi.waitFor(() => expect(existsSync(join(project.home, "up"))).toBe(true), 60_000);
  child.kill("SIGKILL");
  await done;
  await expectEnded(project);
});

test("a run inherits no model key or git-host token, unless PassEnv names it", async () => {
  const project = await withGates({ env: 'env > "$HOME/env"' });
  project.configure({ PassEnv: ["GROQ_API_KEY"] });
  const hidden = [
    "ANTHROPIC_API_KEY",
    "OPENAI_API_KEY",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "GH_TOKEN",
    "GITLAB_TOKEN",
    "AWS_SECRET_ACCESS_KEY",
    "ARM_CLIENT_SECRET",
  ];
  const kept = ["DATABASE_URL", "GROQ_API_KEY"];
  await project.ok("gates", "run", { env: Object.fromEntries([...hidden, ...kept].map((name) => [name, "made-up"])) });
  expect(
    project
      .read(join(project.home, "env"))
      .match(/^\w+(?==made-up$)/gm)
      .sort(),
  ).toEqual(kept);
});

test("a gate that passed is not run again until its tree, command or set-up changes, or --fresh", async () => {
  const project = await withGates({ count: 'printf x >> "$HOME/count"' });
  const runsAfter = async (...flags) => {
    await project.ok("gates", "run", ...flags);
    return project.read(join(project.home, "count")).length;
  };
  expect([await runsAfter(), await runsAfter(), await runsAfter("--fresh")]).toEqual([1, 1, 2]);
  project.configure({ Worktree: { Setup: "true" } });
  expect(await runsAfter()).toBe(3);
  await project.ok("gates", "add", "count", "--command", 'printf y >> "$HOME/count"');
  expect(await runsAfter()).toBe(4);
  await project.land({ "a.txt": "a\n" });
  expect(await runsAfter()).toBe(5);
});

test("MaxParallelRuns queues runs", async () => {
  const project = await withGates({ alone: 'mkdir "$HOME/busy" && sleep 0.2 && rmdir "$HOME/busy"' });
  project.configure({ MaxParallelRuns: 1 });
  const results = await Promise.all([1, 2, 3].map(() => project.ok("gates", "run", "--fresh")));
  expect(new Set(results.map(({ runs }) => runs[0].run)).size).toBe(3);
});

test("an artifact is hashed and kept with the run, beside its baseline and replay", async () => {
  const project = await team();
  await project.ok("tests", "add", "--layer", "unit", "--command", "test -e README.md && printf 42 > speed.txt");
  const flags = ["--artifact", "speed.txt", "--baseline", "40", "--replay", "make speed"];
  const [run] = (await project.ok("tests", "run", "TS-0001", "--by", "developer-1", ...flags)).runs;
  expect(run).toMatchObject({ baseline: "40", replay: "make speed", artifacts: [{ sha256: sha256("42") }] });
  expect(project.read(project.tree(run.artifacts[0].keptAt))).toBe("42");
});

test("a run that outlasts --wait goes on, and only the same request on the same work gets its result", async () => {
  const project = await team();
  const task = await project.submit({ a: "1" });
  const evidence = 'test -e a || exit 1; until [ -f "$HOME/go" ]; do sleep 0.05; done; grep 2 a';
  const review = (exit, wait) => project.pass(task, { evidence, exit, flags: ["--wait", wait] });
  expect((await review(5, "0.1")).error.code).toBe("still-running");
  await review(5, "0");
  project.write(join(project.home, "go"), "");
  await vi.waitFor(() => expect(project.events("review.released")).toHaveLength(1), 60_000);
  expect(project.events("run.recorded").filter(({ purpose }) => purpose === "review")).toHaveLength(1);

  project.commit({ a: "2" }, { cwd: task.worktree });
  await project.selfcheck(task);
  await review(5, "0");
  expect((await review(0, "100")).task.status).toBe("done");
});
