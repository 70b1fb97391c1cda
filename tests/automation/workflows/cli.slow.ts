import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project, team } from "../../support/project.ts";
import { agent, chain, define, human, note, shell, slot, until, untilFile } from "./support.ts";

const hold = (name) => `touch ${name}-begun; until [ -e ${name}-free ]; do sleep 0.02; done`;

test("validate, graph and a dry run need no team, and execute nothing", async () => {
  const folder = new Project();
  define(folder, chain([shell("touch ran"), human("Go?")]));
  expect(await folder.ok("workflow", "validate", "chain")).toMatchObject({ valid: true, states: 3 });
  expect((await folder.ok("workflow", "graph", "chain")).mermaid).toMatch('n0["s0"]');
  expect(await folder.ok("workflow", "run", "chain", "--dry-run")).toMatchObject({ dryRun: true, finalState: "done" });
  expect(existsSync(join(folder.root, "ran"))).toBe(false);

  define(
    folder,
    chain([
      { kind: "workflow", options: { name: "chain" } },
      { kind: "workflow", options: { name: "bugfix" } },
    ]),
  );
  const { exit, stdout } = await folder.run("workflow", "validate", ".agents/workflows/chain.yaml");
  expect(exit).toBe(1);
  expect(stdout).toMatch(
    /^\.agents\/workflows\/chain.yaml:8: chain would call itself\n.*:13: bugfix needs a value for bug/,
  );
  expect(stdout).toMatch("`teamwork workflow validate`, with no file, shows how to write one");
  expect((await folder.exits(2, "workflow", "run", "chain")).error.code).toBe("invalid-workflow");
});

test("help leads to a short guide, whose example is valid", async () => {
  const folder = new Project();
  expect((await folder.run("workflow", "--help")).stdout).toMatch(/validate .* show how to write one/);
  const { stdout: guide } = await folder.run("workflow", "validate");
  expect(guide.length).toBeLessThan(2500);
  folder.write("example.yaml", /```yaml\n(.*?)```/s.exec(guide)[1]);
  expect(await folder.ok("workflow", "validate", "example.yaml")).toMatchObject({ name: "until-green" });
});

test("a command reads its run, task and trigger as data, and a blocked task is the next step", async () => {
  const shop = await team();
  const definition = chain([agent("developer", "Work"), shell(`echo ${["run", "task", "trigger"].map(slot)} > seen`)]);
  const trigger = "$(touch hit); `touch hit`";
  definition.transitions[0].trigger = trigger;
  define(shop, definition);
  await shop.exits(4, "workflow", "run", "chain");
  await shop.ok("task", "set", "T-0001", "--status", "blocked", "--reason", "No key");
  expect((await shop.run("status")).stdout).toMatch("which is blocked: No key. Next: teamwork task set T-0001");
  await shop.ok("task", "set", "T-0001", "--status", "done", "--force", "for the test");
  await shop.ok("workflow", "continue", "W-0001");
  expect([shop.read("seen"), existsSync(join(shop.root, "hit"))]).toEqual([`W-0001,T-0001,${trigger}\n`, false]);
  expect((await shop.run("workflow", "trace", "W-0001")).stdout).toMatch(`s1, on ${trigger}`);
});

test("a watch waits for a run by its id or a part of its label, and is listed until it is taken back", async () => {
  const shop = await team();
  define(shop, chain([note("Done")]));
  const mine = ["--for", "me"];
  const run = (...flags) => shop.ok("workflow", "run", "chain", ...flags);
  await run("--label", "Nightly build");
  expect(await shop.ok("watch", "night", ...mine)).toMatchObject({ watched: ["W-0001"] });
  expect(await shop.ok("watch", "release-7", ...mine)).toMatchObject({ watched: [], awaited: ["release-7"] });
  await run("--label", "Weekly");
  await run("--run-id", "release-7");
  await run("--label", "Tonight");
  expect((await shop.run("watch", ...mine)).stdout).toMatch(
    /\nW-0003 .*\nrelease-7 .*\nW-0001 .*\n.*: night, release-7\n$/,
  );

  await shop.ok("unwatch", "night", ...mine);
  await run("--label", "Nightly again");
  expect(await shop.ok("watch", ...mine)).toMatchObject({ watched: ["release-7"], awaited: ["release-7"] });
  expect((await shop.ok("watch", "--for", "another")).runs).toEqual([]);
});

test("a command may call teamwork, and run another workflow, with a single slot", async () => {
  const shop = await team();
  shop.configure({ MaxParallelRuns: 1 });
  await shop.ok("gates", "add", "test", "--command", "test -e .git");
  const calling = (words) => chain([shell(`node "$TEAMWORK_CLI" ${words}`)]);
  define(shop, { ...calling("gates run"), name: "inner" });
  define(shop, calling("workflow run inner"));
  expect((await shop.ok("workflow", "run", "chain")).status).toBe("done");
  expect(shop.events("run.recorded").map(({ purpose }) => purpose)).toEqual(["gate", "workflow", "workflow"]);
});

