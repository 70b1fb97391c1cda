import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decideCancel } from "../../engine/team/workflows/control.ts";
import { trailOf } from "../../engine/team/workflows/trail.ts";
import { agent, chain, human, MemoryRun, note, shell, slot } from "../automation/workflows/support.ts";
import { REPOSITORY } from "../support/project.ts";

const untilGreen = {
  name: "until-green",
  iterationBound: 3,
  initialState: "lint",
  terminalStates: ["done"],
  states: [
    { id: "lint", onEnter: [shell("lint")] },
    { id: "repair", onEnter: [agent("developer", `Make the linter pass (${slot("iteration")})`)] },
    { id: "done" },
  ],
  transitions: [
    { from: "lint", to: "done", guard: { kind: "action-ok" } },
    { from: "lint", to: "repair" },
    { from: "repair", to: "lint" },
  ],
};

test("a failure that a guard tests takes the next transition, and a task's result moves the run on", () => {
  const flow = new MemoryRun(untilGreen, { passes: (_, run) => run.visits.lint === 2 });
  expect(flow.team.state.tasks.get("T-0001")).toMatchObject({ role: "developer", title: "Make the linter pass (1)" });
  expect(flow.close().states).toEqual(["lint", "repair", "lint", "done"]);
  expect(flow.run.status).toBe("done");
  expect(flow.team.state.workflows.open).toEqual({});
});

test("a loop fails at its bound, and a dropped task fails its action", () => {
  const flow = new MemoryRun(untilGreen, { passes: () => false }).close().close().close();
  expect(flow.executed).toHaveLength(3);
  expect(flow.run).toMatchObject({ status: "failed", note: "lint was entered 3 times, which is the iterationBound." });
  expect(new MemoryRun(untilGreen, { passes: () => false }).close("dropped").run.note).toMatch("T-0001 is dropped");
});

test.each([
  [undefined, undefined, "failed"],
  ["continue", undefined, "done"],
  [undefined, "continue", "done"],
  ["fail", "continue", "failed"],
])("onError %s under defaultOnError %s ends as %s", (onError, defaultOnError, status) => {
  const flow = new MemoryRun(chain([[shell("false", { onError }), shell("after")]], { defaultOnError }));
  expect([flow.run.status, flow.executed.includes("after")]).toEqual([status, status === "done"]);
});

test("guards are tried in order, then the exit actions run, and a failure state fails the run", () => {
  const flow = new MemoryRun({
    ...{ name: "order", initialState: "constructor", terminalStates: ["done"], failureStates: ["bad"] },
    states: [{ id: "constructor", onEnter: [shell("in")], onExit: [shell("out")] }, { id: "done" }, { id: "bad" }],
    transitions: [shell("false"), shell("second"), shell("third")].map((guard, at) => {
      return { from: "constructor", to: at === 1 ? "bad" : "done", guard };
    }),
  });
  expect(flow.executed).toEqual(["in", "false", "second", "out"]);
  expect(flow.run).toMatchObject({ status: "failed", state: "bad" });
});

test("a parallel node starts all of its actions and joins them, and a decision tests the node before it", () => {
  const flow = new MemoryRun({
    ...{ name: "flow", kind: "transition-flow", initialNode: "gate", terminalNodes: ["good", "mixed"] },
    nodes: [
      { id: "gate", type: "gate" },
      { id: "both", type: "parallel", actions: [agent("developer", "A"), agent("tester", "B"), shell("false")] },
      ...[{ id: "judge", type: "decision" }, { id: "good" }, { id: "mixed" }],
    ],
    edges: [
      ...[
        { from: "gate", to: "both" },
        { from: "both", to: "judge" },
      ],
      ...[
        { from: "judge", to: "good", condition: "action-ok" },
        { from: "judge", to: "mixed" },
      ],
    ],
  });
  expect([flow.team.state.tasks.all().map(({ id }) => id), flow.executed]).toEqual([
    ["T-0001", "T-0002"],
    ["gates", "false"],
  ]);
  expect(flow.close("done", "T-0002").run.state).toBe("both");
  expect(flow.close().states).toEqual(["gate", "both", "judge", "mixed"]);
});

test("an answer that is no choice, or is relayed where only the person counts, is asked for again", () => {
  const flow = new MemoryRun(chain([human("Go?", ["yes", "no"], { personOnly: true })]));
  expect(Object.keys(flow.answer("perhaps").answer("yes", "ceo").team.state.questions)).toEqual(["Q-0003"]);
  expect(flow.answer("YES").run.status).toBe("done");
});

