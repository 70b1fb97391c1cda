import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { unescaped } from "../../../engine/project/edits/lines.ts";
import { viewsOf } from "../../../engine/project/markdown/catalog.ts";
import { bodyOf } from "../../../engine/project/markdown/frame.ts";
import { inline } from "../../../engine/project/markdown/syntax.ts";
import { HAND } from "../../../engine/team/edits/state.ts";
import { replayMemory } from "../../../engine/team/memory/lookup.ts";
import { decideForget, decideRemember } from "../../../engine/team/memory/rules.ts";
import { decideAdd } from "../../../engine/team/tasks/add.ts";
import { decideStatus } from "../../../engine/team/tasks/change.ts";
import { oneLine, printable } from "../../../engine/text.ts";
import { ARCHIVE, Desk, desk, NOTHING, QUEUE, SHORT } from "./desk.ts";

const SAVED_AS = {
  "a clean file": (text) => text,
  "CRLF and a BOM": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  "other bullets": (text) => text.replace(/^- /gm, "* ").replace(/^ {2}- /gm, "\t+ "),
  numbers: (text) => text.replace(/^- /gm, "1. ").replace(/^ {2}/gm, "   "),
  "blank lines and trailing spaces": (text) => text.replaceAll("\n", "  \n\n"),
  "other letter case": (text) =>
    text
      .replace(/T-\d+|MEM-|\[P\d\]|# .*/g, (part) => part.toLowerCase())
      .replace(/\[todo\]|\w+:|record/g, (part) => part.toUpperCase()),
  "no-break spaces": (text) => text.replaceAll(" ", "\u00a0"),
  "no comments": (text) => text.replace(/<!--.*-->\n/g, ""),
};

describe.each(Object.entries(SAVED_AS))("saved with %s", (_, saved) => {
  test("an unedited view records nothing", async () => {
    const team = desk();
    for (const { path } of viewsOf(team.state))
      expect(await team.save(saved(team.open(path)), path), path).toEqual(NOTHING);
  });

  test("titles, priorities, dependencies, bodies and new tasks are taken in", async () => {
    const team = desk();
    const edited = team
      .open()
      .replace("[P2] First", "[P0] Use `a_b` \\*now\\*")
      .replace("> One", "> Uno")
      .replace("  - Deps: T-0001\n", "");
    const { rejected } = await team.save(saved(`${edited}- [P1] Third\n  - Deps: T-0001 T-0002@review\n  In full\n`));
    expect(rejected).toEqual([]);
    expect(team.task("T-0001")).toMatchObject({ title: "Use `a_b` *now*", priority: "P0", body: "Uno\n\n- two" });
    expect(team.task("T-0002").deps).toEqual([]);
    expect(team.task("T-0003")).toMatchObject({
      title: "Third",
      priority: "P1",
      deps: ["T-0001", "T-0002@review"],
      body: "In full",
    });
  });

  test("memory text and new entries are taken in", async () => {
    const team = desk();
    const edited = `${team.open(SHORT).replace("pnpm", "yarn")}- Typed\n  - Importance: 5\n`;
    expect((await team.save(saved(edited), SHORT)).rejected).toEqual([]);
    expect(team.state.memory.byScope.developer).toMatchObject([
      { id: "MEM-0001", text: "Use yarn\nnot npm", key: "pm", tags: ["build"] },
      { text: "Typed", importance: 5, author: HAND },
    ]);
  });
});

describe("a stale copy", () => {
  test("undoes nothing, and its own edit is taken", async () => {
    const team = desk();
    const stale = team.open();
    team.change("T-0001", { priority: "P0" });
    team.act("ceo", (turn) => decideStatus(turn, "T-0002", "dropped", "no"));
    team.add("Newer");
    expect(await team.save(stale.replace("First", "Renamed"))).toMatchObject({ events: [{}], rejected: [] });
    expect(team.task("T-0001")).toMatchObject({ title: "Renamed", priority: "P0" });
  });

  test("does not overwrite a field that a command changed meanwhile", async () => {
    const team = desk();
    const stale = team.open();
    team.change("T-0001", { title: "By command" });
    expect((await team.save(stale.replace("First", "By hand"))).rejected).toHaveLength(1);
    expect(team.task("T-0001").title).toBe("By command");
  });

  test("without its record comment cannot bring an earlier value back", async () => {
    const team = desk();
    const stale = SAVED_AS["no comments"](team.open());
    team.change("T-0001", { priority: "P0" });
    expect(await team.save(stale)).toEqual({ events: [], rejected: ["- T-0001 [todo] [P2] First"] });
  });

  test("saved twice adds nothing twice", async () => {
    const team = desk();
    for (const path of [QUEUE, SHORT]) {
      const copy = `${team.open(path).replace(/First|pnpm/, "Other")}- Typed\n`;
      expect((await team.save(copy, path)).events).toHaveLength(2);
      expect(await team.save(copy, path)).toEqual(NOTHING);
    }
  });

  test("does not bring back a forgotten memory", async () => {
    const team = desk();
    const stale = team.open(SHORT);
    team.act("ceo", (turn) => decideForget(turn, "pm"));
    expect(await team.save(`${stale}\n`, SHORT)).toEqual(NOTHING);
    expect((await team.save(stale.replace("pnpm", "yarn"), SHORT)).rejected).toHaveLength(1);
    expect(replayMemory(team.state, "MEM-0001")).toBeUndefined();
  });

  test("of a read-only view gives its new paragraph, and no rejection", async () => {
    const team = desk();
    const path = "Agents/Developer1/WorkLog.md";
    const stale = team.open(path);
    team.record("developer-1", [{ type: "work.logged", instance: "developer-1", text: "Later" }]);
    expect(await team.save(`${stale}\nMine.\n`, path)).toMatchObject({ events: [{ text: "Mine." }], rejected: [] });
  });
});

test.each([
  ["a status", (text) => text.replace("T-0002 [todo]", "T-0002 [done]")],
  ["an unknown status", (text) => text.replace("T-0002 [todo]", "T-0002 [finished]")],
  ["a broken tag", (text) => text.replace("T-0002 [todo]", "T-0002 [todo")],
  ["an unknown priority", (text) => text.replace("[P2] Second", "[P9] Second")],
  ["an owner", (text) => `${text}  - Owner: developer-1\n`],
  ["a deleted task", (text) => text.replace(/- T-0002.*/s, "")],
  ["a cycle", (text) => text.replace("First\n", "First\n  - Deps: T-0002\n")],
  ["a missing dependency", (text) => `${text}- New\n  - Deps: T-0042\n`],
  ["an unknown field", (text) => `${text}- New\n  - Prio: P1\n`],
  ["a repeated id", (text) => `${text}- T-0001 [todo] [P2] Again\n`],
  ["a broken id", (text) => `${text}- T-00x3 [todo] [P2] New\n`],
  ["an entry with no bullet", (text) => `${text}T-0003 [todo] [P2] New\n`],
  ["a new task that is done", (text) => `${text}- [x] New\n`],
  ["a title over the limit", (text) => `${text}- ${"long ".repeat(300)}\n`],
  ["another encoding", (text) => Buffer.from(`\ufeff${text}- New\n`, "utf16le")],
])("%s is rejected, and changes nothing", async (_, edit) => {
  const team = desk();
  expect(await team.save(edit(team.open()))).toEqual({ events: [], rejected: [expect.any(String)] });
});

test("a changed, added or deleted line of a read-only view is rejected", async () => {
  const team = desk();
  const map = team.open("TeamMap.md");
  for (const edited of [map.replace("on main", "on trunk"), `${map}| a | b |\n`, map.replace("## Layout", "")])
    expect(await team.save(edited, "TeamMap.md")).toEqual({ events: [], rejected: [expect.any(String)] });
});

test("paragraphs and code are kept as notes, start no task, and go when they are deleted", async () => {
  const team = desk();
  const before = team.open();
  await team.save(`${before}Right below.\n\n\`\`\`\n- not a task\n\n\`\`\`\n`);
  expect(team.open()).toContain("Right below.\n\n```\n- not a task\n\n```\n");
  expect(team.state.tasks.all().map(({ title }) => title)).toEqual(["First", "Second"]);
  expect(await team.save(`${team.open()}\n`)).toEqual(NOTHING);
  expect(await team.save(`${before}\n`)).toEqual(NOTHING);
  await team.save(team.open().replace("Right below.", ""));
  expect(team.open()).not.toContain("Right below.");
});

const PIECES = [
  ..."ab #>*_`|\\[]<&:-\n\t😀",
  "- T-0001 [done] ",
  "\n  - Deps: T-9",
  "\n```\n",
  "<!-- record 1 -->",
  "&amp;",
  "1. ",
  "[P0]",
  "\ud800",
];
const TYPED = [
  ...["\n- ", "\n\n", "\n  > ", "\n  - Tags: ", "\n  - Key: ", "\n  - Status: ", "\n  - constructor: ", "\r", "~~~"],
  ...["MEM-0001", "T-0002", "<!-- seal 0 notes 9 -->", "<!-- record 0 -->", "&#0;", "&#xd800;", "\u2028", "\n# "],
];
const awkward = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 12 })
  .map((pieces) => pieces.join(""))
  .filter((text) => text.trim());

