import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import test from "node:test";

test("prints each share", () => {
  const printed = execFileSync(process.execPath, ["bin/split-bill.js", "100", "3", "10"], { encoding: "utf8" });
  assert.equal(printed, "$36.67 $36.67 $36.66\n");
});
