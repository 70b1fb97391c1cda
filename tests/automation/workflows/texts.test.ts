import fc from "fast-check";
import { expect, test } from "vitest";
import { secondsIn } from "../../../engine/automation/schedules/definition.ts";
import { fill } from "../../../engine/team/workflows/templates.ts";
import { mermaidText, oneLine } from "../../../engine/text.ts";
import { slot } from "./support.ts";

const SEEDED = { seed: 4, numRuns: 500 };
const text = fc
  .array(fc.oneof(fc.constantFrom(...'{}$#;:" ', slot("a"), "$&"), fc.string({ unit: "binary" })))
  .map((parts) => parts.join(""));

test("a value goes into a template as it is, whatever it looks like", () => {
  const holds = (value) => fill(`<${slot("a")}>$${slot("a")}`, () => value) === `<${value}>${slot("a")}`;
  fc.assert(fc.property(text, holds), SEEDED);
});

test("Mermaid text holds no mark of Mermaid's, and reads back as it was", () => {
  const holds = (given) => {
    const label = mermaidText(given);
    expect(label.replace(/#\d+;/g, "e")).not.toMatch(/["#;<>`%|[\]\n]|:\S/);
    expect(label.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(Number(code)))).toBe(oneLine(given, 60));
  };
  fc.assert(fc.property(text, holds), SEEDED);
});

test("a duration is a number and a unit, and nothing else is one", () => {
  const unit = fc.constantFrom(["", 1], ["s", 1], ["M", 60], [" h", 3600], ["d ", 86_400]);
  const holds = (amount, [name, seconds], junk) =>
    secondsIn(`${amount}${name}`) === amount * seconds && secondsIn(`${amount}${name}${junk}`) === undefined;
  fc.assert(fc.property(fc.nat(), unit, fc.constantFrom("x", " 5m", "-", "e3", ","), holds), SEEDED);
});
