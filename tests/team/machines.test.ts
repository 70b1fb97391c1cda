import { expect, test } from "vitest";
import { idleInstances, nextWork } from "../../engine/team/lanes/next-work.ts";
import { decideLaneStart } from "../../engine/team/lanes/outcome.ts";
import { laneStatuses } from "../../engine/team/lanes/status.ts";
import {
  isDriverLost,
  machinesFor,
  requireNotWorkedElsewhere,
  requireRunStands,
} from "../../engine/team/shared/machines.ts";
import { unservedInstances, unservedWork } from "../../engine/team/shared/unserved.ts";
import { decideLostRuns } from "../../engine/team/supervisor/upkeep.ts";
import { MINUTE, NOON } from "../support/memory-team.ts";
import { next, ONE, teamWith } from "./moves.ts";

const NOW = NOON + 5 * MINUTE;
const peer = (machine, agents, silentSeconds = 0) => ({ machine, agents, seenAt: NOW - silentSeconds * 1000 });
const heard = (supervisors, more) => ({ now: NOW, heardSince: 0, supervisors, drivers: [], ...more });

function startOn(team, machine) {
  const idle = idleInstances(team.turn(), (name) => name === ONE);
  team.act("engine", (turn) => decideLaneStart(turn, nextWork(turn, idle), { host: "command", machine }));
}

test.each([
  ["is heard", heard([peer("b", null)]), "running"],
  ["has been silent a short while", heard([peer("b", null, 29)]), "running"],
  ["has been silent too long", heard([peer("b", null, 30)]), "lost"],
  ["has left", heard([]), "lost"],
  [
    "could not have been heard yet, after an outage",
    heard([peer("b", null, 90)], { heardSince: NOW - 3000 }),
    "running",
  ],
  ["was last looked for before the run began", heard([], { now: NOON }), "running"],
])("a lane on a machine that %s", (_, beats, status) => {
  const team = teamWith([{}]);
  startOn(team, "b");

  expect(laneStatuses(team.state, false, "a", beats).find(({ agent }) => agent === ONE).status).toBe(status);
});

test.each([
  ["the machine that names it", [peer("a", null), peer("b", [ONE])], ["b"]],
  ["that machine, while it may come back", [peer("a", null), peer("b", [ONE], 20)], ["b"]],
  ["those with no list, once that is lost", [peer("a", ["ceo"]), peer("b", [ONE], 40), peer("c", null)], ["c"]],
  ["the lead, where all have lists", [peer("b", [ONE], 40), peer("a", ["ceo"]), peer("c", ["tester"])], ["a"]],
  ["the lead, for a lost machine with no list", [peer("b", null, 40), peer("a", ["ceo"])], ["a"]],
  ["nobody, where no machine ever ran it", [peer("a", ["ceo"]), peer("b", ["tester"], 40)], []],
])("an instance is run by %s", (_, supervisors, machines) => {
  expect(machinesFor(heard(supervisors), ONE)).toEqual(machines);
});

test("a workflow's driver is lost once it is not heard, but not just after an outage", () => {
  const lost = (run, more) => isDriverLost(heard([], more), run);

  expect([
    lost({ driver: "A" }),
    lost({ driver: "A" }, { drivers: ["A"] }),
    lost({ driver: "A" }, { heardSince: NOW - 3000 }),
    lost({ paused: true }),
  ]).toEqual([true, false, false, false]);
});

test("a run that was given up is refused, also while its instance runs elsewhere, and the branch stays there", () => {
  const team = teamWith([{}]);
  const refusals = (machine) => [
    team.refusal(ONE, ({ state }) => requireRunStands(state, ONE, machine)),
    team.refusal(ONE, ({ state }) => requireNotWorkedElsewhere(state, "T-0001", machine)),
  ];
  startOn(team, "b");
  expect(refusals("b")).toEqual([undefined, undefined]);

  team.act("engine", (turn) => decideLostRuns(turn, () => true));
  expect(refusals("b")).toEqual(["run-given-up", undefined]);

  startOn(team, "a");
  expect([refusals("b"), refusals("a")]).toEqual([
    ["run-given-up", "worked-elsewhere"],
    [undefined, undefined],
  ]);
});

test("the person hears of work for an instance that nobody runs, but not of one that works in a conversation", () => {
  const team = teamWith([{}]);
  const told = (agents) => unservedWork(team.turn(), unservedInstances(team.turn(), heard([peer("a", agents)])), []);
  expect(told(["ceo"])).toContain(`T-0001 waits for ${ONE}`);
  expect(told(null)).toBeUndefined();

  next(team, ONE);
  expect(told(["ceo"])).toBeUndefined();
});
