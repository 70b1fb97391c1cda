import fc from "fast-check";
import { expect, test } from "vitest";
import { parseEvidence } from "../../../engine/delivery/checks/evidence.ts";

test.each([
  ["npm test", { command: "npm test" }],
  ["npm test @abc123 -> 12 passed", { command: "npm test", rev: "abc123", claimed: "12 passed" }],
  ["npm test @ abc123 → it's fine", { command: "npm test", rev: "abc123", claimed: "it's fine" }],
  ["npm test -> 12 passed", { command: "npm test", claimed: "12 passed" }],
  ["npm test -w @shop/api", { command: "npm test -w @shop/api" }],
  ['grep "a @b -> c" log', { command: 'grep "a @b -> c" log' }],
  ["grep 'a -> b' log @HEAD -> a -> b", { command: "grep 'a -> b' log", rev: "HEAD", claimed: "a -> b" }],
  ["true # a -> b\nfalse", { command: "true # a -> b\nfalse" }],
])("%j is read as its command and its claim", (text, evidence) => {
  expect(parseEvidence(text)).toEqual(evidence);
});

test.each(["@HEAD -> passed", " -> passed"])("%j has no command, so it is refused", (text) => {
  expect(() => parseEvidence(text)).toThrow("no command");
});

test("whatever is claimed, the command stays the same", () => {
  const property = fc.property(fc.string(), (claimed) => {
    expect(parseEvidence(`make test @HEAD -> ${claimed}`)).toEqual({
      command: "make test",
      rev: "HEAD",
      claimed: claimed.trim(),
    });
  });
  fc.assert(property, { seed: 1 });
});
