import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { breakCycles } from "../../engine/team/imports/cycles.ts";
import { decideImport } from "../../engine/team/imports/rules.ts";
import { decideAdd } from "../../engine/team/tasks/add.ts";
import { decideChange, decideStatus } from "../../engine/team/tasks/change.ts";
import { decideStart } from "../../engine/team/tasks/claims.ts";
import { findCycle } from "../../engine/team/tasks/graph.ts";
import { closedTasks, findTask, taskWithKey } from "../../engine/team/tasks/lookup.ts";
import { MemoryTeam } from "../support/memory-team.ts";

function item(key, more = {}) {
  const plain = { title: `Do ${key}`, body: "Text", accept: [], priority: "P2", standing: "open", deps: [] };
  return { key, source: key, ...plain, reason: "so it says", ...more };
}

function bring(team, items, { path = "issues.jsonl", format = "beads", name, by = "ceo" } = {}) {
  const reading = { format, path, items, skipped: [], warnings: [] };
  return team.act(by, (turn) => decideImport(turn, reading, { role: "developer", name })).report;
}

function teamWith(...items) {
  const team = new MemoryTeam();
  bring(team, items);
  return team;
}

const reasons = (remarks) => remarks.map(({ source, reason }) => `${source}: ${reason}`).join("\n");

describe("a first import", () => {
  test("records closed work as imported, and holds what the source set aside", () => {
    const standings = ["open", "held", "done", "dropped", "deleted"];
    const team = new MemoryTeam();
    const report = bring(
      team,
      standings.map((standing) => item(standing, { standing })),
    );
    expect(report).toMatchObject({ created: 4, closed: 2, skipped: [{ source: "deleted" }] });
    expect(team.state.tasks.all().map(({ status }) => status)).toEqual(["todo", "blocked"]);
    expect(closedTasks(team.state).map(({ event }) => [event.status, event.how])).toEqual([
      ["done", "imported"],
      ["dropped", "imported"],
    ]);
    expect(taskWithKey(team.state, "beads:done")).toBe("T-0003");
  });

  test("leaves out, and names, each dependency that could never be met", () => {
    const team = new MemoryTeam();
    const { warnings } = bring(team, [
      item("a", { deps: ["b", "nowhere", "a", "gone", "old"] }),
      item("b", { deps: ["a"] }),
      item("gone", { standing: "dropped" }),
      item("old", { standing: "done", deps: ["a"] }),
    ]);
    expect(team.state.tasks.all().map(({ deps }) => deps)).toEqual([["T-0002", "T-0004"], []]);
    expect(warnings).toHaveLength(5);
    expect(reasons(warnings)).toContain("b: its dependency on a is left out: it would close a cycle");
  });

  test("keeps to the limit of dependencies, and follows a chain of any length", () => {
    const chain = Array.from({ length: 12_000 }, (_, at) => item(`n${at}`, { deps: [`n${at + 1}`] }));
    const team = new MemoryTeam();
    const { warnings } = bring(team, [item("all", { deps: chain.slice(0, 1001).map(({ key }) => key) }), ...chain]);
    expect(team.state.tasks.get("T-0001").deps).toHaveLength(1000);
    expect(reasons(warnings)).toMatch(/limit of 1,000.*\n.*no such task$/);
  });
});

