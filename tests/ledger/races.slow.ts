import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { linesOf, rehash } from "../faults/aftermath.ts";
import { team } from "../support/project.ts";

const many = (amount, make) => Promise.all(Array.from({ length: amount }, (_, at) => make(at + 1)));
const exits = (results) => results.map(({ exit }) => exit).sort();

test("of 30 processes that claim one task, and of 30 that claim its review, exactly one wins", async () => {
  const project = await team({ agents: `${"developer,reviewer,".repeat(30)}ceo` });
  await project.ok("task", "add", "developer", "Only one");

  const claims = await many(30, (lane) => project.run("task", "next", `developer-${lane}`, "--json"));
  expect(exits(claims)).toEqual([0, ...Array(29).fill(3)]);
  const { task } = claims.find(({ exit }) => exit === 0).json;
  expect(project.events("task.claimed")).toEqual([{ type: "task.claimed", task: task.id, lane: task.owner }]);

  project.write("notes.txt", "findings");
  await project.selfcheck(task, { flags: ["--artifact", "notes.txt"] });
  const reviews = await many(30, (lane) => project.run("review", task.id, "--claim", "--by", `reviewer-${lane}`));
  expect(exits(reviews)).toEqual([0, ...Array(29).fill(1)]);
  expect(project.events("review.claimed")).toHaveLength(1);
});

test("50 parallel adds from several worktrees give 50 ids, one tree and one board, while verify raises no alarm", async () => {
  const project = await team();
  const linked = ["one", "two"].map((name) => join(project.folder, name));
  for (const path of linked) project.git("worktree", "add", "-q", "--detach", path);
  mkdirSync(join(linked[1], "deep"));
  const folders = [project.root, linked[0], join(linked[1], "deep")];

  let adding = true;
  const verifying = (async () => {
    while (adding) expect((await project.ok("ledger", "verify")).problems).toEqual([]);
  })();
  const added = await many(50, (at) => project.ok("task", "add", "developer", `Task ${at}`, { cwd: folders[at % 3] }));
  adding = false;
  await verifying;

  expect(new Set(added.map(({ task }) => task.id)).size).toBe(50);
  expect(linked.filter((path) => existsSync(join(path, ".pi")))).toEqual([]);
  const boards = await Promise.all(folders.map((cwd) => project.ok("board", "--limit", "0", { cwd })));
  expect(boards[0].open).toBe(50);
  expect(boards.slice(1)).toEqual([boards[0], boards[0]]);
  const queue = project.read(project.tree("Roles/Developer/TaskQueue.md"));
  for (const { task } of added) expect(queue).toContain(`- ${task.id} [todo] [P2] ${task.title}\n`);
  expect(project.read(".git/Teamwork/Teams/Shop/Ledger.jsonl")).toBe(project.read(project.tree("Ledger.jsonl")));
  expect(rehash(linesOf(project))).toEqual(linesOf(project));
});

test("a status change that races a priority change shows beside it", async () => {
  const project = await team();
  const tasks = await many(4, async (at) => (await project.ok("task", "add", "developer", `Task ${at}`)).task.id);

  await Promise.all(
    tasks.flatMap((id) => [
      project.ok("task", "set", id, "--status", "blocked", "--reason", "Later"),
      project.ok("task", "set", id, "--priority", "P0"),
    ]),
  );

  const { tasks: listed } = await project.ok("task", "list");
  expect(listed.map(({ status, priority }) => `${status} ${priority}`)).toEqual(Array(4).fill("blocked P0"));
});

test("a dead writer's lock only delays the next write", async () => {
  const project = await team();
  mkdirSync(project.tree("Runtime/Locks/Write"), { recursive: true });

  const added = await many(4, (at) => project.ok("task", "add", "developer", `Task ${at}`));

  expect(added.map(({ task }) => task.id).sort()).toEqual(["T-0001", "T-0002", "T-0003", "T-0004"]);
});
