import fc from "fast-check";
import { expect, test } from "vitest";
import { formatId } from "../../engine/team/ids.ts";
import { backlogOf, bestReady, isFree } from "../../engine/team/tasks/backlog.ts";
import { unmetDep } from "../../engine/team/tasks/deps.ts";
import { criticalPath, dependentsOf } from "../../engine/team/tasks/graph.ts";
import { OpenTasks } from "../../engine/team/tasks/open.ts";
import { depId } from "../../engine/team/tasks/task.ts";
import { MemoryTeam } from "../support/memory-team.ts";

const SIZE = 14;
const number = fc.integer({ min: 1, max: SIZE });
const terms = fc.record(
  {
    role: fc.constantFrom("developer", "tester"),
    title: fc.string({ unit: "binary" }),
    status: fc.constantFrom("todo", "todo", "todo", "doing", "review", "blocked"),
    priority: fc.constantFrom("P0", "P2"),
    waits: fc.array(fc.tuple(number, fc.constantFrom("", "", "@review", "@started")), { maxLength: 6 }),
    returned: fc.constant(true),
    bodyLength: fc.integer({ min: 1, max: 99 }),
  },
  { requiredKeys: ["role", "title", "status", "priority", "waits"], noNullPrototype: true },
);
const steps = fc.array(fc.tuple(fc.constantFrom("put", "put", "put", "edit", "close", "read", "pack"), number, terms), {
  minLength: 10,
  maxLength: 60,
  size: "max",
});

/** The same tasks twice: in a plain map, and in a table that is packed and read at random moments. */
function play(script) {
  const model = new Map();
  const added = new Set();
  let open = new OpenTasks();
  for (const [step, at, { waits, ...rest }] of script) {
    const id = formatId("T", at);
    // Only lower numbers are waited for, so there is no cycle. An edit may name one that was added later.
    const possible = waits.filter(([on]) => on < at && added.has(on));
    const deps = new Map(possible.map(([on, until]) => [on, formatId("T", on) + until]));
    const task = { id, ...rest, deps: [...deps.values()] };
    if (step === "pack") open = new OpenTasks(Buffer.from(open.pack()).toString());
    else if (step === "read") open.get(id);
    else if (step === "edit") for (const each of [model.get(id), open.get(id)]) Object.assign(each ?? {}, task);
    else if (step === "close") {
      model.delete(id);
      open.remove(id);
    } else if (!added.has(at)) {
      added.add(at);
      model.set(id, task);
      open.add({ ...task });
    }
  }
  return { model, tasks: [...model.values()], open };
}

function holds(check) {
  fc.assert(
    fc.property(steps, (script) => void check(play(script))),
    { seed: 3, numRuns: 300 },
  );
}

const chainOn = (tasks, { id }) =>
  Math.max(0, ...tasks.filter(({ deps }) => deps.map(depId).includes(id)).map((each) => 1 + chainOn(tasks, each)));

test("whenever it is packed, it holds the tasks that a map would, in the same order", () => {
  holds(({ tasks, open }) => {
    const urgent = (task) => task.priority === "P0" && task.status === "todo";
    const length = tasks.filter(urgent).reduce((sum, { bodyLength = 0 }) => sum + bodyLength, 0);
    expect([open.size, open.bodyLength(urgent)]).toEqual([tasks.length, length]);
    expect(
      open.page(
        () => true,
        0,
        ({ id }) => id,
      ).tasks,
    ).toEqual(tasks.map(({ id }) => id));
    expect(open.filter(urgent)).toEqual(tasks.filter(urgent));
    expect(open.all()).toEqual(tasks);
    expect(["T-1", "T-00001", "P-0001", "", "constructor"].some((id) => open.get(id))).toBe(false);
  });
});

test("ready work is ranked as a plain sort of whole tasks would rank it", () => {
  holds(({ model, tasks, open }) => {
    const team = new MemoryTeam();
    team.state.tasks = open;
    const backlog = backlogOf(team.turn());
    const order = (a, b) =>
      Number(!a.returned) - Number(!b.returned) ||
      a.priority.localeCompare(b.priority) ||
      chainOn(tasks, b) - chainOn(tasks, a);
    const wanted = tasks.filter((task) => isFree(task) && !unmetDep(model, task)).sort(order);
    const offered = [];
    bestReady(backlog, isFree, (task) => void offered.push(task));
    expect(offered).toEqual(wanted);
  });
});

test("the critical path is a longest chain, and a task's dependents are those that name it", () => {
  holds(({ model, tasks, open }) => {
    const path = criticalPath(open);
    expect(path).toHaveLength(Math.max(0, ...tasks.map((task) => 1 + chainOn(tasks, task))));
    for (const [at, id] of path.slice(1).entries()) expect(model.get(id).deps.map(depId)).toContain(path[at]);
    for (const task of tasks.slice(0, 1))
      expect(dependentsOf(open, task)).toEqual(tasks.filter(({ deps }) => deps.map(depId).includes(task.id)));
  });
});
