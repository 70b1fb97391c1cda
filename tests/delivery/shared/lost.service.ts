import { renameSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { chain, define, shell, untilFile } from "../../automation/workflows/support.ts";
import { Cluster } from "../../support/cluster.ts";
import { joined, sharedTeam } from "./clones.ts";
import { machine, startWhole, until } from "./machines.ts";

// Each of these mostly waits for a machine to be given up.
vi.setConfig({ testTimeout: 300_000, maxConcurrency: 10 });

let cluster: Cluster;
beforeAll(async () => {
  cluster = await Cluster.create();
});
afterAll(() => cluster.remove());

const HALFWAY = `echo half > half.txt; teamwork commit --type feat --deliverable half --all; reach halfway; await go`;

async function pair(context, firstLanes, secondLanes) {
  const first = await sharedTeam(cluster.database(), { agents: "ceo,developer,reviewer" });
  const second = await joined(first);
  return [machine(first, context, firstLanes), machine(second, context, secondLanes)];
}

const lostRuns = (project) => project.events("lane.ended").filter(({ ending }) => ending === "lost");
const landed = (project) => project.events("task.closed").filter(({ mergeCommit }) => mergeCommit);
const filesOnRemote = (project) => project.git("ls-tree", "--name-only", "main", { cwd: project.remote }).split("\n");

test.concurrent("a dead machine's task and review go on under a supervisor that does not name their instances", async (context) => {
  const [dying, steady] = await pair(context, {
    work: `test $task = T-0001 || { ${HALFWAY}; }; deliver`,
    review: "reach reviewing; await go",
  });
  dying.configure({ LaneWip: 2 });
  for (const title of ["One", "Two"]) await dying.ok("task", "add", "developer", title);
  const victim = await dying.supervise("developer-1,reviewer-1");
  await steady.supervise("ceo");
  await Promise.all([dying.reaches("halfway"), dying.reaches("reviewing")]);

  await victim.die();
  await until(() => landed(steady).length === 2);

  expect(
    lostRuns(steady)
      .map(({ work }) => work)
      .sort(),
  ).toEqual(["review", "work"]);
  expect(filesOnRemote(steady)).toEqual(["README.md", "T-0001.txt", "T-0002.txt", "half.txt"]);
  expect(steady.said()).toContain(`The machine ${lostRuns(steady)[0].machine} is lost.`);
});

test.concurrent("a suspended machine's lane wakes to record and push nothing, while its name works elsewhere", async (context) => {
  // Its self-check is under way as the machine is suspended.
  const check = `touch $HOME/checking; until [ -e $HOME/go ]; do sleep 0.2; done; test -f stale.txt`;
  const late = `{ touch stale.txt; submit "${check}"; teamwork task next; } > "$HOME/answer" 2>&1; reach answered`;
  const [sleeper, steady] = await pair(
    context,
    { work: late },
    { work: "rm -f stale.txt; reach resumed; await go; deliver" },
  );
  await sleeper.ok("task", "add", "developer", "One");
  const suspended = await sleeper.supervise("developer-1");
  await steady.supervise("ceo,reviewer-1");
  await sleeper.reaches("checking");
  suspended.signal("SIGSTOP");
  await steady.reaches("resumed");

  // The lane wakes before the supervisor that would end it.
  sleeper.note("go");
  suspended.signal("SIGCONT", { butFirst: true });
  await sleeper.reaches("answered");
  suspended.signal("SIGCONT");
  await until(() => sleeper.said().includes("ended (lost)"));
  steady.note("go");
  await until(() => landed(steady).length === 1);

  expect(sleeper.read(join(sleeper.home, "answer"))).toMatch(/(was given up for lost.*){2}/s);
  expect(steady.events("task.submitted")).toHaveLength(1);
  expect(filesOnRemote(steady)).toEqual(["README.md", "T-0001.txt"]);
});

test.concurrent("another machine finishes a dead one's landing, and leaves its workflow's command to the person", async (context) => {
  const [dying, steady] = await pair(context);
  const hang = join(dying.folder, "hang.sh");
  dying.write(hang, 'if [ -e "$HOME/hang" ]; then touch "$HOME/$1"; sleep 300; fi\n');
  const task = await dying.submit({ "a.txt": "" });
  await dying.ok("gates", "add", "test", "--command", `test -f README.md && sh ${hang} landing`);
  define(dying, chain([shell("echo first >> log"), shell(`sh ${hang} driving; echo second >> log`)]));
  dying.note("hang");
  const work = [
    startWhole(
      dying,
      context,
      "review",
      task.id,
      "--by",
      "reviewer-1",
      "--result",
      "pass",
      "--evidence",
      "test -f a.txt",
    ),
    startWhole(dying, context, "workflow", "run", "chain"),
  ];
  await Promise.all([dying.reaches("landing"), dying.reaches("driving")]);

  await Promise.all(work.map((each) => each.die()));
  await steady.supervise("ceo");
  await until(() => landed(steady).length === 1 && steady.told().includes("W-0001"));

  expect(steady.told()).toContain("its step will run again from the start. Next: teamwork workflow continue W-0001");
  expect(steady.events("workflow.driven")).toHaveLength(1);

  await steady.ok("workflow", "continue", "W-0001");

  expect([dying.read("log"), steady.read("log")]).toEqual(["first\n", "second\n"]);
  expect(steady.events("workflow.ended")).toMatchObject([{ status: "done" }]);
});

test.concurrent("a workflow run that a dead machine left in a guard is finished by another", async (context) => {
  const [dying, steady] = await pair(context);
  const guard = shell('if [ -e "$HOME/hang" ]; then touch "$HOME/guarding"; sleep 300; fi');
  define(dying, chain([[]], { transitions: [{ from: "s0", to: "done", guard }] }));
  dying.note("hang");
  const driver = startWhole(dying, context, "workflow", "run", "chain");
  await dying.reaches("guarding");

  await driver.die();
  await steady.supervise("ceo");
  await until(() => steady.events("workflow.ended").length === 1);

  expect(steady.events("workflow.ended")).toMatchObject([{ status: "done" }]);
  expect(steady.said()).toContain("W-0001 has lost its driver, and goes on here.");
});

test.concurrent("a workflow run whose driver lives is left to it, though its machine has no supervisor", async (context) => {
  const [driving, steady] = await pair(context);
  define(driving, chain([shell("echo once >> log; until [ -e free ]; do sleep 0.2; done")]));
  await steady.supervise("ceo");
  const { done } = startWhole(driving, context, "workflow", "run", "chain");
  await untilFile(driving, "log");
  const [{ driver }] = driving.events("workflow.driven");
  const sql = (statement) => cluster.sql(driving.env.TEAMWORK_STORE, statement);
  const began = sql(`SELECT seen FROM teamwork.drivers WHERE driver = '${driver}'`);

  await vi.waitUntil(() => sql(`SELECT now() > '${began}'::timestamptz + interval '35 s'`) === "t", {
    timeout: 60_000,
    interval: 3000,
  });
  driving.write("free", "");

  expect((await done).exit).toBe(0);
  expect(driving.events("workflow.driven")).toHaveLength(1);
});

test.concurrent("a team moves to files past a dead machine but not a live one, and reviews and reworks what that submitted", async (context) => {
  const [staying, dying] = await pair(
    context,
    {
      review: `if test -f mended; then pass; else test -f T-0001.txt && teamwork review --result fail --findings "Mend it."; fi`,
      work: "touch mended; deliver",
    },
    { work: `test $task = T-0001 || { ${HALFWAY}; }; deliver` },
  );
  staying.configure({ LaneWip: 2 });
  for (const title of ["One", "Two"]) await staying.ok("task", "add", "developer", title);
  const victim = await dying.supervise("developer-1");
  await dying.reaches("halfway");
  expect((await staying.refused("store", "migrate", "--to", "file")).code).toBe("lanes-running");

  await victim.die();
  await staying.ok("store", "migrate", "--to", "file");
  delete staying.env.TEAMWORK_STORE;
  await staying.supervise("ceo,developer-1,reviewer-1");
  await until(() => landed(staying).length === 2);

  expect(lostRuns(staying)).toMatchObject([{ task: "T-0002" }]);
  expect(staying.events("review.ruled").map(({ result }) => result)).toContain("fail");
  expect(staying.git("ls-files").split("\n")).toEqual(["README.md", "T-0001.txt", "T-0002.txt", "half.txt", "mended"]);
});

test.concurrent("the person is told of a remote that is away, and of work for an instance that no machine runs", async (context) => {
  const project = machine(await sharedTeam(cluster.database(), { agents: "ceo,developer,reviewer" }), context, {
    work: "reach working; await go; deliver",
  });
  await project.ok("task", "add", "developer", "One");
  await project.supervise("ceo,developer-1");
  await project.reaches("working");

  renameSync(project.remote, `${project.remote}.away`);
  project.note("go");
  await until(() => project.told().includes("git could not fetch from origin. Make `git fetch origin`"));
  expect(project.events("lane.ended")).toMatchObject([{ yield: "excused" }]);
  renameSync(`${project.remote}.away`, project.remote);

  await until(() => project.told().includes("T-0001 waits for reviewer-1, which no supervisor runs."));
  expect((await project.run("status")).stdout).toContain("T-0001 waits for reviewer-1");
  expect(project.said()).not.toContain("failed its self-check");
});

test.concurrent("a supervisor that cannot fetch a new brief's branch waits for it", async (context) => {
  const [asking, steady] = await pair(context, {}, { plan: "reach planning; await go" });
  await steady.supervise("ceo");
  steady.git("remote", "set-url", "origin", `${steady.remote}.away`);

  await asking.ok("brief", "add", "Add a", "--branch", "one");
  await until(() => steady.told().includes("git could not fetch from origin."));
  steady.git("remote", "set-url", "origin", steady.remote);

  await steady.reaches("planning");
});

test.concurrent("with no supervisor left to record it, a dead machine's work reads as lost on another", async (context) => {
  const [dying, watching] = await pair(context, { work: "reach working; await go" });
  await dying.ok("task", "add", "developer", "One");
  define(dying, chain([shell("touch log; sleep 300")]));
  const work = [await dying.supervise("developer-1"), startWhole(dying, context, "workflow", "run", "chain")];
  await Promise.all([dying.reaches("working"), untilFile(dying, "log")]);
  const seen = async () => [
    (await watching.ok("status")).lanes.find(({ agent }) => agent === "developer-1").status,
    ...(await watching.ok("runs")).runs.map(({ status }) => status),
  ];
  expect(await seen()).toEqual(["running", "running", "running"]);
  expect((await watching.run("status")).stdout).toContain("a supervisor is running on m-");

  await Promise.all(work.map((each) => each.die()));

  await vi.waitFor(async () => expect(await seen()).toEqual(["lost", "lost", "lost"]), {
    timeout: 150_000,
    interval: 3000,
  });
  expect((await watching.run("status")).stdout).toContain("no supervisor is running");
});
