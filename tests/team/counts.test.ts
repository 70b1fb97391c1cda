import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { TestCounter } from "../../engine/team/checks/counts.ts";
import { REPOSITORY } from "../support/project.ts";

/** Real output of each runner, on two tests that pass, one that fails and one that is skipped; or on none. */
const FOLDER = join(REPOSITORY, "tests/fixtures/runners");
const outputOf = (name) => readFileSync(join(FOLDER, `${name}.txt`), "utf8");
const RUNS = readdirSync(FOLDER).map((name) => name.replace(".txt", ""));

const OTHERWISE = {
  "node-tap": { ran: 3, failed: 1, skipped: 2 },
  "node-spec": { ran: 3, failed: 1, skipped: 2 },
  ava: { ran: 1, failed: 1, skipped: 1 },
  "ava-passing": { ran: 3, failed: 0, skipped: 1 },
  go: { ran: 1, failed: 1, skipped: 0 },
  "go-passing": { ran: 1, failed: 0, skipped: 0 },
};

function read(...pieces) {
  const counter = new TestCounter();
  for (const piece of pieces) counter.add(piece);
  return counter.result();
}

test.each(RUNS)("%s", (name) => {
  const expected = /none|filtered|skipped/.test(name)
    ? { ran: 0, failed: 0 }
    : (OTHERWISE[name] ?? { ran: 3, failed: 1, skipped: 1 });
  const text = outputOf(name);
  const prefixed = text.replace(/^/gm, "packages/api test: ");

  for (const form of [text, text.replaceAll("\n", "\r\n"), prefixed])
    expect(read(form)).toMatchObject({ counts: expected, endsRed: expected.failed > 0 });
});

test("several runners add up, however the output is cut into lines", () => {
  const property = fc.property(
    fc.array(fc.constantFrom("jest", "pytest", "cargo", "node-tap", "go-verbose", "mocha", "maven"), { minLength: 1 }),
    (names) => {
      const lines = names
        .map(outputOf)
        .join("\n")
        .split(/(?<=\n)/);
      expect(read(...lines).counts).toMatchObject({ ran: 3 * names.length, failed: names.length });
    },
  );
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test.each([
  "ok\n",
  "ok 200\nOK\n",
  "Tests: see the wiki\n",
  "3 files in 2.1s\n",
  "# pass 3\n",
  "  3 pending\n",
  "Ran 5 jobs\n",
])("%j counts nothing", (text) => expect(read(text)).toBeUndefined());

test.each([
  "Failed!  - Failed:     1, Passed:     2, Skipped:     1, Total:     4, Duration: 9 ms - Shop.Tests.dll (net8.0)",
  "Test Run Failed.\nTotal tests: 4\n     Passed: 2\n     Failed: 1\n    Skipped: 1\n Total time: 0.7 Seconds",
  "Test run summary: Failed!\n  total: 4\n  failed: 1\n  succeeded: 2\n  skipped: 1\n  duration: 90ms",
  "     Summary [   0.004s] 3 tests run: 2 passed, 1 failed, 1 skipped",
])("the summary of dotnet or nextest is read: %j", (text) => {
  expect(read(`${text}\n`).counts).toEqual({ ran: 3, failed: 1, skipped: 1 });
});
