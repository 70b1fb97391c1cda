import { expect, test } from "vitest";
import { baseFailed, decideGreenBase, decideRepair, redBaseReasons } from "../../engine/team/gates/base.ts";
import { decideGate, decideRemoveGate } from "../../engine/team/gates/rules.ts";
import { deriveVerdict } from "../../engine/team/review/verdict.ts";
import { decideStatus } from "../../engine/team/tasks/change.ts";
import { MemoryTeam } from "../support/memory-team.ts";

const TASK = "T-0001";

function redTeam() {
  const team = new MemoryTeam();
  team.act("ceo", (turn) => decideGate(turn, { name: "test", command: "make test" }));
  team.record("ceo", [baseFailed(team.turn(), "abc", [{ run: "R-0001", gate: "test" }])]);
  return team;
}

const held = (team) => redBaseReasons(team.turn()).map(({ code }) => code);

test("a base that was seen to fail holds off STOP until it passes, even once its repair is dropped", () => {
  const team = redTeam();
  team.act("ceo", (turn) => decideRepair(turn, "abc", "It failed."));
  expect(held(team)).toEqual([]);
  team.act("ceo", (turn) => decideStatus(turn, TASK, "dropped", "Later."));
  expect(held(team)).toEqual(["gate-failed"]);
  team.act("ceo", (turn) => decideGreenBase(turn, "def"));
  expect([held(team), decideGreenBase(team.turn(), "def")]).toEqual([[], []]);
});

test("a failure says nothing of a gate that is gone", () => {
  const team = redTeam();
  team.act("ceo", (turn) => decideRemoveGate(turn, "test"));
  expect(held(team)).toEqual([]);
});

test("a repair that a lane has begun is left to it", () => {
  const team = redTeam();
  team.act("ceo", (turn) => decideRepair(turn, "abc", "It failed."));
  team.record("developer-1", [{ type: "task.claimed", task: TASK, lane: "developer-1" }]);
  expect(decideGreenBase(team.turn(), "def")).toEqual([{ type: "base.passed", commit: "def" }]);
});

test.each([
  ["its own lane sees the pass", "developer-1", []],
  ["its lane has let it go", "ceo", [{ type: "task.released", task: TASK }]],
])("a repair that was begun is withdrawn once %s", (_, actor, events) => {
  const team = redTeam();
  team.act("ceo", (turn) => decideRepair(turn, "abc", "It failed."));
  team.record("developer-1", [{ type: "task.claimed", task: TASK, lane: "developer-1" }, ...events]);
  team.act(actor, (turn) => decideGreenBase(turn, "def"));
  expect(team.state.tasks.size).toBe(0);
});

/** A task whose first round left one major finding, F1. */
function reportOn(findings) {
  const team = new MemoryTeam();
  const finding = { id: "F1", severity: "major", text: "A cent is lost.", by: "reviewer-1", round: 1, open: true };
  team.record("ceo", [
    { type: "task.added", task: TASK, role: "developer", title: "Work", priority: "P2", deps: [] },
    { type: "review.ruled", task: TASK, reviewer: "reviewer-1", result: "fail", findings: [finding], resolved: [] },
  ]);
  return deriveVerdict(team.turn("reviewer-1"), TASK, { report: { acceptance: [], findings } });
}

test("a report that would pass but for a finding that it leaves out is refused, with the entry that it lacks", () => {
  const hint = expect.stringContaining('{"id": "F1", "status": "resolved"}');
  expect(() => reportOn([])).toThrow(expect.objectContaining({ code: "findings-open", hint }));
  expect(reportOn([{ id: "F1", status: "resolved" }]).result).toBe("pass");
  expect(reportOn([{ id: "F1", status: "open" }]).result).toBe("fail");
  expect(reportOn([{ text: "Another." }]).result).toBe("fail");
});

test("a report's findings each get an id of their own", () => {
  const { findings } = reportOn([{ text: "a" }, { id: "F3", text: "b" }, { text: "c" }]);
  expect(new Set(["F1", ...findings.map(({ id }) => id)]).size).toBe(4);
  expect(() => reportOn([{ id: "F1" }, { id: "F1", status: "resolved" }])).toThrow("F1 twice");
  expect(() => reportOn([{ severity: "nit" }])).toThrow("neither an id nor a text");
});
