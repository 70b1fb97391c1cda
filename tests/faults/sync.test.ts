import { expect, test } from "vitest";
import { team } from "../support/project.ts";
import { callsOf, DISK_CALLS, sabotage } from "./sabotage.ts";

test("a record is synced after it is written and before the answer, and a sync that fails is never a yes", async () => {
  const project = await team();
  const ledger = project.tree("Ledger.jsonl");
  const calls = await callsOf(project, DISK_CALLS, "task", "add", "developer", "One");

  expect(calls.filter((call) => call === "answer" || call.endsWith(` ${ledger}`))).toEqual([
    `writeSync ${ledger}`,
    `fdatasyncSync ${ledger}`,
    "answer",
  ]);

  const { error } = await project.exits(2, "task", "add", "developer", "Two", sabotage("fdatasyncSync", "error", 1));
  expect(error.message).toContain("EIO");
  await project.ok("ledger", "verify");
});
