import { expect, test } from "vitest";
import { team } from "../support/project.ts";
import { callsOf, DISK_CALLS, sabotage } from "./sabotage.ts";

test("a record is synced after it is written and before the answer, and a sync that fails is never a yes", async () => {
  const project = await team();
  const ledger = project.tree("Ledger.jsonl");
  const onLedger = async (...words) =>
    (await callsOf(project, DISK_CALLS, ...words)).filter((call) => call === "answer" || call.endsWith(` ${ledger}`));
  const durably = [`writeSync ${ledger}`, `fdatasyncSync ${ledger}`, "answer"];

  expect(await onLedger("task", "add", "developer", "One")).toEqual(durably);

  const keyed = ["task", "add", "developer", "Two", "--key", "two"];
  const { error } = await project.exits(2, ...keyed, sabotage("fdatasyncSync", "error", 1));
  expect(error.message).toContain("EIO");
  // The record is in the file already, so the repeat has nothing to add, but its yes must still mean durable.
  expect(await onLedger(...keyed)).toEqual(durably);
  expect(project.events("task.added")).toHaveLength(2);
  await project.ok("ledger", "verify");
});