const child = chain([[note(slot("vars.who")), human("Go?"), shell("last")]], { name: "child", vars: { who: null } });
const parent = chain([{ kind: "workflow", options: { name: "child", vars: { who: `for ${slot("runId")}` } } }]);

test("a child's ending is its parent's result", () => {
  const flow = new MemoryRun([parent, child]);
  expect(flow.team.state.workflows.open["W-0002"]).toMatchObject({ root: "W-0001", note: "for W-0001" });
  expect(flow.answer("go").run.status).toBe("done");
  expect(new MemoryRun([parent, child], { passes: () => false }).answer("go").run.status).toBe("failed");
});

test("cancelling takes back a child's question and an unbegun task, and is not for another lane", () => {
  const { team } = new MemoryRun([parent, child]);
  expect(team.refusal("developer-1", (turn) => decideCancel(turn, "W-0001"))).toBe("not-permitted");
  team.act("ceo", (turn) => decideCancel(turn, "W-0001"));
  expect([team.state.questions, team.state.workflows.open]).toEqual([{}, {}]);
  const other = new MemoryRun(chain([agent("developer", "Work")])).team;
  other.act("architect", (turn) => decideCancel(turn, "W-0001"));
  expect(other.state.tasks.all()).toEqual([]);
});

test("a value stays text in a template, whatever it holds", () => {
  const definition = chain([note(`<${slot("vars.x")}>`)], { vars: { x: "" } });
  const tricky = fc.oneof(fc.string(), fc.constantFrom(slot("runId"), "$&", "$1", `$${slot("x")}`));
  const holds = (x) => new MemoryRun(definition, { vars: { x } }).run.note === `<${x}>`;
  fc.assert(fc.property(tricky, holds), { seed: 7, numRuns: 40 });
});

test("a long trail stays out of the hot state, and its end is read alone", () => {
  const flow = new MemoryRun(
    {
      ...chain([note("tick")], { iterationBound: 1000 }),
      transitions: [
        { from: "s0", to: "done", guard: shell("end") },
        { from: "s0", to: "s0" },
      ],
    },
    {
      passes: (_, run) => {
        expect(JSON.stringify(run).length).toBeLessThan(500);
        return run.move === 300;
      },
    },
  );
  expect(flow.trail).toHaveLength(301);
  expect(trailOf(flow.team.state, flow.run, 50).map(({ move }) => move)).toEqual(
    Array.from({ length: 50 }, (_, at) => 252 + at),
  );
});

test("a choice takes a reason after a colon or a dash, and no other words", () => {
  const asking = { ...human("Go?", ["ship", "no", "no: never"]), saveAs: "choice", saveReasonAs: "why" };
  const definition = chain([asking, note(`${slot("vars.choice")}|${slot("vars.why")}`)], {
    vars: { choice: "", why: "old" },
  });
  const answers = ["Ship", "NO: too: slow", "2 - too slow", "no: never: ever", "ship nothing", "ship, on Monday"];
  expect(answers.map((text) => new MemoryRun(definition).answer(text).run.note)).toEqual([
    ...["ship|", "no|too: slow", "no|too slow", "no: never|ever"],
    ...[undefined, undefined],
  ]);
  expect(new MemoryRun(definition).answer("no").team.state.messages.last).toBe(0);
});

test("where the choices are numbers, none is also the place of another", () => {
  const flow = new MemoryRun(chain([{ ...human("Score?", [0, 1, 2]), saveAs: "score" }], { vars: { score: "" } }));
  expect(flow.answer("3").run.state).toBe("s0");
  expect(flow.answer("1").run.vars).toEqual([{ key: "score", command: "1" }]);
});

test("a text names its run, its latest task and the trigger that led to it", () => {
  const told = note(["run", "task", "trigger"].map(slot).join("|"));
  const definition = chain([[told, agent("developer", "Work")], told]);
  definition.transitions[0].trigger = "built";
  const flow = new MemoryRun(definition);
  expect(flow.run.note).toBe("W-0001|chain|");
  expect(flow.close().run.note).toBe("W-0001|T-0001|built");
  expect(flow.trail.map(({ trigger }) => trigger)).toEqual([undefined, "built", undefined]);
  expect(new MemoryRun(chain([told], { vars: { task: "mine" } })).run.note).toBe("W-0001|mine|");
});

