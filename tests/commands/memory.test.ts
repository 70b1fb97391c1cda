import { existsSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { team } from "../support/project.ts";

const QUEUE = "Roles/Developer/TaskQueue.md";
const edit = (project, view, change) => project.write(project.tree(view), change(project.read(project.tree(view))));

test("memory is shared by a role, moves down through its files, and is recalled without a record", async () => {
  const project = await team();
  project.configure({ Memory: { ShortTerm: 1, LongTerm: 1 } });
  await project.ok(
    "remember",
    "developer-1",
    "Postgres is on 5433",
    "--key",
    "db",
    "--tags",
    "infra,ports",
    "--src",
    "a.md",
  );
  for (const text of ["Second", "Third"]) await project.ok("remember", "developer-2", text);
  await project.ok("global", "Ship on Friday", "--pin");
  expect((await project.refused("global", "Mine", "--by", "developer-1")).code).toBe("not-permitted");
  await project.exits(2, "remember", "developer-1", "x", "--importance", "6");
  const files = { ArchivedMemory: "5433", LongTermMemory: "Second", ShortTermMemory: "Third" };
  for (const [name, text] of Object.entries(files))
    expect(project.read(project.tree(`Roles/Developer/${name}.md`))).toContain(text);

  const { length } = project.records();
  expect((await project.ok("recall", "infra")).memories).toMatchObject([{ tier: "archive", author: "developer-1" }]);
  expect((await project.run("load", "developer-1")).stdout).toMatch(
    /Ship on Friday.*Third.*Next: teamwork task next developer-1/s,
  );
  expect(project.records()).toHaveLength(length);

  await project.ok("forget", "developer-2", "db");
  expect(project.records().at(-1).by).toBe("developer-2");
  expect((await project.ok("recall", "postgres")).total).toBe(0);
  expect(project.read(project.tree("Roles/Developer/ArchivedMemory.md"))).not.toContain("5433");
});

test("a hand-off replaces the last, which stays reachable, and the log grows", async () => {
  const project = await team();
  await project.ok("handoff", "save", "tester", "Focus: first");
  await project.ok("handoff", "save", "tester", { input: "Focus: second\r\nOpen: more\r\n" });
  await project.exits(2, "handoff", "save", "tester", { input: "" });
  expect((await project.ok("load", "tester")).handoff.text).toBe("Focus: second\nOpen: more");
  expect((await project.ok("handoff", "show", "tester", "--all")).handoffs[1].text).toBe("Focus: first");
  expect(project.read(project.tree("Agents/Tester1/StartHere.md"))).toMatch(/teamwork load tester-1.*Focus: second/s);

  await project.ok("log", "One", "--by", "tester");
  await project.ok("log", "tester", "Two");
  const log = project.tree("Agents/Tester1/WorkLog.md");
  const patched = project.read(log);
  expect(patched).toMatch(/One.*Two/s);
  rmSync(log);
  await project.ok("sync");
  expect(project.read(log)).toBe(patched);
});

test("any write takes edits in first, masked and under no lane's name, also with Runtime deleted", async () => {
  const project = await team();
  edit(project, QUEUE, (text) => `${text}- Mail someone@example.com\n\nA paragraph of mine.\n`);
  edit(project, "Criteria.md", (text) => `${text}\nAnother of mine.\n`);
  rmSync(project.tree("Runtime"), { recursive: true });
  expect((await project.ok("task", "next", "developer-1")).task.title).toBe("Mail [e-mail]");
  expect(project.records().find(({ events }) => events[0].type === "task.added").by).toBe("hand-edit");

  await project.ok("task", "add", "developer", "Unrelated");
  await project.ok("brief", "add", "Unrelated");
  expect(project.read(project.tree(QUEUE))).toMatch(/A paragraph of mine\..*Unrelated/s);
  expect(project.read(project.tree("Criteria.md"))).toMatch(/Another of mine\..*Unrelated/s);
  expect(await project.ok("sync")).toMatchObject({ taken: [], rejected: [] });
  expect(existsSync(project.tree("SetAside"))).toBe(false);
});

test("a broken line is named and its file kept, while the rest is taken in", async () => {
  const project = await team();
  await project.ok("task", "add", "developer", "First");
  await project.ok("task", "add", "developer", "Second", "--deps", "T-0001");
  edit(project, QUEUE, (text) =>
    text.replace("  - Deps: T-0001\n", "- [P7 broken\n- Third\n").replace("First\n", "First\n  - Deps: T-0002\n"),
  );
  const typed = project.read(project.tree(QUEUE));
  const { rejected } = await project.exits(1, "sync");
  expect(rejected).toMatchObject([{ view: QUEUE, line: typed.split("\n").indexOf("- [P7 broken") + 1 }]);
  expect(project.read(project.tree(rejected[0].keptAt))).toBe(typed);
  expect((await project.ok("task", "list")).tasks).toMatchObject([
    { deps: ["T-0002"] },
    { deps: [] },
    { title: "Third" },
  ]);
  expect((await project.ok("sync")).rejected).toHaveLength(1);
  expect(await project.ok("sync", "--clear")).toMatchObject({ cleared: 1, rejected: [] });
});

test("racing writers take one edit in once, and report none of their own as an edit", async () => {
  const project = await team();
  edit(project, QUEUE, (text) => `${text}- Typed\n`);
  await Promise.all([1, 2, 3, 4, 5, 6].map((number) => project.ok("task", "add", "developer", `Task ${number}`)));
  expect(project.events("task.added")).toHaveLength(7);
  expect(project.events("edit.rejected")).toEqual([]);
});

test("settings saved with a BOM and CRLF are read", async () => {
  const project = await team();
  project.configure({ Memory: { ShortTerm: 1 } });
  edit(project, "Settings.json", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`);
  await project.ok("remember", "tester", "One");
  expect((await project.ok("remember", "tester", "Two")).moved).toBe(1);
});
