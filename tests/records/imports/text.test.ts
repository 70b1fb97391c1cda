import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { readFlat } from "../../../engine/records/imports/flat-yaml.ts";
import { splitFrontMatter } from "../../../engine/records/imports/front-matter.ts";
import { splitTaskText } from "../../../engine/records/imports/task-text.ts";

const joined = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 4 }).map((each) => each.join(""));

test("where the line reader is certain, it agrees with the YAML parser", () => {
  const value = joined(
    "a",
    "b c",
    "7.10",
    " ",
    ":",
    ": ",
    " #",
    "'",
    "''",
    '"',
    "[",
    "]",
    ", ",
    "@",
    "-",
    ">-",
    "\\",
    "\t",
  );
  const start = fc.constantFrom(
    "id: ",
    "title: ",
    "labels:",
    "deps: ",
    "text: >-",
    "  - ",
    "- ",
    "  ",
    "    ",
    "",
    "# ",
  );
  const line = fc.tuple(start, fc.oneof(value, fc.constantFrom("", "a"))).map((parts) => parts.join(""));
  let certain = 0;
  const agrees = (lines) => {
    const text = lines.join("\n");
    const flat = readFlat(text);
    if (!flat.certain) return;
    certain++;
    expect({ ...flat.fields }).toEqual(parse(text, { schema: "failsafe" }) ?? {});
  };
  fc.assert(fc.property(fc.array(line, { minLength: 1, maxLength: 4 }), agrees), { seed: 8, numRuns: 20_000 });
  expect(certain).toBeGreaterThan(1000);
});

test("any title that a YAML writer wrote comes back", () => {
  const comesBack = (title) => {
    const file = `---\n${stringify({ id: "task-1", title }, { lineWidth: 30 })}---\nText`;
    expect(splitFrontMatter(file, "it")).toMatchObject({ fields: { title }, content: "Text" });
  };
  fc.assert(fc.property(fc.string({ minLength: 1, maxLength: 90, size: "max" }), comesBack), { seed: 8, numRuns: 500 });
});

test("ids keep their zeros, whichever reader is used", () => {
  for (const extra of ["", "nested:\n  a: b\n"]) {
    const { fields } = splitFrontMatter(`---\nid: 0012\ndependencies: [7.10]\n${extra}---\n`, "it");
    expect(fields).toMatchObject({ id: "0012", dependencies: ["7.10"] });
  }
});

test("front matter that is not valid still gives its fields, and one that never ends loses no text", () => {
  const read = splitFrontMatter("---\r\ntitle: Cart: totals\r\nassignee: @sam\r\nlabels: [@a, b]\r\n---\r\nText", "it");
  expect(read).toMatchObject({ fields: { title: "Cart: totals", labels: ["@a", "b"] }, content: "Text" });
  expect(read.fault).toContain("not valid YAML (line 2");
  expect(splitFrontMatter("---\ntitle: A\nText", "it").content).toContain("Text");
  expect(() => splitFrontMatter(`---\na: ${"b".repeat(1 << 20)}\n---\n`, "it")).toThrow("limit of 1 MiB");
});

test("spaces after the Description heading make no difference", () => {
  expect(splitTaskText("## Description  \n \nText").text).toBe("Text");
});

test("acceptance points are the list under their heading, and never code or a later list", () => {
  const example = "```\n## Acceptance Criteria\n- [ ] Not one\n```";
  const { text, accept } = splitTaskText(
    `## Description\n\n${example}\n\n## Acceptance Criteria\n\n- [x] #1 One\n  goes on\n### Errors\n2. Two\n\nA remark.\n## Plan\n- Step`,
  );
  expect(accept).toEqual(["One\ngoes on", "Two"]);
  expect(text).toBe(`${example}\n\n### Errors\n\nA remark.\n## Plan\n- Step`);
});
