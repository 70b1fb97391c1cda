import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPOSITORY, repository } from "../support/project.ts";

// The fixture was written by version 0.1.0, and is never regenerated: every later version must open it.
test("a format-1 team opens whole, and can be written to", async () => {
  const project = repository();
  cpSync(join(REPOSITORY, "tests/fixtures/format-1"), join(project.root, ".pi/Teamwork/Teams/Shop"), {
    recursive: true,
  });

  expect(await project.ok("ledger", "verify")).toMatchObject({ intact: true, records: project.records().length });
  const { tasks } = await project.ok("task", "list", "--all");
  expect(tasks.map(({ id, status, owner }) => `${id} ${status} ${owner}`)).toEqual([
    "T-0002 doing tester-1",
    "T-0003 dropped null",
    "T-0001 done developer-1",
  ]);
  expect((await project.ok("task", "show", "T-0001")).task).toMatchObject({
    body: "Green: 3 € 🍵",
    round: 2,
    passes: ["reviewer-1"],
  });
  const expected = {
    "criteria list": "Tea is listed",
    "tests list": "test -s menu.txt",
    "gates list": "test -f README.md",
    "recall euros": "Prices are in euros.",
    "load tester": "Start with the menu.",
    "inbox tester": "The menu has landed.",
    "ask list": "Loose or bagged?",
    "decision list": "Show prices.",
  };
  for (const [line, text] of Object.entries(expected))
    expect((await project.run(...line.split(" "))).stdout, line).toContain(text);

  expect((await project.ok("task", "add", "developer", "Again", "--key", "tea")).task.id).toBe("T-0001");
  expect((await project.ok("task", "add", "developer", "New")).task.id).toBe("T-0004");
  await project.ok("ledger", "verify");
});
