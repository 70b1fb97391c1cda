import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { foldedLayout } from "../../../engine/frontends/web/data/folded.ts";
import { busyTime } from "../../../engine/frontends/web/data/timeline.ts";
import { team } from "../../support/project.ts";
import { LOOPING_WORKFLOW, serve } from "./served.ts";

test("a task's story follows it from its branch to its landing, and a landing makes proofs stale", async () => {
  const project = await team();
  await project.ok("criteria", "add", "It adds up", "--owner", "developer", "--check", "test -e .git", "--holds");
  await project.ok("criteria", "verify", "AC-1", "--by", "reviewer-1");
  const { view, patch } = await serve(project);
  const task = await project.begin();
  const { id } = task;
  project.commit({ "-odd*.txt": "one\n", "big.txt": "line\n".repeat(3000) }, { cwd: task.worktree });
  project.commit({ "key.txt": `ghp_${"a1B2".repeat(9)}\n` }, { cwd: task.worktree });

  const diff = await view("diff", { id });
  expect(diff.files.map(({ path }) => path)).toEqual(["-odd*.txt", "big.txt", "key.txt"]);
  expect(await patch(diff, "-odd*.txt")).toEqual(["+one"]);
  expect(await patch(diff, "key.txt")).toEqual(["+[secret]"]);
  expect(await view("patch", { ...diff.ranges[0], path: "big.txt" })).toMatchObject({ total: 3000, pages: 3 });

  project.git("reset", "-q", "--hard", "HEAD^", { cwd: task.worktree });
  await project.selfcheck(task, { test: "test -e big.txt && echo checked" });
  expect((await view("reviews")).rows).toMatchObject([{ id, round: 1 }]);
  await project.run("review", id, "--by", "reviewer-1", "--result", "fail", "--findings", "Too long.");
  project.commit({ "big.txt": "short\n" }, { cwd: task.worktree });
  await project.selfcheck(task);
  expect((await view("proofs")).criteria.rows[0].standing).toBe("passed");
  const { mergeCommit } = (await project.pass(task)).task;

  const story = await view("task", { id });
  expect(story.rounds.slice(1).map(({ reviews }) => reviews[0].findings[0]?.text)).toEqual(["Too long.", undefined]);
  expect(await view("output", { id: story.runs[0].run })).toMatchObject({ text: "checked\n" });
  expect((await view("output", { id: "../../Ledger" })).error.code).toBe("unknown-run");
  expect(await view("diff", { id })).toMatchObject({ ranges: [{ to: mergeCommit }], total: 2 });
  expect(await patch(await view("diff", { id, round: 2, since: 1 }), "big.txt", { page: 4 })).toEqual(["+short"]);
  expect((await view("diff", { id, round: 1 })).added).toBe(3001);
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
    "briefs",
    "answers",
    "teams",
  ]) {
    const answer = await view(name, { page: "x" });
    expect(answer.error, name).toBeUndefined();
    expect(JSON.stringify(answer).length, name).toBeLessThan(name === "graph" ? 100_000 : 40_000);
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
  expect(waiting).toMatchObject({ status: "waiting", state: "constructor", tasks: [{ id: "T-0001", status: "todo" }] });
  expect(waiting.nodes.map(({ visits }) => visits)).toEqual([3, 2, 1, 0]);
  expect(waiting.links.map(({ label }) => label)).toEqual(["action-ok ×1", "×2", "×2", ""]);

  await project.ok("task", "set", "T-0001", "--status", "done", "--force", "By hand.");
  expect(await view("workflow", { id: "W-0001" })).toMatchObject({
    tasks: [{ status: "done" }],
    next: "teamwork workflow continue W-0001",
  });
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
  expect((await view("summary")).error.hint).toContain("ledger restore");

  await project.ok("ledger", "restore");
  expect((await view("overview")).verdict).toBe("CONTINUE");
});

test("the ledger is searched by id, agent, kind, line and word", async () => {
  const project = await team();
  await project.begin({ title: 'Say "Grüße"' });
  const { view } = await serve(project);
  const found = async (id) =>
    (await view("ledger", { id })).rows.flatMap(({ entries }) => entries.map(({ type }) => type));

  expect(await found("t-0001")).toEqual(["task.branched", "task.claimed", "task.added"]);
  expect(await found("developer-1")).toEqual(expect.arrayContaining(["task.claimed", "instance.joined"]));
  expect(await found("developer-1 task.claimed")).toEqual(["task.claimed"]);
  expect(await found('"GRÜßE"')).toEqual(["task.added"]);
  expect(await found("#2")).toEqual(project.records()[1].events.map(({ type }) => type));
  expect(await found("nonce")).toEqual([]);
});