test("commands count against MaxParallelRuns, and leave a place for the gate that they wait for", async () => {
  const shop = await team();
  shop.configure({ MaxParallelRuns: 2 });
  await shop.ok("gates", "add", "test", "--command", "test -e .git");
  const action = shell('echo in >> ../log; node "$TEAMWORK_CLI" gates run --fresh && echo out >> ../log');
  const nodes = [{ id: "both", type: "parallel", actions: [action, action] }];
  define(shop, { name: "pair", kind: "transition-flow", initialNode: "both", terminalNodes: ["both"], nodes });
  await shop.ok("workflow", "run", "pair");
  expect(shop.read("../log")).toBe("in\nout\nin\nout\n");
});

test("a run ships where that is the release engineer's, and with no remote passes only if it says so", async () => {
  const shop = await team({ agents: "ceo,release-engineer,developer,reviewer" });
  await shop.ok("gates", "add", "test", "--command", "test -e .git");
  define(shop, chain([{ kind: "ship", options: { ifRemote: true } }, { kind: "ship" }]));
  expect(await shop.exits(1, "workflow", "run", "chain")).toMatchObject({ finalState: "s1" });
  shop.git("init", "--quiet", "--bare", "../remote.git");
  shop.git("remote", "add", "origin", "../remote.git");
  define(shop, chain([{ kind: "ship" }, shell('node "$TEAMWORK_CLI" ship --by "$TEAMWORK_SHIPPER"')]));
  await shop.ok("workflow", "run", "chain");
  expect(shop.git("ls-remote", "origin")).toContain(shop.git("rev-parse", "main"));
});

test("variables reach a command as they were given, also after a pause, and only listed environment does", async () => {
  const shop = await team();
  const x = `it's "q" \`touch hit\` $(touch hit) ; ${slot("runId")} a@example.org ${shop.home}/x\nnext`;
  const write = (file) => shell(`printf '%s|%s|%s|%s' "$x" "$REGION" "$OTHER" "$state" > ${file}`);
  const texts = note(`${slot("env.REGION")} ${slot("env.MY_TOKEN")}`);
  const more = { vars: { x: "" }, env: { allow: ["REGION", "MY_TOKEN", "UNUSED"] } };
  define(shop, chain([write("before"), human("Go?", ["yes"]), [write("after"), texts]], more));
  const env = { REGION: "north", OTHER: "hidden", MY_TOKEN: "hush", UNUSED: "unspoken" };

  const { exit, stdout } = await shop.run("workflow", "run", "chain", "--vars", JSON.stringify({ x }), { env });
  expect([exit, JSON.parse(stdout)]).toMatchObject([4, { runId: "W-0001", status: "waiting", finalState: "s1" }]);
  define(shop, chain([shell("false")]));
  expect((await shop.exits(2, "answer", "W-0001", "no")).error.code).toBe("unusable-answer");
  expect((await shop.ok("answer", "W-0001", "yes", { env })).run).toMatchObject({
    status: "done",
    note: "north [secret]",
  });
  expect([shop.read("before"), shop.read("after")]).toEqual([`${x}|north||s0`, `${x}|north||s2`]);
  expect(existsSync(join(shop.root, "hit"))).toBe(false);
  expect(shop.read(shop.tree("Ledger.jsonl"))).not.toMatch(/hush|unspoken/);
  expect((await shop.exits(2, "workflow", "run", "chain", "--vars", '{"PATH":"x"}')).error.code).toBe(
    "unknown-variable",
  );
  expect(await shop.exits(1, "workflow", "run", "chain")).toMatchObject({ status: "failed", finalState: "s0" });
  expect((await shop.run("workflow", "trace", "W-0002")).stdout).toMatch(
    "shell failed: false (R-0003, failed with exit 1)",
  );
  expect(await shop.ok("trace", "W-0002")).toEqual({ id: "W-0002", ...(await shop.ok("workflow", "trace", "W-0002")) });
});

test("killed in any state, guard or exit action, a run repeats nothing that had finished", async () => {
  const shop = await team();
  // A killed command keeps its slot for a while.
  shop.configure({ MaxParallelRuns: 8 });
  const places = ["enter", "guard", "exit", "child", "end"];
  const step = (place) => shell(`[ "$stop" != ${place} ] || { ${hold("$stop")}; }; echo ${place} >> "$stop.log"`);
  define(shop, chain([step("child")], { name: "inner", vars: { stop: null } }));
  const definition = chain(
    [step("enter"), { kind: "workflow", options: { name: "inner", vars: { stop: slot("vars.stop") } } }],
    { vars: { stop: null } },
  );
  definition.transitions[0].guard = step("guard");
  definition.states[0].onExit = [step("exit")];
  definition.states[2].onEnter = [step("end")];
  define(shop, definition);

  for (const stop of places) {
    const { child, done } = shop.start(
      "workflow",
      "run",
      "chain",
      "--run-id",
      stop,
      "--vars",
      JSON.stringify({ stop }),
    );
    await untilFile(shop, `${stop}-begun`);
    child.kill("SIGKILL");
    await done;
  }
  // Without its heartbeat, a run is lost at once.
  rmSync(shop.tree("Runtime"), { recursive: true });
  expect((await shop.ok("runs")).runs.filter(({ root }) => !root).map(({ status }) => status)).toEqual(
    places.map(() => "lost"),
  );
  for (const stop of places) shop.write(`${stop}-free`, "");
  await Promise.all(places.map((stop) => shop.ok("workflow", "continue", stop)));
  for (const stop of places) expect(shop.read(`${stop}.log`)).toBe(`${places.join("\n")}\n`);
});

