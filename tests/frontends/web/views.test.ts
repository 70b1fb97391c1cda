import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { busyTime } from "../../../engine/frontends/web/data/timeline.ts";
import { team } from "../../support/project.ts";
import { LOOPING_WORKFLOW, serve } from "./served.ts";

test("a task's story follows it from its branch to its landing, and a landing makes proofs stale", async () => {
  const project = await team();
  await project.ok("criteria", "add", "It adds up", "--owner", "developer", "--check", "test -e .git", "--holds");
  await project.ok("criteria", "verify", "AC-1", "--by", "reviewer-1");
  const { view } = await serve(project);
  const task = await project.begin();
  const { id } = task;
  project.commit({ "-odd*.txt": "one\n", "big.txt": "line\n".repeat(3000) }, { cwd: task.worktree });
  project.commit({ "key.txt": `ghp_${"a1B2".repeat(9)}\n` }, { cwd: task.worktree });

  expect((await view("diff", { id })).files.map(({ path }) => path)).toEqual(["-odd*.txt", "big.txt", "key.txt"]);
  expect((await view("patch", { id, path: "-odd*.txt" })).lines).toEqual(["@@ -0,0 +1 @@", "+one"]);
  expect((await view("patch", { id, path: "key.txt" })).lines[1]).toBe("+[secret]");
  expect((await view("patch", { id, path: "big.txt" })).more).toBe(1001);

  project.git("reset", "-q", "--hard", "HEAD^", { cwd: task.worktree });
  await project.selfcheck(task, { test: "test -e big.txt && echo checked" });
  expect((await view("reviews")).rows).toMatchObject([{ id, round: 1 }]);
  await project.run("review", id, "--by", "reviewer-1", "--result", "fail", "--findings", "Too long.");
  project.commit({ "big.txt": "short\n" }, { cwd: task.worktree });
  await project.selfcheck(task);
  expect((await view("proofs")).criteria.rows[0].standing).toBe("passed");
  const { mergeCommit } = (await project.pass(task)).task;

  const story = await view("task", { id });
  expect(story.rounds.map(({ verdicts }) => verdicts[0].findings[0]?.text)).toEqual(["Too long.", undefined]);
  expect(await view("output", { id: story.runs[0].run })).toEqual({ text: "checked\n" });
  expect((await view("output", { id: "../../Ledger" })).error.code).toBe("unknown-run");
  expect(await view("diff", { id })).toMatchObject({ commit: mergeCommit, total: 2 });
  expect((await view("proofs")).criteria.rows[0].standing).toBe("stale");
  expect((await view("board", { status: "done" })).columns).toMatchObject([{ total: 1 }]);
  const spans = (await view("timeline")).lanes.find(({ name }) => name === task.owner).spans;
  expect(spans).toMatchObject([{ task: id }, { task: id }]);
  expect((await view("overview")).verdict).toBe((await project.exits(1, "loop")).verdict);
});

test("with thousands of tasks every answer stays small, and reading appends nothing", async () => {
  const project = await team();
  const drafts = Array.from({ length: 3000 }, (_, at) => ({
    role: "developer",
    title: `Task ${at}`,
    key: `k${at}`,
    deps: at > 0 && at < 200 ? [`k${at - 1}`] : [],
  }));
  await project.ok("task", "add", "--from", "-", { input: drafts.map((draft) => JSON.stringify(draft)).join("\n") });
  const { view } = await serve(project);
  const before = project.records().length;

  for (const name of [
    "summary",
    "overview",
    "board",
    "graph",
    "timeline",
    "proofs",
    "reviews",
    "disputes",
    "workflows",
    "usage",
    "ledger",
  ]) {
    const answer = await view(name, { page: "x" });
    expect(answer.error, name).toBeUndefined();
    expect(JSON.stringify(answer).length, name).toBeLessThan(40_000);
  }
  expect(await view("graph")).toMatchObject({ pathLength: 200, total: 200 });
  expect((await view("graph", { task: "T-0150" })).nodes[0].id).toBe("T-0150");
  expect((await view("board", { q: "TASK 2998" })).columns[0].rows.map(({ id }) => id)).toEqual(["T-2998", "T-2999"]);
  expect((await view("board", { status: "todo", page: 999 })).columns[0].rows.at(-1).id).toBe("T-3000");
  expect(project.records()).toHaveLength(before);
});

test("a workflow run counts its visits and steps, also as it moves on", async () => {
  const project = await team();
  project.write("flow.yaml", LOOPING_WORKFLOW);
  await project.exits(4, "workflow", "run", "flow.yaml");
  const { view } = await serve(project);

  const waiting = await view("workflow", { id: "W-0001" });
  expect(waiting).toMatchObject({ status: "waiting", state: "constructor", waitingFor: ["T-0001"] });
  expect(waiting.nodes.map(({ visits }) => visits)).toEqual([3, 2, 1, 0]);
  expect(waiting.links.map(({ label }) => label)).toEqual(["action-ok ×1", "×2", "×2", ""]);

  await project.ok("task", "set", "T-0001", "--status", "done", "--force", "By hand.");
  await project.ok("workflow", "continue", "W-0001");
  const ended = await view("workflow", { id: "W-0001" });
  expect(ended.links.map(({ label }) => label)).toEqual(["action-ok ×1", "×2", "×2", "×1"]);
  expect(ended.trail[0].state).toBe("done");
});

test("the server outlasts deleted caches and a damaged ledger, and says what is wrong meanwhile", async () => {
  const project = await team();
  await project.ok("task", "add", "developer", "Pay", "--body", "x".repeat(100_000));
  const { view } = await serve(project);
  rmSync(project.tree("Runtime"), { recursive: true });
  expect((await view("task", { id: "T-0001" })).task.title).toBe("Pay");
  expect((await view("verification")).intact).toBe(true);

  project.write(project.tree("Ledger.jsonl"), project.read(project.tree("Ledger.jsonl")).replace('"Pay"', '"Paid"'));
  expect(await view("verification", { again: "1" })).toMatchObject({
    intact: false,
    problems: [expect.stringContaining("damaged")],
  });
  expect((await view("overview")).error.hint).toContain("ledger restore");

  await project.ok("ledger", "restore");
  expect((await view("overview")).verdict).toBe("CONTINUE");
});

test("a lane's busy time is the length of the union of its spans", () => {
  const span = fc.tuple(fc.nat(50), fc.nat(20)).map(([from, length]) => ({ from, to: from + length }));
  const property = fc.property(fc.array(span), (spans) => {
    const moments = spans.flatMap(({ from, to }) => Array.from({ length: to - from }, (_, at) => from + at));
    expect(busyTime(spans)).toBe(new Set(moments).size);
  });
  fc.assert(property, { seed: 7 });
});