test.each([
  ["that asks nothing", []],
  ["with a question of its own", human("Well?", ["reject", "approve"])],
])("in a state %s, the person picks between triggers", (_, actions) => {
  const transitions = [
    { from: "s0", to: "done", trigger: "approve" },
    { from: "s0", to: "s1", trigger: "reject" },
    { from: "s1", to: "done" },
  ];
  const after = (answer) => new MemoryRun(chain([actions, []], { transitions })).answer(answer).states;
  expect(["approve", "reject: not yet", "maybe"].map(after)).toEqual([["s0", "done"], ["s0", "s1", "done"], ["s0"]]);
});

describe("shipped workflows", () => {
  const shipped = (name) => readFileSync(`${REPOSITORY}/templates/workflows/${name}.yaml`, "utf8");

  /** Their guards run in a real shell; the gates, `verify` and `ship` come out as `checks` says. */
  function start(name, vars, checks = () => true, agents = undefined) {
    const passes = (command, run) => {
      if (!/^(test|case) /.test(command)) return checks(run);
      const env = {
        ...Object.fromEntries(run.vars.map((each) => [each.key, each.command])),
        iteration: run.visits[run.state],
      };
      return execFileSync("/bin/sh", ["-c", `(${command}) >/dev/null; echo $?`], { env, encoding: "utf8" }) === "0\n";
    };
    return new MemoryRun(shipped(name), { vars, passes, agents });
  }

  test.each([
    ["implement", { goal: "Tips" }, "feat: Tips"],
    ["bugfix", { bug: "Tips" }, "Tips"],
  ])("%s wants a failing test, and repairs three times", (name, vars, title) => {
    const flow = start(name, vars, () => false);
    expect(flow.team.state.tasks.get("T-0001")).toMatchObject({ bug: true, title });
    expect(flow.close().close().close().close().run).toMatchObject({ status: "failed", state: "gates" });
    expect(start(name, vars).close().run.status).toBe("done");
  });

  test("review reserves its tasks for different reviewers, and adds one where there is one", () => {
    const flow = start("review", {});
    expect(flow.team.state.tasks.all().map(({ owner }) => owner)).toEqual(["reviewer-1", "reviewer-2"]);
    expect(flow.close().close().close().run).toMatchObject({
      status: "done",
      note: expect.stringMatching("T-0001 and T-0002"),
    });
    const { state } = start("review", {}, undefined, "ceo,reviewer").team;
    expect(state.tasks.all().map(({ owner }) => owner)).toEqual(["reviewer-1", "reviewer-2"]);
    expect(state.roster.instances.at(-1).name).toBe("reviewer-2");
  });

  test("feature's mode decides where it pauses, and never what is checked", () => {
    const flows = {
      guided: start("feature", { goal: "Tips" }).close().answer("build").close().answer("ship"),
      ship: start("feature", { goal: "Tips", mode: "ship" }).close().close().answer("ship"),
      auto: start("feature", { goal: "Tips", mode: "auto" }).close().close(),
    };
    for (const flow of Object.values(flows)) {
      expect(flow.answer("5", "ceo").run.state).toBe("retrospective");
      expect(flow.answer("4").run).toMatchObject({ status: "done", note: "Failure class none, score 4 of 5" });
      expect(flow.executed.filter((command) => !command.startsWith("test "))).toEqual(
        flows.auto.executed.filter((command) => !command.startsWith("test ")),
      );
    }
    expect(start("feature", { goal: "Tips", mode: "wild" }).run.status).toBe("failed");
  });

  test("feature ships by a command where it is given one, and revises its plan twice at most", () => {
    const { executed, states } = start("feature", { goal: "Tips", mode: "auto", ship: "make push" }).close().close();
    expect([executed.includes('sh -c "$ship"'), states.includes("ship")]).toEqual([true, false]);
    const flow = start("feature", { goal: "Tips" });
    for (const draft of [1, 2, 3]) flow.close().answer(`revise: not draft ${draft}`);
    expect(flow.answer("0").run.note).toBe("Failure class plan, score 0 of 5");
  });

  test("feature types its failures, and still holds its retrospective", () => {
    const auto = { goal: "Tips", mode: "auto" };
    const failures = {
      baseline: start("feature", auto, () => false),
      plan: start("feature", auto).close("dropped"),
      build: start("feature", auto).close().close("dropped"),
      regression: start("feature", auto, ({ state }) => state !== "check")
        .close()
        .close()
        .close()
        .close(),
      ship: start("feature", auto, ({ state }) => state !== "ship")
        .close()
        .close(),
      declined: start("feature", { goal: "Tips" }).close().answer("revise").close().answer("stop"),
    };
    for (const [name, flow] of Object.entries(failures))
      expect(flow.answer("0").run).toMatchObject({ status: "failed", note: `Failure class ${name}, score 0 of 5` });
  });
});
