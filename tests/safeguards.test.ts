import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { MUTANTS } from "../scripts/safeguards.ts";

test.each(MUTANTS)("`npm run mutants` still finds $without, and its test file", ({ file, from, test: [path] }) => {
  expect(readFileSync(file, "utf8").match(from)).toHaveLength(1);
  expect(existsSync(path)).toBe(true);
});