describe("importing again", () => {
  test("applies only what the source changed, and keeps the team's edits", () => {
    const team = teamWith(item("a", { deps: ["b"] }), item("b"), item("c"));
    team.act("ceo", (turn) => decideAdd(turn, [{ role: "tester", title: "Ours" }]));
    const ours = { body: "Better", priority: "P0", deps: ["T-0002", "T-0004"] };
    team.act("ceo", (turn) => decideChange(turn, "T-0001", ours));
    team.act("ceo", (turn) => decideStatus(turn, "T-0002", "dropped", "no"));
    const report = bring(team, [item("a", { title: "New", accept: ["Works"], deps: ["c"] }), item("b"), item("c")]);
    expect(report).toMatchObject({ created: 0, updated: 1, unchanged: 2 });
    const expected = { ...ours, title: "New", accept: ["Works"], deps: ["T-0004", "T-0003"] };
    expect(findTask(team.state, "T-0001")).toMatchObject(expected);
    expect(team.state.tasks.get("T-0001").lostDeps).toEqual([]);
    expect(findTask(team.state, "T-0002").status).toBe("dropped");
  });

  test("closes what nobody began, and says what it left open until that is settled", () => {
    const team = teamWith(item("a"), item("b"), item("c", { deps: ["a"] }));
    team.act("developer-1", (turn) => decideStart(turn, "T-0002", "developer-1"));
    const now = [item("a", { standing: "deleted" }), item("b", { standing: "done" }), item("c", { deps: ["a"] })];
    expect(bring(team, now)).toMatchObject({ updated: 1, closed: 1, skipped: [{ source: "b" }] });
    expect(reasons(bring(team, now).skipped)).toContain("work on T-0002 has begun, so that stays doing");
    expect(team.state.tasks.get("T-0003").lostDeps).toEqual(["T-0001"]);
    team.act("ceo", (turn) => decideStatus(turn, "T-0002", "dropped", "done elsewhere"));
    expect(bring(team, now)).toMatchObject({ unchanged: 3, skipped: [] });
  });

  test("gives a lane no way to close a task", () => {
    const team = teamWith(item("a"));
    const { skipped } = bring(team, [item("a", { standing: "done" })], { by: "developer-1" });
    expect(reasons(skipped)).toContain("developer-1 may not close T-0001");
    expect(team.state.tasks.get("T-0001").status).toBe("todo");
  });

  test("lifts its own hold, and not the team's", () => {
    const team = teamWith(item("a", { standing: "held" }), item("b", { standing: "held" }));
    team.act("ceo", (turn) => decideStatus(turn, "T-0002", "blocked", "waits for legal"));
    bring(team, [item("a"), item("b")]);
    expect(team.state.tasks.all().map(({ status }) => status)).toEqual(["todo", "blocked"]);
  });

  test("gives reopened work one new task, and corrects the text of work that it closed", () => {
    const team = teamWith(item("a", { standing: "done" }), item("b", { standing: "done" }));
    const now = [item("a"), item("b", { standing: "done", title: "Fixed" })];
    expect(bring(team, now)).toMatchObject({ created: 1, first: "T-0003", updated: 1 });
    expect(bring(team, now)).toMatchObject({ unchanged: 2, warnings: [] });
    expect(findTask(team.state, "T-0002")).toMatchObject({ title: "Fixed", status: "done" });
  });

  test("never gives up a dependency of the team's to break a cycle", () => {
    const team = teamWith(item("a"), item("b"));
    team.act("ceo", (turn) => decideChange(turn, "T-0002", { deps: ["T-0001@review"] }));
    expect(reasons(bring(team, [item("a", { deps: ["b"] }), item("b")]).warnings)).toContain("cycle");
    expect(team.state.tasks.all().map(({ deps }) => deps)).toEqual([[], ["T-0001@review"]]);
  });

  test("tells two tasks with one id apart by title, and names the one that went", () => {
    const team = teamWith(item("a", { title: "First" }), item("a", { title: "Second" }));
    const report = bring(team, [item("a", { title: "Second", priority: "P0" })]);
    expect(report).toMatchObject({ created: 0, updated: 1, warnings: [{ source: "T-0001" }] });
    expect(team.state.tasks.get("T-0002").priority).toBe("P0");
  });

  test("knows a moved backlog from another with the same ids", () => {
    const team = teamWith(item("1"), item("2"), item("3"));
    const moved = bring(team, [item("1"), item("2"), item("3", { title: "Renamed" })], { path: "moved" });
    expect(moved).toMatchObject({ backlog: "beads", created: 0, updated: 1 });
    const other = [item("1"), item("2", { title: "Other" }), item("3", { title: "Things" })];
    expect(bring(team, other, { path: "other" })).toMatchObject({ backlog: "beads-2", created: 3 });
    expect(bring(team, other, { path: "other", name: "again" })).toMatchObject({ created: 3 });
    expect(() => bring(team, other, { format: "task-master", name: "again" })).toThrow("came from beads");
  });
});

describe("properties", () => {
  const key = fc.constantFrom(..."abcdef");
  const terms = fc.record({
    key,
    deps: fc.array(key, { maxLength: 3 }),
    standing: fc.constantFrom("open", "open", "open", "held", "done", "dropped", "deleted"),
    priority: fc.constantFrom("P1", "P2"),
  });
  const backlog = fc.uniqueArray(terms, { selector: (each) => each.key });

  test("any run of imports accounts for every record, leaves no cycle, and is quiet when repeated", () => {
    const holds = (versions) => {
      const team = new MemoryTeam();
      for (const version of versions) {
        const items = version.map((each) => item(each.key, each));
        const { created, updated, unchanged, skipped } = bring(team, items);
        expect(created + updated + unchanged + skipped.length).toBe(items.length);
        const { tasks } = team.state;
        expect(
          findCycle(
            tasks.all().map(({ id }) => id),
            (id) => tasks.get(id)?.deps ?? [],
          ),
        ).toBeUndefined();
        expect(bring(team, items)).toMatchObject({ created: 0, updated: 0 });
      }
    };
    fc.assert(fc.property(fc.array(backlog, { minLength: 1, maxLength: 4 }), holds), { seed: 8, numRuns: 400 });
  });

  test("only loose dependencies that lie on a cycle are cut", () => {
    const holds = (edges) => {
      const from = (id, wanted) => edges.filter((edge) => edge[0] === id && wanted(edge)).map((edge) => edge[1]);
      const isFirm = ([a, b, firm]) => firm && a > b;
      const waits = (id) => ({ firm: from(id, isFirm), loose: from(id, (edge) => !isFirm(edge)) });
      const graph = new Map([..."abcdef"].map((id) => [id, waits(id)]));
      for (const [task, dep] of breakCycles(graph)) {
        const reached = new Set([dep]);
        for (const id of reached) for (const next of from(id, () => true)) reached.add(next);
        expect(reached).toContain(task);
      }
      expect(findCycle(graph.keys(), (id) => [...graph.get(id).firm, ...graph.get(id).loose])).toBeUndefined();
    };
    const edges = fc.array(fc.tuple(key, key, fc.boolean()), { maxLength: 14 });
    fc.assert(fc.property(edges, holds), { seed: 8, numRuns: 500 });
  });
});