test("no recorded text reads back as an edit, or spoils an edit beside it", async () => {
  const holds = async (title, body) => {
    const team = desk();
    team.add(title, { body });
    team.remember(body, { tags: [title] });
    expect(await team.save(SAVED_AS["other bullets"](team.open(SHORT)), SHORT)).toEqual(NOTHING);
    expect(await team.save(team.open().replace("T-0003 [todo] [P2]", "T-0003 [todo] [P1]"))).toEqual({
      events: [{ type: "task.changed", task: "T-0003", changes: { priority: "P1" } }],
      rejected: [],
    });
  };
  await fc.assert(fc.asyncProperty(awkward, awkward, holds), { seed: 1, numRuns: 150 });
});

test("an escaped line reads back as it was written, and code and unknown references as they were typed", () => {
  const text = fc.oneof(awkward, fc.string({ unit: "grapheme" })).map((each) => printable(oneLine(each)));
  fc.assert(
    fc.property(text, (line) => unescaped(inline(line)) === line),
    { seed: 1, numRuns: 2000 },
  );
  expect(unescaped("a &lt; b&#x20;&#38; `c\\*&lt;` \\`d\\* \\&amp; &copy; &mine; C:\\dir")).toBe(
    "a < b & `c\\*&lt;` `d* &amp; © &mine; C:\\dir",
  );
});

