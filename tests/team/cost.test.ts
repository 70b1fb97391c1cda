import { describe, expect, test } from "vitest";
import { gatherUntil } from "../../engine/team/landing/gathering.ts";
import { runsForPlan } from "../../engine/team/lanes/caps.ts";
import { judge } from "../../engine/team/loop/verdict.ts";
import { decideRetire } from "../../engine/team/roster/staffing.ts";
import { decideAdd, decideGive } from "../../engine/team/tasks/add.ts";
import { closing } from "../../engine/team/tasks/change.ts";
import { decideRemoveTest, decideRequire, decideTest } from "../../engine/team/tests/rules.ts";
import { decideStandIns } from "../../engine/team/tests/stand-ins.ts";
import { FACTS, teamWith } from "./moves.ts";

function land(team, check) {
  const [{ task }] = team.act("ceo", (turn) => decideAdd(turn, [{ role: "developer", title: "Work" }])).outcomes;
  const outcome = { how: "landed", mergeCommit: task, check: check && { layer: "unit", ...check } };
  team.record("engine", [closing(team.state.tasks.get(task), outcome)]);
}

describe("a landed task's check as its layer's test", () => {
  const standing = (team) => {
    team.act("engine", decideStandIns);
    return Object.values(team.state.testing.byId).map(({ command }) => command);
  };
  const owed = (team) =>
    judge(team.turn(), FACTS).reasons.flatMap(({ code, subject }) => (/missing|untested/.test(code) ? subject : []));

  test("is the latest that passed in a clean checkout, stays once it is chosen, and a role that landed nothing still owes its own", () => {
    const team = teamWith([], { agents: "developer,architect" });
    land(team, { command: "first" });
    land(team, { command: "second" });
    land(team, { command: "third", inWorktree: true });
    expect(standing(team)).toEqual(["second"]);
    land(team, { command: "later" });
    expect(standing(team)).toEqual(["second"]);
    expect(owed(team)).toEqual(["architect"]);
  });

  test("gives way to a registered test, on record if it was failing", () => {
    const team = teamWith([], { agents: "developer" });
    land(team, { command: "landed" });
    standing(team);
    team.record("engine", [{ type: "test.checked", test: "TS-0001", proof: { passed: false, runs: [] } }]);
    const { events } = team.act("developer-1", (turn) =>
      decideTest(turn, { layer: "unit", areas: ["project"], command: "better" }),
    );
    land(team, { command: "later" });

    expect(events[0]).toMatchObject({ type: "test.removed", test: "TS-0001" });
    expect(standing(team)).toEqual(["better"]);
  });

  test("does not come back once it is removed or its task reverted, and fills only its task's area", () => {
    const team = teamWith([], { agents: "developer" });
    land(team, { command: "reverted" });
    team.record("ceo", [{ type: "landing.reverted", task: "T-0001" }]);
    land(team, { command: "removed" });
    standing(team);
    team.act("ceo", (turn) => decideRemoveTest(turn, "TS-0001"));
    expect([standing(team), owed(team)]).toEqual([[], ["project/unit"]]);

    for (const area of ["till", "cart"]) team.act("ceo", (turn) => decideRequire(turn, area, ["unit"], "Both."));
    land(team, { command: "of the till", area: "till" });
    expect([standing(team), owed(team)]).toEqual([["of the till"], ["cart/unit"]]);
  });
});

test("only a team that began with the core roster staffs a role for its first task, and never one that was retired", () => {
  const team = teamWith();
  const give = (role) => team.act("ceo", (turn) => decideGive(turn, [{ role, title: "Work" }])).events.slice(1);
  expect(give("designer")).toEqual([]);
  team.state.origin.staffsOnDemand = true;
  expect(give("designer")).toMatchObject([{ instance: "designer-1" }]);
  team.act("ceo", (turn) => decideRetire(turn, "designer-1"));
  expect(give("designer")).toEqual([]);
});

test("the cap on runs grows with a plan, and not with tasks that come one by one", () => {
  const planned = new Map();
  const circling = teamWith();
  for (let round = 0; round < 100; round++) {
    circling.act("ceo", (turn) => decideAdd(turn, [{ role: "developer", title: "Again" }]));
    runsForPlan(circling.state, planned);
    circling.record("ceo", [closing(circling.state.tasks.all()[0], { how: "dropped" })]);
  }
  expect(runsForPlan(circling.state, planned)).toBe(200);
  expect(runsForPlan(teamWith(Array(200).fill({})).state, planned)).toBeGreaterThanOrEqual(402);
  expect(runsForPlan(teamWith().state, planned)).toBeGreaterThanOrEqual(402);
});

test.each([
  ["waits half a run of its gates for work that is in review", {}, true, 30_000],
  ["does not wait where nothing else is near", {}, false, 0],
  ["does not keep a dependent task waiting", { deps: ["k1"] }, true, 0],
  ["does not keep a task with the same paths waiting", { paths: ["src/**"] }, true, 0],
])("an approved task %s", (_, third, isOtherSubmitted, waitMs) => {
  const team = teamWith([{ paths: ["src/a.js"] }, {}, third]);
  const submitted = (task) => ({ type: "task.submitted", task, tree: task, runs: ["R-0001"] });
  team.record("engine", [
    { type: "run.recorded", run: "R-0001", gate: "test", command: "test", ms: 60_000 },
    submitted("T-0001"),
    { type: "task.approved", task: "T-0001" },
    ...(isOtherSubmitted ? [submitted("T-0002")] : []),
  ]);

  expect(Math.max(0, gatherUntil(team.turn(), [team.state.tasks.get("T-0001")]) - team.now)).toBe(waitMs);
});