test("of several that continue one run, one executes its action and the rest say that it is running", async () => {
  const shop = await team();
  define(shop, chain([agent("developer", "Work"), shell(`echo once >> log; ${hold("it")}`)]));
  expect((await shop.exits(4, "workflow", "run", "chain")).waitingFor).toEqual([{ task: "T-0001", text: "Work" }]);
  const records = shop.records().length;
  await shop.exits(4, "workflow", "continue", "W-0001");
  expect(shop.records()).toHaveLength(records);
  await shop.ok("task", "set", "T-0001", "--status", "done", "--force", "for the test");

  const exits = [];
  const racers = [1, 2, 3].map(async () => exits.push((await shop.run("workflow", "continue", "W-0001")).exit));
  await until(() => expect(exits).toEqual([5, 5]));
  shop.write("it-free", "");
  await Promise.all(racers);
  expect([exits, shop.read("log")]).toEqual([[5, 5, 0], "once\n"]);
});

test("the pulse moves a run on once its task has landed, and the gates run on the base", async () => {
  const shop = await team();
  await shop.ok("gates", "add", "test", "--command", "test -e work.txt");
  define(shop, chain([agent("developer", "Work"), { kind: "gates", options: { against: "base" } }]));
  await shop.exits(4, "workflow", "run", "chain");
  const { task } = await shop.ok("branch", "start", "--agent", "developer-1", "--task", "T-0001");
  shop.commit({ "work.txt": "x" }, { cwd: task.worktree });
  await shop.pass((await shop.selfcheck(task)).task);
  await shop.exits(3, "pulse", "--tend");
  await until(() => expect(shop.events("workflow.ended")).toMatchObject([{ status: "done" }]));
  expect((await shop.ok("workflow", "trace", "W-0001")).trail[1].actions[0].text).toMatch("test passed");
});

test("a background run is its owner's until another watches it, and can be cancelled and put away", async () => {
  const shop = await team();
  define(shop, chain([shell(hold("it")), shell("touch later")]));
  const [one, two] = [{ env: { TEAMWORK_OWNER: "one" } }, { env: { CODEX_THREAD_ID: "two" } }];
  expect(await shop.ok("workflow", "run", "chain", "--async", "--label", "nightly", one)).toMatchObject({
    status: "running",
  });
  await untilFile(shop, "it-begun");
  expect((await shop.ok("runs", one)).runs).toMatchObject([
    {
      runId: "W-0001",
      owner: "one",
      label: "nightly",
      state: "s0",
      graph: { initial: "s0" },
      trail: [{ state: "s0" }],
    },
  ]);
  expect((await shop.ok("runs", two)).runs).toEqual([]);
  for (const flag of ["--everyone", "--project"]) expect((await shop.ok("runs", flag, two)).total).toBe(1);
  for (const name of ["nightly", "."]) expect((await shop.ok("watch", name, two)).watched).toEqual(["W-0001"]);
  expect((await shop.ok("runs", "--for", "two")).runs).toMatchObject([{ watched: true }]);
  await shop.ok("unwatch", "W-0001", two);
  expect((await shop.ok("runs", two)).runs).toEqual([]);

  await shop.ok("workflow", "cancel", "W-0001", "--reason", "Not tonight");
  await until(() => expect(shop.events("run.recorded")).toMatchObject([{ exit: 143 }]));
  expect((await shop.run("runs")).stdout).toMatch(/W-0001 +chain +one +nightly +cancelled +s0 +\d+ s +Not tonight/);
  expect((await shop.exits(1, "workflow", "continue", "W-0001")).status).toBe("cancelled");
  expect(existsSync(join(shop.root, "later"))).toBe(false);
  expect((await shop.ok("workflow", "clean")).cleaned).toEqual(["W-0001"]);
  shop.write(".agents/workflows/wide.yaml", Buffer.from("\ufeffname: wide", "utf16le"));
  const { workflows, runs } = await shop.ok("workflow", "list");
  expect([workflows.map(({ name }) => name), runs]).toEqual([
    ["bugfix", "chain", "feature", "implement", "review", "wide"],
    [],
  ]);
  expect((await shop.refused("workflow", "run", "chain", "--run-id", "W-0001")).code).toBe("run-exists");
});
