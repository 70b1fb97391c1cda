import fc from "fast-check";
import { expect, test } from "vitest";
import { nearDuplicates } from "../../engine/team/audit/duplicates.ts";
import { teamFaults } from "../../engine/team/audit/faults.ts";
import { Tally } from "../../engine/team/audit/stats.ts";
import { decideAdd } from "../../engine/team/tasks/add.ts";
import { decideStatus } from "../../engine/team/tasks/change.ts";
import { decideNext } from "../../engine/team/tasks/claims.ts";
import { MemoryTeam, MINUTE, NOON } from "../support/memory-team.ts";

const tasks = (...titles) => titles.map((title, at) => ({ id: `T-${at}`, role: "developer", title, deps: [] }));

test.each([
  ["Fix the login bug", "fix bugs in LOGIN!", 1],
  ["Add CSV export to reports", "Add CSV export feature to the reports", 1],
  ["Add login page", "Add logout page", 0],
  ["Convert CSV to JSON", "Convert JSON to CSV", 0],
  ["Import the orders, part 1", "Import the orders, part 2", 0],
  ["Add login page", "Add login page tests", 0],
  ["Build part A module", "Build part B module", 0],
  ["Port C client", "Port C++ client", 0],
  ["🎉", "🚀", 0],
])("%s / %s: %i duplicates", (a, b, found) => {
  expect(nearDuplicates(tasks(a, b))).toHaveLength(found);
});

test("a repeated title is found wherever it stands, and numbered ones never are", () => {
  const repeats = fc.property(fc.integer({ min: 1, max: 40 }), fc.nat(), (size, pick) => {
    const titles = Array.from({ length: size }, (_, at) => `Migrate the billing table ${at}`);
    const pairs = nearDuplicates(tasks(...titles, titles[pick % size].toUpperCase()));
    expect(pairs.map((pair) => pair.map(({ id }) => id))).toEqual([[`T-${size}`, `T-${pick % size}`]]);
  });
  fc.assert(repeats, { seed: 1, numRuns: 30 });
});

test("held work becomes a fault only when its lease ends or its holder leaves", () => {
  const team = new MemoryTeam();
  const faults = () =>
    teamFaults(team.turn(), [{ turn: team.turn(), facts: { missingLandings: [], branches: [] } }]).map(
      ({ code }) => code,
    );
  team.act("ceo", (turn) => decideAdd(turn, [{ role: "developer", title: "Cart" }]));
  team.act("developer-1", (turn) => decideNext(turn, "developer-1"));
  team.now += 89 * MINUTE;
  expect(faults()).toEqual([]);
  team.now += 2 * MINUTE;
  expect(faults()).toEqual(["work-stale"]);
  team.record("ceo", [{ type: "instance.retired", instance: "developer-1" }]);
  expect(faults()).toEqual(["holder-unknown"]);
  team.record("ceo", [{ type: "task.submitted", task: "T-0001", pr: "P-0001", tree: "", note: "", runs: [] }]);
  expect(faults()).toEqual([]);
  team.now += 91 * MINUTE;
  expect(faults()).toEqual(["review-stale"]);
});

test("overrides, rejected edits and tasks that wait for a dropped one are faults", () => {
  const team = new MemoryTeam();
  team.act("ceo", (turn) => decideAdd(turn, [{ role: "developer", title: "Cart" }]));
  team.act("ceo", (turn) => decideAdd(turn, [{ role: "developer", title: "Till", deps: ["T-0001"] }]));
  team.act("tester-1", (turn) => decideStatus(turn, "T-0001", "dropped", "No"), "I insist");
  team.record("ceo", [{ type: "edit.rejected", view: "Queue.md", keptAt: "K.md", line: 7, text: "done", why: "No." }]);
  expect(teamFaults(team.turn(), [{ turn: team.turn(), facts: { missingLandings: [], branches: [] } }])).toMatchObject([
    { code: "override" },
    { code: "edit-rejected", subject: "Queue.md:7" },
    { code: "work-abandoned", subject: "T-0002" },
  ]);
});

test("stats measure a known history, and count overlapping work once", () => {
  const tally = new Tally();
  const at = (minute, ...events) => tally.add({ at: new Date(NOON + minute * MINUTE).toISOString(), events });
  const [a, b] = ["T-0001", "T-0002"].map((task) => (type, more) => ({ type, task, ...more }));
  const [lane, reviewer] = ["developer-1", "reviewer-1"];
  at(
    0,
    ...[lane, reviewer].map((instance) => ({ type: "instance.joined", instance })),
    a("task.added"),
    b("task.added"),
  );
  at(10, a("task.claimed", { lane }), b("task.claimed", { lane }));
  at(20, a("task.submitted"), b("task.submitted"));
  at(22, a("review.claimed", { reviewer }));
  at(30, a("review.ruled", { reviewer, result: "fail" }), a("task.returned"));
  at(40, b("review.ruled", { reviewer, result: "pass" }), b("task.closed", { status: "done", owner: lane }));
  at(70, a("task.submitted"));
  at(100, a("review.ruled", { reviewer, result: "pass" }), a("task.closed", { status: "done", owner: lane }));
  expect(tally.read(NOON + 999 * MINUTE)).toMatchObject({
    leadTime: { count: 2, median: 70 * 60, p90: 100 * 60 },
    reviewWait: { count: 3, median: 20 * 60 },
    reworkRate: 0.5,
    lanes: [
      { lane, done: 2, use: 0.5 },
      { lane: reviewer, reviews: 3, use: 0.08 },
    ],
  });
});
