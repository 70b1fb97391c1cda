import fc from "fast-check";
import { expect, test } from "vitest";
import { leavesOf, nested, standingOf, valueAt } from "../../../engine/agents/install/entry.ts";
import { json } from "../../../engine/agents/install/json-format.ts";
import { toml } from "../../../engine/agents/install/toml-format.ts";

const ITEM = { keys: ["hooks", "Stop"], value: 'a "b" $& é', item: true };
const KEY = { keys: ["servers", "teamwork"], value: { command: "x", args: ["mcp"] } };

function expectRoundTrip(format, text, entry) {
  const before = format.parse(text, "file");
  const found = entry.keys.filter((_, at) => valueAt(before, entry.keys.slice(0, at + 1)) !== undefined).length;
  const added = format.add(text, entry);

  expect(leavesOf(format.parse(added, "file"))).toBe(leavesOf(before, nested(entry.keys, entry)));
  expect(format.remove(added, entry, found)).toBe(text);
}

test("in JSON of any layout, adding changes one value and removing restores every byte", () => {
  const gap = fc.constantFrom("", " ", "\n", "\r\n\t", " // a, }\n", "/* ], */");
  const group = ([open, close], members) =>
    fc.tuple(members, gap, gap, gap, fc.boolean()).map(([all, a, b, c, trailing]) => {
      const inside = all.length > 0 ? `${a}${all.join(`${b},${a}`)}${trailing ? `${b},` : ""}${c}` : c.trim() && c;
      return open + inside + close;
    });
  const object = (fields) =>
    group(
      "{}",
      fc
        .record(fields, { requiredKeys: [] })
        .map((record) => Object.entries(record).map(([key, value]) => `"${key}": ${value}`)),
    );
  const plain = fc.constantFrom("1", '"// }"', "null");
  const hooks = object({ Stop: group("[]", fc.array(plain, { maxLength: 2 })), Other: plain });
  const settings = object({ first: plain, hooks, servers: object({ mine: plain }), last: plain });

  fc.assert(
    fc.property(fc.constantFrom("", "\uFEFF"), settings, fc.constantFrom(ITEM, KEY), (mark, text, entry) => {
      // A comment in an otherwise empty container gains a line break before the closing bracket.
      fc.pre(!/[{[]\/\* \], \*\/[}\]]/.test(text));
      expectRoundTrip(json, mark + text, entry);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.each([
  "",
  "a = 1",
  "\uFEFF# Note\r\n[other]\r\nStop = [1]\r\n",
  "[hooks] # Mine\nother = 1\n[servers.mine]\nx = 1\n",
  'text = """\n[hooks]\nStop = [\n"""\n[hooks]\nStop = [\n  "x", # Why\n]\n',
  "hooks.Stop = []\n",
])("in the TOML %j, the same holds", (text) => {
  for (const entry of [ITEM, KEY]) expectRoundTrip(toml, text, entry);
});

test("any text is refused as settings, has no room, or gains the entry and nothing else", () => {
  const piece = fc.constantFrom(
    ...`{ } [ ] : , = " "hooks" "Stop" hooks Stop [hooks] {} [] 1 . # // /* */`.split(" "),
    " ",
    "\n",
  );
  const holds = (format, pieces, entry) => {
    const text = pieces.join("");
    let before: unknown;
    try {
      before = format.parse(text, "file");
    } catch (error) {
      return void expect(error.code).toBe("bad-host-settings");
    }
    const added = format.add(text, entry);
    if (added) expect(leavesOf(format.parse(added, "file"))).toBe(leavesOf(before, nested(entry.keys, entry)));
  };
  const property = fc.property(fc.constantFrom(json, toml), fc.array(piece), fc.constantFrom(ITEM, KEY), holds);
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect(() => json.parse("[".repeat(100_000), "file")).toThrow("nested too deeply");
});

test("a table that the user has added to keeps its header", () => {
  const edited = `a = 1\n${toml.add("", ITEM)}mine = true\n`;

  expect(toml.remove(edited, ITEM, 0)).toBe("a = 1\n\n[hooks]\nmine = true\n");
});

test("a shape that has no room for the entry is left alone", () => {
  expect(json.add('{"hooks": "none"}', ITEM)).toBeUndefined();
  expect(toml.add("servers = { mine = 1 }\n", KEY)).toBeUndefined();
  expect(standingOf({ servers: { teamwork: { command: "mine" } } }, KEY)).toBe("other");
});
