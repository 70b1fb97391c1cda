import fc from "fast-check";
import { expect, test } from "vitest";
import { runShell } from "../../../engine/system/process/shell.ts";
import { causeAndEnd, causesIn } from "../../../engine/team/checks/cause.ts";
import { RUNS } from "../../support/fuzz.ts";
import { team } from "../../support/project.ts";

const filler = (count) => Array.from({ length: count }, (_, at) => `step ${at}\n`).join("");

/** What passing tests of error handling print. */
const NOISE = Array.from(
  { length: 30 },
  (_, at) => `stderr | v.test.js > reports an error ${at}
Error: bad input ${at}
 ✓ v.test.js > reports an error ${at} 5ms
# Subtest: reports an error ${at}
ok ${at} - reports an error
test_a.py::test_exit[error] PASSED                                             [ 50%]
test error_case ... ok
`,
).join("");

test.each([
  "npm error code EUSAGE",
  "npm ERR! code E404",
  "a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.",
  " × v.test.js > sums 7ms",
  "AssertionError: expected 1 to be 2 // Object.is equality",
  "not ok 2 - sums",
  "test_a.py::test_sum FAILED                                               [100%]",
  "E       assert 1 == 2",
  "thread 's' (29190) panicked at m.rs:2:16:",
  "error[E0308]: mismatched types",
])("%s is shown, whatever passing tests printed before it", (cause) => {
  expect(causeAndEnd(`${NOISE}${cause}\n${filler(100)}`, 30, 4000)).toContain(cause);
});

test.each(["sh: 1: tsc: not found", "ModuleNotFoundError: No module named 'x'", "EACCES: open '/x'"])(
  "%s is shown where nothing says more",
  (cause) => expect(causeAndEnd(`${cause}\n${filler(100)}`, 2, 4000)).toMatch(cause),
);

test("what is harmless is no cause, and colour hides none", () => {
  const harmless =
    "Found 0 errors\n# fail 0\nexpected: 2\nnpm warn failed to tidy\nsrc/error.ts\nt[error] PASSED [ 5%]";

  expect(causesIn(harmless, 9)).toEqual([]);
  expect(causesIn("\x1b[96ma.ts\x1b[0m:1:7 - \x1b[91merror\x1b[0m\x1b[90m TS2322: \x1b[0mNo.", 9)).toEqual([
    "a.ts:1:7 - error TS2322: No.",
  ]);
});

test("a cause is shown wherever it stands, with the end, and within bounds", () => {
  const holds = (before, after) => {
    const shown = causeAndEnd(`${filler(before)}not ok 1 - sums\n${filler(after)}the end\n`, 30, 4000);
    expect(shown).toMatch(/not ok 1 - sums.*the end$/s);
    expect(shown.split("\n").length).toBeLessThan(40);
  };
  fc.assert(fc.property(fc.nat(60), fc.nat(60), holds), RUNS);
});

test("a cause that is the first thing after the kept start is not lost", async () => {
  const command = "yes a | head -c 65536; sleep 0.1; echo 'error: just here'; yes b | head -c 1000000";

  expect((await runShell(command, "/", { PATH: process.env.PATH }, 60_000)).output).toContain("error: just here");
});

test("a gate's failure shows its cause from the top of its output, and from the middle of several MB", async () => {
  const project = await team();
  const gates = {
    top: "echo 'error TS2322: No.'; seq 500; exit 1",
    middle: "seq -f 'Error: logged %g' 150000; echo 'not ok 7 - sums'; seq 400000; exit 1",
  };
  for (const [name, command] of Object.entries(gates)) await project.ok("gates", "add", name, "--command", command);

  const { runs } = await project.exits(1, "gates", "run");

  expect(runs[0].tail).toMatch(/error TS2322.*\n500$/s);
  expect(runs[1].tail).toMatch(/not ok 7 - sums.*\n400000$/s);
});
