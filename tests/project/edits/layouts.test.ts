import fc from "fast-check";
import { format } from "prettier";
import { remark } from "remark";
import remarkGfm from "remark-gfm";
import { describe, expect, test } from "vitest";
import { viewsOf } from "../../../engine/project/markdown/catalog.ts";
import { RUNS } from "../../support/fuzz.ts";
import { Desk, NOTHING, QUEUE, SHORT } from "./desk.ts";

const LOG = "Agents/Developer1/WorkLog.md";

const prettier = (options) => (text) => format(text, { parser: "markdown", ...options });
const restyled = (settings) => (text) => String(remark().use(remarkGfm).data("settings", settings).processSync(text));
const narrow = prettier({ proseWrap: "always", printWidth: 24 });

/** Leaves out the indent and the quote mark of each line that only goes on with a paragraph. */
async function lazily(text) {
  const wrapped = await narrow(text);
  const lines = wrapped.split("\n");
  const walk = ({ type, position, children = [] }) => {
    if (type !== "paragraph") return children.forEach(walk);
    for (let at = position.start.line; at < position.end.line; at++)
      lines[at] = lines[at].replace(/^[ >]*(?=[a-z])/i, "");
  };
  walk(remark().use(remarkGfm).parse(wrapped));
  return lines.join("\n");
}

const LAYOUTS = {
  "Prettier, wrapped": prettier({ proseWrap: "always" }),
  "Prettier, narrow, with tabs and CRLF": prettier({
    proseWrap: "always",
    printWidth: 30,
    tabWidth: 4,
    useTabs: true,
    endOfLine: "crlf",
  }),
  "Prettier, unwrapped": prettier({ proseWrap: "never" }),
  "lazy lines": lazily,
  "underlined headings and loose lists": restyled({
    setext: true,
    bullet: "+",
    listItemIndent: "tab",
    emphasis: "_",
    strong: "_",
    fence: "~",
    join: [() => 1],
  }),
  "closed headings, entities and a BOM": (text) =>
    `\ufeff${restyled({ closeAtx: true, rule: "_" })(text).replaceAll("é", "&eacute;").replaceAll("ß", "&#223;")}`,
};

const TITLE = "Export the monthly report as CSV for every customer who has not opted out of mail";
const BODY = `${TITLE}, and for nobody else.\nSteps:\n- read *all* rows\n  - even a_b\n\n\n    indented(code)\nThe end`;

function busy(title = TITLE, body = BODY) {
  const team = new Desk();
  team.add(title, { body });
  team.add(title.replace(/$/, " again"), { deps: ["T-0001"] });
  team.remember(`${title}\n\n${body}`, { tags: ["build", "a rather long tag"], src: title });
  team.record("developer-1", [{ type: "work.logged", instance: "developer-1", text: body }]);
  return team;
}

describe.each(Object.entries(LAYOUTS))("%s", (_, layOut) => {
  test("changes nothing in any view, or in its notes", async () => {
    const team = busy();
    const notes = `\n## Mine\nSee *this* and __that__ at https://example.com/a_b. ${TITLE}.\n\n***\n\n~~~\n  code\n~~~\n\n> ${TITLE}\n`;
    for (const path of [QUEUE, "TeamMap.md"]) await team.save(team.open(path) + notes, path);
    for (const { path } of viewsOf(team.state))
      expect(await team.save(await layOut(team.open(path)), path), path).toEqual(NOTHING);
  });

  test.each([
    [QUEUE, "opted", "signed"],
    [QUEUE, "[P2]", "[P0]"],
    [QUEUE, "nobody else", "no other person at all"],
    [QUEUE, "rows", "rows twice"],
    [QUEUE, "Steps:", "Plan:"],
    [QUEUE, "read \\*all\\* ", ""],
    [QUEUE, /$/, `- [P1] New: ${TITLE}\n  - Deps: T-0001, T-0002@review\n`],
    [SHORT, "monthly", "weekly"],
    [SHORT, "The end", "The very end"],
    [SHORT, "long tag", "long and winding tag"],
  ])("in %s, changing %s to %j means what it means in a clean file", async (path, from, to) => {
    const [clean, other] = [busy(), busy()];
    const edited = clean.open(path).replace(from, to);
    const expected = await clean.save(edited, path);
    expect(expected).toEqual({ events: [expect.anything()], rejected: [] });
    expect(await other.save(await layOut(edited), path)).toEqual(expected);
  });

  test("changes nothing in a copy that the team has left behind", async () => {
    const team = busy();
    const copies = [QUEUE, LOG].map((path) => [team.open(path), path]);
    team.change("T-0001", { title: "Newer", body: "Other" });
    team.record("developer-1", [{ type: "work.logged", instance: "developer-1", text: "Later" }]);
    for (const [copy, path] of copies) expect(await team.save(await layOut(copy), path), path).toEqual(NOTHING);
  });

  test("a changed paragraph of a read-only view is one rejection, and no note", async () => {
    const team = busy();
    const saved = await team.save(await layOut(team.open(LOG).replace("monthly", "weekly")), LOG);
    expect(saved).toEqual({ events: [], rejected: [expect.any(String)] });
  });
});

const WORDS = [
  ..."the quick customer report é ß - + * # > = | _ & \\ ` ~ 1. 2024. 7) – • --- === a_b *x* __y__ `z` <b> [P0] [x] (a) &amp;".split(
    " ",
  ),
  ...[
    "Deps:",
    "status: todo",
    "Tags: a",
    "T-0002",
    "MEM-0001",
    "https://example.com/a_b",
    "www.example.com",
    "C:\\dir",
    "$5",
    "!",
  ],
  ...["毎月の報告書を、すべての顧客に送る。", "报告", "😀"],
];
const textOf = (...gaps) =>
  fc
    .array(fc.tuple(fc.constantFrom(...WORDS), fc.constantFrom(...gaps)), { minLength: 1, maxLength: 24, size: "max" })
    .map((words) => words.flat().join("").trim());

test("whatever is on record, a layout changes nothing, and spoils no edit", async () => {
  const body = textOf(" ", " ", " ", "  ", "\n", "\n", "\n\n", "\n  ", "\n\n    ", "\n\t");
  const holds = async (title, body, name) => {
    const team = busy(title, body);
    for (const path of [SHORT, LOG])
      expect(await team.save(await LAYOUTS[name](team.open(path)), path), path).toEqual(NOTHING);
    expect(await team.save(await LAYOUTS[name](team.open().replace("[P2]", "[P1]")))).toEqual({
      events: [{ type: "task.changed", task: "T-0001", changes: { priority: "P1" } }],
      rejected: [],
    });
  };
  await fc.assert(fc.asyncProperty(textOf(" "), body, fc.constantFrom(...Object.keys(LAYOUTS)), holds), RUNS);
});

test("a title that an editor broke before a dash or a field's name is whole", async () => {
  const team = busy("Export - then show Status: todo");
  expect(await team.save(team.open().replaceAll(" - then show ", "\n  - then show\n  "))).toEqual(NOTHING);
});

test("a new blank line or line of a body is an edit, and a field needs no bullet", async () => {
  const team = busy("First", "one\ntwo");
  await team.save(
    team.open().replace("> two", ">\n  > two\n  >   three").replace("First\n", "First\n  Priority: P0\n"),
  );
  expect(team.task("T-0001")).toMatchObject({ title: "First", priority: "P0", body: "one\n\ntwo\n  three" });
});
