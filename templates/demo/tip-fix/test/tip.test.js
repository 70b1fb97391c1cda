import assert from "node:assert/strict";
import test from "node:test";
import { withTip } from "../src/tip.js";

test("adds the tip", () => {
  assert.equal(withTip(1000, 15), 1150);
});

test("refuses a negative tip", () => {
  assert.throws(() => withTip(1000, -5), RangeError);
});
