import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { scripted } from "../../agents/supervisor/scripted.ts";
import { expectNothingLeft, OBEDIENT } from "./lanes.ts";
import { agent, chain, define, shell, until, untilFile } from "./support.ts";

async function gated(lanes = OBEDIENT, options = {}) {
  const shop = await scripted(lanes, options);
  await shop.ok("gates", "add", "test", "--command", "test -e README.md");
  shop.configure({ NotifyCommand: 'echo "$TEAMWORK_EVENT: $TEAMWORK_MESSAGE" >> ../notified' });
  return shop;
}

const start = (shop, name, vars = {}) => shop.exits(4, "workflow", "run", name, "--vars", JSON.stringify(vars));

test("review ends in one list that weighs both reports, and nothing lands", async () => {
  const shop = await gated(OBEDIENT, { agents: "ceo,architect,reviewer" });
  expect((await start(shop, "review")).next).toBe("teamwork run");

  const { report } = await shop.supervise(0);

  expect(report).toMatch(/^# Done\n\nW-0001 \(review\) is done.*teamwork task show T-0003/);
  expect(report).not.toMatch(/criterion|landed/);
  expect((await shop.ok("task", "show", "T-0003")).reportText).toBe(
    "Found by T-0003\nRead: Found by T-0001\nRead: Found by T-0002",
  );
  expect(shop.runs().slice(0, 2).sort()).toEqual(["reviewer-1 work T-0001", "reviewer-2 work T-0002"]);
  expect(shop.read("../notified")).toMatch(/^workflow: W-0001 \(review\) is done/);
  await expectNothingLeft(shop);
});

test.each([
  ["implement", { goal: "Tips" }, "feat: tips"],
  ["bugfix", { bug: "Tips" }, "fix: tips"],
])("%s lands one commit, and the run exits 0", async (name, vars, subject) => {
  const shop = await gated();
  await start(shop, name, vars);
  expect((await shop.supervise(0)).why).toMatch(`W-0001 (${name}) is done`);
  await expectNothingLeft(shop, [subject]);
});

test("feature shows its plan, revises it for a reason, builds, ships and takes a score", async () => {
  const shop = await gated();
  shop.git("init", "--quiet", "--bare", "../remote.git");
  shop.git("remote", "add", "origin", "../remote.git");
  await start(shop, "feature", { goal: "Tips" });

  const { report, reasons } = await shop.supervise(4);
  expect(report).toMatch(/Found by T-0001\n.*1\. build/);
  expect(reasons.map(({ code }) => code)).toEqual(["question-open"]);
  await shop.up();
  const answer = async (asked, text) => {
    await until(() => expect(shop.events("question.asked").at(-1).text).toMatch(asked));
    await shop.ok("answer", "W-0001", text);
  };
  await answer("Found by T-0001", "revise: use cents");
  await answer(
    /Read: Found by T-0001\n.*Their reason: use cents|Their reason: use cents\n.*Read: Found by T-0001/,
    "build",
  );
  await answer("Ship it?", "ship");
  await until(() => expect(shop.events("question.asked")).toHaveLength(4));
  await shop.ok("down");
  expect((await shop.run("ask", "list")).stdout).toMatch(/\n {2}- 0\n {2}- 1\n/);
  expect((await shop.ok("answer", "W-0001", "5")).run).toMatchObject({ note: "Failure class none, score 5 of 5" });

  expect(shop.read("T-0003.md")).toMatch("Read: Found by T-0002");
  expect(shop.git("ls-remote", "origin")).toContain(shop.git("rev-parse", "main"));
  await expectNothingLeft(shop, ["feat: tips"]);
});

test("a supervisor stays for a slow step, and a run that then fails is put to the person", async () => {
  const shop = await gated();
  const [task, slow] = [agent("developer", "Look", { report: true, noReview: true }), shell("sleep 1.5")];
  define(shop, chain([task, slow, task]));
  await start(shop, "chain");
  await shop.ok("task", "set", "T-0001", "--status", "done", "--force", "for the test");
  define(shop, chain([task], { name: "dropped" }));
  await start(shop, "dropped");
  const { task: dropped } = await shop.ok("task", "set", "T-0002", "--status", "dropped", "--reason", "Not now");
  expect(dropped.next).toBe("teamwork workflow continue W-0002");

  const { report } = await shop.supervise(4);

  expect(shop.events("workflow.ended")).toMatchObject([{ status: "failed" }, { runId: "W-0001", status: "done" }]);
  expect(report).toMatch(/W-0002 \(dropped\) has failed.*Not now.*\n {2}`teamwork workflow trace W-0002`/);
  expect(shop.read("../notified")).toMatch(/^workflow: W-0002 .* Next: teamwork workflow trace W-0002\n/);
  expect((await shop.ok("status")).workflows).toMatchObject([{ fix: "teamwork workflow trace W-0002" }]);
});

test("a supervisor takes over a run that was cut off in a guard, and leaves a command to the person", async () => {
  const shop = await gated();
  // A killed command keeps its slot for a while.
  shop.configure({ MaxParallelRuns: 8 });
  const once = (name) => shell(`echo ran >> ${name}.log; [ -e free ] || sleep 60`);
  define(shop, chain([once("action")], { name: "action" }));
  define(shop, chain([[]], { name: "guard", transitions: [{ from: "s0", to: "done", guard: once("guard") }] }));
  for (const name of ["action", "guard"]) {
    const { child, done } = shop.start("workflow", "run", name, "--run-id", name);
    await untilFile(shop, `${name}.log`);
    child.kill("SIGKILL");
    await done;
  }
  shop.write("free", "");
  // Without its heartbeat, a run is lost at once.
  rmSync(shop.tree("Runtime/Workflows"), { recursive: true });
  expect((await shop.run("status")).stdout).toMatch(/cut off.* Next: teamwork workflow continue guard/);

  const { report } = await shop.supervise(4);

  expect([shop.read("action.log"), shop.read("guard.log")]).toEqual(["ran\n", "ran\nran\n"]);
  expect(report).toMatch("`teamwork workflow continue action`");
  expect(shop.read("../notified").match(/continue action/g)).toHaveLength(1);
});

test("a supervisor that a workflow's command starts does not wait for that workflow", async () => {
  const shop = await gated();
  const run = `node "$TEAMWORK_CLI" run --host command --lane-command "${shop.host.at(-1)}"`;
  await shop.ok("task", "add", "developer", "Look", "--report", "--no-review");
  define(shop, chain([shell(`${run} >/dev/null; true`)]));
  await shop.ok("workflow", "run", "chain");
  expect(shop.events("task.closed")).toHaveLength(1);
});
