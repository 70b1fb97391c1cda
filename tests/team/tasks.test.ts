import fc from "fast-check";
import picomatch from "picomatch";
import { describe, expect, test } from "vitest";
import { judge } from "../../engine/team/loop/verdict.ts";
import { planPulse } from "../../engine/team/pulse/plan.ts";
import { decideAcquire, decideRenew } from "../../engine/team/pulse/slots.ts";
import { decideCheck, decideSubmit } from "../../engine/team/review/submit.ts";
import { decideRetire } from "../../engine/team/roster/staffing.ts";
import { decideAdd } from "../../engine/team/tasks/add.ts";
import { decideChange, decideStatus } from "../../engine/team/tasks/change.ts";
import { decideAssign, decideNext, decideReclaim, decideRelease } from "../../engine/team/tasks/claims.ts";
import { criticalPath } from "../../engine/team/tasks/graph.ts";
import { pathsOverlap } from "../../engine/team/tasks/overlap.ts";
import { MemoryTeam, MINUTE } from "../support/memory-team.ts";

const [ONE, TWO] = ["developer-1", "developer-2"];

function teamWith(drafts, settings = undefined) {
  const team = new MemoryTeam({ agents: "developer,developer,reviewer,reviewer", settings });
  team.act("ceo", (turn) =>
    decideAdd(
      turn,
      drafts.map((draft, at) => ({ role: "developer", title: "Work", key: `k${at + 1}`, ...draft })),
    ),
  );
  return team;
}

const plain = (amount) => Array(amount).fill({});
const next = (team, lane = ONE) => team.act(lane, (turn) => decideNext(turn, lane)).task.id;
const whyIdle = (team, lane = ONE) => team.refusal(lane, (turn) => decideNext(turn, lane));
const pulse = (team) => {
  const plan = planPulse(team.turn());
  team.record("ceo", [...plan.freed, ...plan.events]);
  return plan;
};
const given = (plan) => plan.assignments.map(({ agent, task }) => `${agent} ${task}`);

function submit(team, id, lane = ONE) {
  team.act(lane, (turn) => decideCheck(turn, id, { tree: `tree-${team.seq}`, strayPaths: [] }));
  team.act(lane, (turn) => decideSubmit(turn, id, team.seq, { tree: `tree-${team.seq}`, note: "Done.", runs: [] }));
}

describe("task next", () => {
  test("takes returned work, then its assignment, then by priority, then the longest chain", () => {
    const team = teamWith([{}, {}, { deps: ["k2"] }, { priority: "P1" }, { priority: "P3" }, { priority: "P3" }], {
      LaneWip: 9,
    });
    team.act("ceo", (turn) => decideAssign(turn, "T-0006", ONE));
    expect(next(team)).toBe("T-0006");
    team.act("ceo", (turn) => decideAssign(turn, "T-0005", ONE));
    team.record("reviewer-1", [{ type: "task.returned", task: "T-0006", cause: "review", detail: "No." }]);

    expect(plain(5).map(() => next(team))).toEqual(["T-0006", "T-0005", "T-0004", "T-0002", "T-0001"]);
    expect(() => next(team)).toThrow("T-0003 waits for T-0002 to be done");
  });

  test("counts tasks in review against the lane's limit", () => {
    const team = teamWith(plain(3));
    submit(team, next(team));
    next(team);
    expect(whyIdle(team)).toBe("lane-full");
  });

  test("releases a dependency at pick-up, at submission or when done, as it asks", () => {
    const team = teamWith([{}, { deps: ["k1"] }, { deps: ["k1@review"] }, { deps: ["k1@started"] }], { LaneWip: 9 });
    next(team);
    expect([next(team, TWO), whyIdle(team, TWO)]).toEqual(["T-0004", "nothing-ready"]);
    submit(team, "T-0001");
    expect([next(team, TWO), whyIdle(team, TWO)]).toEqual(["T-0003", "nothing-ready"]);
    team.record("reviewer-1", [{ type: "task.closed", task: "T-0001", status: "done" }]);
    expect(next(team, TWO)).toBe("T-0002");
  });

  test("keeps tasks with overlapping paths apart", () => {
    const team = teamWith([{ paths: ["src/**"] }, { paths: ["src/a.ts"] }, { paths: ["docs"] }]);
    expect([next(team), next(team, TWO)]).toEqual(["T-0001", "T-0003"]);
    expect(() => next(team, TWO)).toThrow("overlap those of T-0001");
  });

  test("gives an unstaffed role's work to the role that covers it", () => {
    const team = teamWith([{ role: "designer" }]);
    expect([whyIdle(team, "ceo"), next(team)]).toEqual(["nothing-ready", "T-0001"]);
  });
});

