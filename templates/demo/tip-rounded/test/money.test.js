import assert from "node:assert/strict";
import test from "node:test";
import { format } from "../src/money.js";

test("shows cents as dollars", () => {
  assert.equal(format(1205), "$12");
});
