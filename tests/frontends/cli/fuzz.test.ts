import fc from "fast-check";
import { expect, test } from "vitest";
import { parseInput } from "../../../engine/commands/core/execute.ts";
import { fieldsOf, shapeOf } from "../../../engine/commands/core/signature.ts";
import { Failure } from "../../../engine/failure.ts";
import { allCommands } from "../../../engine/frontends/catalog.ts";
import { parseArguments } from "../../../engine/frontends/cli/parse.ts";
import { flagOf } from "../../../engine/text.ts";
import { RUNS } from "../../support/fuzz.ts";

const commands = await allCommands();
const ODD = ["--", "-", "--json", "--by", "--help", "-h", "help", "T-0001", "developer", "a,b", "", "- x", "__proto__"];

/** A system cannot pass a zero byte in an argument. */
const anyText = fc.string({ unit: "grapheme" }).map((text) => text.replaceAll("\0", ""));

test("any command line gives help, a command's input or a refusal with a hint", async () => {
  const lines = fc.constantFrom(...commands).chain((command) => {
    const flags = fieldsOf(shapeOf(command)).flatMap(({ key }) => [flagOf(key), `${flagOf(key)}=1`]);
    const words = fc.array(fc.oneof(fc.constantFrom(...flags, ...ODD), anyText), { maxLength: 6 });
    return fc.tuple(fc.subarray(ODD, { maxLength: 1 }), fc.constant(command.name.split(" ")), words);
  });
  const property = fc.asyncProperty(lines, async (parts) => {
    try {
      const parsed = await parseArguments(parts.flat());
      if (!("help" in parsed)) parseInput(parsed.command, parsed.given);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      expect([error.exit, error.hint]).toEqual([2, expect.stringMatching(/\w/)]);
    }
  });
  await fc.assert(property, { ...RUNS, numRuns: 10 * RUNS.numRuns });
});

test("a text reaches its command as it was typed, after a flag, with = or as a bare word", async () => {
  const dashed = fc.tuple(fc.constantFrom("", "- ", "-- ", "-x "), anyText).map((parts) => parts.join(""));
  const property = fc.asyncProperty(dashed, async (text) => {
    const forms = [
      ["--title", text],
      [`--title=${text}`],
      ["--", text],
      ...(/^-(?![^=\s]*\s)/.test(text) ? [] : [[text]]),
    ];
    for (const form of forms)
      expect((await parseArguments(["task", "add", "developer", ...form])).given.title).toBe(text);
  });
  await fc.assert(property, RUNS);
});