describe("a claim", () => {
  test("lasts while its holder is active, and then goes to another lane with its branch", () => {
    const team = teamWith(plain(1));
    next(team);
    team.record(ONE, [{ type: "task.branched", task: "T-0001", branch: "b", worktree: "/w" }]);
    team.now += 80 * MINUTE;
    team.act(ONE, (turn) => decideRenew(turn, ONE));
    team.now += 80 * MINUTE;
    expect(whyIdle(team, TWO)).toBe("nothing-ready");

    team.now += 11 * MINUTE;
    next(team, TWO);
    expect(team.state.tasks.get("T-0001")).toMatchObject({ owner: TWO, branch: "b", holders: [ONE, TWO] });
  });

  test("once reclaimed, is beyond its former holder's submission and release", () => {
    const team = teamWith(plain(1));
    next(team);
    team.act("ceo", (turn) => decideReclaim(turn, "T-0001", TWO, "Stuck."));

    expect(() => submit(team, "T-0001")).toThrow("developer-2 holds T-0001, not developer-1.");
    expect(team.refusal(ONE, (turn) => decideRelease(turn, "T-0001", undefined))).toBe("not-holder");
    expect(team.refusal("ceo", (turn) => decideRelease(turn, "T-0001", ONE))).toBe("not-holder");
  });

  test("goes back to the queue when its holder retires, also if the work comes back later", () => {
    const team = teamWith(plain(2));
    submit(team, next(team));
    next(team);
    team.act("ceo", (turn) => decideRetire(turn, ONE));
    team.record("reviewer-1", [{ type: "task.returned", task: "T-0001", cause: "review", detail: "No." }]);
    expect([next(team, TWO), next(team, TWO)]).toEqual(["T-0001", "T-0002"]);
  });
});

describe("dependencies", () => {
  test("on a cycle, a missing task or a dropped task are refused", () => {
    const team = teamWith([{}, { deps: ["k1"] }, {}]);
    const add = (...drafts) =>
      team.refusal("ceo", (turn) =>
        decideAdd(
          turn,
          drafts.map((draft) => ({ role: "ceo", title: "x", ...draft })),
        ),
      );
    team.act("ceo", (turn) => decideStatus(turn, "T-0003", "dropped", "No need."));

    expect(team.refusal("ceo", (turn) => decideChange(turn, "T-0001", { deps: ["T-0002@started"] }))).toBe(
      "dependency-cycle",
    );
    expect(add({ key: "a", deps: ["b"] }, { key: "b", deps: ["a"] })).toBe("dependency-cycle");
    expect(add({ deps: ["T-0099"] })).toBe("unknown-dependency");
    expect(add({ deps: ["T-0003"] })).toBe("dropped-dependency");
  });

  test("that are dropped later are reported, with the change that frees the task", () => {
    const team = teamWith([{}, { deps: ["k1"] }]);
    team.act("ceo", (turn) => decideStatus(turn, "T-0001", "dropped", "No need."));
    expect(() => next(team)).toThrow(expect.objectContaining({ hint: 'Run `teamwork task set T-0002 --deps ""`.' }));
    team.act("ceo", (turn) => decideChange(turn, "T-0002", { deps: [] }));
    expect(next(team)).toBe("T-0002");
  });

  test("may form a chain deeper than the call stack", () => {
    const team = teamWith(Array.from({ length: 20_000 }, (_, at) => ({ deps: at === 19_999 ? [] : [`k${at + 2}`] })));
    expect(criticalPath(team.state.tasks)).toHaveLength(20_000);
    expect(next(team)).toBe("T-20000");
  });
});

test("an author has no way round review without a recorded override", () => {
  const team = teamWith(plain(1));
  next(team);
  const attempts = {
    done: (turn) => decideStatus(turn, "T-0001", "done"),
    review: (turn) => decideStatus(turn, "T-0001", "review"),
    dropped: (turn) => decideStatus(turn, "T-0001", "dropped", "Why not."),
    exempt: (turn) => decideChange(turn, "T-0001", { exempt: true }),
    widened: (turn) => decideChange(turn, "T-0001", { paths: ["**"] }),
  };
  expect(Object.values(attempts).map((rule) => team.refusal(ONE, rule))).toEqual([
    "gate-not-passed",
    "gate-not-passed",
    "not-permitted",
    "not-permitted",
    "not-permitted",
  ]);
  expect(team.refusal("ceo", attempts.done)).toBe("gate-not-passed");

  team.act(ONE, attempts.done, "The reviewer is away.");
  expect(Object.values(team.state.overrides)).toMatchObject([
    { subject: "T-0001", by: ONE, reason: "The reviewer is away." },
  ]);
});