test("the graph draws a blocker that was dropped long ago, and what holds up any task", async () => {
  const project = await team();
  const drafts = [
    ...[{ key: "gone" }, { deps: ["gone"] }, { key: "hub", deps: ["root@review"] }, { key: "root" }],
    ...Array(70).fill({ deps: ["hub"] }),
    ...Array(21).fill({}),
  ].map((draft) => JSON.stringify({ role: "developer", title: "Work", ...draft }));
  await project.ok("task", "add", "--from", "-", { input: drafts.join("\n") });
  const { view, act } = await serve(project);
  for (const number of [1, ...Array.from({ length: 21 }, (_, at) => 75 + at)])
    await act("task set", { task: `T-${String(number).padStart(4, "0")}`, status: "dropped", reason: "No." });

  const whole = await view("graph");
  expect(whole.nodes).toContainEqual(expect.objectContaining({ id: "T-0001", status: "dropped" }));
  expect(whole.links).toContainEqual(expect.objectContaining({ from: "T-0004", label: "@review", dashed: true }));
  expect(whole.layout.width / whole.layout.height).toSatisfy((aspect) => aspect > 0.8 && aspect < 4);
  const heldUp = async (task) => (await view("graph", { task })).focus.heldUpBy.map(({ id }) => id);
  expect([await heldUp("T-0002"), await heldUp("T-0005")]).toEqual([["T-0001"], ["T-0003", "T-0004"]]);
  expect((await view("graph", { task: "T-0001" })).nodes.map(({ id }) => id)).toEqual(["T-0001", "T-0002"]);
  expect((await view("graph", { task: "T-0999" })).error.code).toBe("unknown-task");
});

test("in a folded layout every node has a place of its own inside the picture", () => {
  const links = fc.array(fc.tuple(fc.nat(79), fc.nat(79)), { maxLength: 120 });
  const property = fc.property(links, (pairs) => {
    const ids = Array.from({ length: 80 }, (_, at) => `n${at}`);
    const node = { width: 180, height: 56, direction: "LR" };
    const { corners, width, height } = foldedLayout(
      ids,
      pairs.map(([from, to]) => ({ from: ids[from], to: ids[to] })),
      node,
    );
    expect(new Set(corners.map(({ x, y }) => `${x} ${y}`)).size).toBe(80);
    expect(corners.filter(({ x, y }) => x + node.width > width || y + node.height > height)).toEqual([]);
  });
  fc.assert(property, { seed: 7, numRuns: 50 });
});

test("a transcript's pieces join up, forward and backward and across its rotation, and a run is found in it", async () => {
  const project = await team();
  const part = (run) =>
    `== 2030-01-01T12:00:00.000Z ${run} command work\n${Array.from({ length: 4000 }, (_, at) => `é line ${at} of ${run}\n`).join("")}`;
  project.write(project.tree("Runtime/Logs/Developer1.log.old"), part("L-0001"));
  project.write(project.tree("Runtime/Logs/Developer1.log"), part("L-0002"));
  const { view } = await serve(project);
  const read = (query) => view("transcript", { id: "developer-1", ...query });

  const [forward, backward] = [[await read({ run: "L-0001" })], [await read({})]];
  while (forward.at(-1).to < forward[0].size) forward.push(await read({ after: forward.at(-1).to }));
  while (backward[0].from > 0) backward.unshift(await read({ before: backward[0].from }));
  for (const pieces of [forward, backward])
    expect(pieces.map(({ text }) => text).join("")).toBe(part("L-0001") + part("L-0002"));
  expect((await read({ run: "L-0002" })).text).toMatch(/^== \S+ L-0002 /);
  expect(await read({ run: "L-0003" })).toMatchObject({ isGone: true });
  expect((await read({ id: "../Ledger" })).error.code).toBe("bad-input");
});

test("a lane's busy time is the length of the union of its spans", () => {
  const span = fc.tuple(fc.nat(50), fc.nat(20)).map(([from, length]) => ({ from, to: from + length }));
  const property = fc.property(fc.array(span), (spans) => {
    const moments = spans.flatMap(({ from, to }) => Array.from({ length: to - from }, (_, at) => from + at));
    expect(busyTime(spans)).toBe(new Set(moments).size);
  });
  fc.assert(property, { seed: 7 });
});