test("whatever is typed into any view is recorded or rejected, and leaves a view that reads as unedited", async () => {
  const piece = fc.constantFrom(...PIECES, ...TYPED);
  const change = fc.tuple(fc.nat(), fc.nat(12), fc.array(piece, { maxLength: 5 }));
  const paths = viewsOf(desk().state).map(({ path }) => path);
  const path = fc.oneof(fc.constantFrom(QUEUE, SHORT), fc.constantFrom(...paths));
  const holds = async (path, changes) => {
    const team = desk();
    let text = team.open(path);
    for (const [place, cut, pieces] of changes) {
      const at = place % (text.length + 1);
      text = text.slice(0, at) + pieces.join("") + text.slice(at + cut);
    }
    await team.save(text, path);
    expect(team.state.tasks.all().filter(({ status }) => status !== "todo")).toEqual([]);
    expect(await team.save(SAVED_AS["CRLF and a BOM"](team.open(path)), path)).toEqual(NOTHING);
  };
  await fc.assert(fc.asyncProperty(path, fc.array(change, { minLength: 1, maxLength: 4 }), holds), {
    seed: Number(process.env.FUZZ_SEED ?? 1),
    numRuns: Number(process.env.FUZZ_RUNS ?? 400),
    examples: [
      [QUEUE, [[0, 0, ["<!-- record 1 --><!-- record 1 -->Mine\n\n"]]]],
      ["TeamMap.md", [[0, 1, ["\n```\n", "\n```\n"]]]],
    ],
  });
});

test("patching the queue and the archive gives the bytes that rendering does", () => {
  const holds = (steps) => {
    const team = desk();
    for (const [key, text] of steps) {
      const before = [QUEUE, ARCHIVE].map((path) => bodyOf(team.view(path).render(team.scene)));
      const events = [
        ...team.act("ceo", (turn) => decideRemember(turn, "developer", { key, text })).events,
        ...team.act("ceo", (turn) => decideAdd(turn, [{ role: "developer", title: text, body: text }])).events,
        ...team.act("ceo", (turn) =>
          decideStatus(turn, team.state.tasks.all().map(({ id }) => id)[key.charCodeAt(0) % 3], "dropped", "no"),
        ),
      ];
      for (const [at, view] of [QUEUE, ARCHIVE].map((path) => team.view(path)).entries()) {
        const { title, below } = before[at];
        const patched = view.patch(
          below[0],
          events.map((event) => ({ event })),
          team.scene,
        );
        expect(Buffer.concat([title, ...patched]).toString()).toBe(view.render(team.scene).toWellFormed());
      }
    }
  };
  const steps = fc.array(fc.tuple(fc.constantFrom(..."abcdefg"), awkward), { maxLength: 25, size: "max" });
  fc.assert(fc.property(steps, holds), { seed: 1, numRuns: 25 });
});

test("deleting only an entry's first line does not hand the rest to the entry above", async () => {
  const desk = new Desk();
  desk.add("First");
  desk.add("Second", { body: "its own body" });
  desk.add("Third", { body: "another body", deps: ["T-0001"] });

  const saved = await desk.save(desk.open().replace(/^- T-0003.*\n/m, ""));

  expect(saved).toEqual({ events: [], rejected: ["- T-0003 [todo] [P2] Third"] });
});