test.each([
  [{ exempt: true }, { status: "review", approval: expect.anything() }],
  [
    { exempt: true, body: "Something else." },
    { status: "doing", approval: undefined, setback: expect.stringContaining("Its body changed") },
  ],
])("an exemption approves a submission only if what is asked stays the same: %j", (changes, outcome) => {
  const team = teamWith(plain(1));
  submit(team, next(team));
  team.act("ceo", (turn) => decideChange(turn, "T-0001", changes));
  expect(team.state.tasks.get("T-0001")).toMatchObject(outcome);
});

describe("pulse", () => {
  test("fills lanes evenly, reports what is left, and then has nothing to dispatch", () => {
    const team = teamWith(plain(5));
    const plan = pulse(team);
    expect(given(plan)).toEqual([`${ONE} T-0001`, `${TWO} T-0002`, `${ONE} T-0003`, `${TWO} T-0004`]);
    expect(plan.shortfall).toMatchObject([
      { role: "developer", waiting: 1, fix: "teamwork roster add developer --by ceo" },
    ]);
    expect(given(pulse(team))).toEqual([]);
  });

  test("moves a task that is not begun to a lane that fell idle, and gives each reviewer its own deliverable", () => {
    const team = teamWith(plain(3));
    pulse(team);
    next(team);
    submit(team, next(team, TWO), TWO);
    expect(pulse(team).assignments).toEqual([
      { agent: "reviewer-1", task: "T-0002", kind: "review" },
      { agent: TWO, task: "T-0003", kind: "work", from: ONE },
    ]);
    submit(team, "T-0001");
    expect(given(pulse(team))).toEqual(["reviewer-2 T-0001"]);
  });

  test("stays within each provider's cap", () => {
    const team = teamWith(plain(4), { Providers: { small: 1, default: 2 } });
    team.act(ONE, (turn) => decideAcquire(turn, ONE, "small"));
    expect(team.refusal(TWO, (turn) => decideAcquire(turn, TWO, "small"))).toBe("provider-full");

    const plan = pulse(team);
    expect(given(plan)).toEqual([`${ONE} T-0001`, `${TWO} T-0002`, `${TWO} T-0003`]);
    expect(plan.shortfall[0].message).toContain("the provider small is at its cap of 1");
  });

  test("frees dead leases and hands the work out again", () => {
    const team = teamWith(plain(1));
    next(team, TWO);
    team.now += 91 * MINUTE;
    expect(pulse(team)).toMatchObject({
      freed: [{ type: "task.released", lane: TWO }],
      assignments: [{ task: "T-0001" }],
    });
  });
});

describe("paths", () => {
  test.each([
    ["src/a/**", "src/b/**", false],
    ["src/*.ts", "src/*.md", false],
    ["src/{a,b}/**", "src/c/**", false],
    ["README.md", "**/*.ts", false],
    ["src/api", "src/api-client/**", false],
    ["src", "src/deep/a.ts", true],
    ["**/*.md", "docs/**", true],
    ["lib.v2", "lib.v2/a.ts", true],
  ])("%s and %s overlap: %s", (left, right, expected) => {
    expect([pathsOverlap([left], [right]), pathsOverlap([right], [left])]).toEqual([expected, expected]);
  });

  test("always overlap where some file matches both", () => {
    const joined = (...parts) =>
      fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 3 }).map((each) => each.join("/"));
    const glob = joined("a", "ab", "*", "**", "a*", "*b", "?", "{a,b}", "[ab]", "a.ts", "*.ts");
    const files = fc.sample(joined("a", "b", "ab", "a.ts", "b.ts"), { seed: 1, numRuns: 300 });
    const property = fc.property(glob, glob, (left, right) => {
      const [inLeft, inRight] = [picomatch(left), picomatch(right)];
      return !files.some((file) => inLeft(file) && inRight(file)) || pathsOverlap([left], [right]);
    });
    fc.assert(property, { seed: 3, numRuns: 1000 });
  });
});

test("a base that was seen to fail its gates holds off STOP, with no task to repair it", () => {
  const team = teamWith([]);
  const facts = { ledgerProblems: [], missingLandings: [], branches: [] };
  const codes = () => judge(team.turn(), facts).reasons.map(({ code }) => code);
  expect(codes()).not.toContain("gate-failed");
  team.record("ceo", [{ type: "base.failed", commit: "c", gates: ["test"], runs: [] }]);
  expect(codes()).toContain("gate-failed");
});
