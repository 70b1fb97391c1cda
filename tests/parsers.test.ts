import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { reportedByHost } from "../engine/agents/models/reported.ts";
import { detectToolchain } from "../engine/delivery/checks/detect.ts";
import { outlineOf } from "../engine/delivery/checks/markdown-links.ts";
import { Failure } from "../engine/failure.ts";
import { parseSettings } from "../engine/project/settings-schema.ts";
import { readBacklogMd } from "../engine/records/imports/backlog-md.ts";
import { readBeads } from "../engine/records/imports/beads.ts";
import { Intake } from "../engine/records/imports/intake.ts";
import { readTaskMaster } from "../engine/records/imports/task-master.ts";
import { skillsIn, skillText } from "../engine/records/skills/skill-file.ts";
import { readInput } from "../engine/system/files/read.ts";
import { readYaml } from "../engine/system/files/yaml.ts";
import { decideImport } from "../engine/team/imports/rules.ts";
import { MODEL_ID } from "../engine/team/models/ranking.ts";
import { filledLines } from "../engine/text.ts";
import { RUNS } from "./support/fuzz.ts";
import { MemoryTeam } from "./support/memory-team.ts";
import { Project } from "./support/project.ts";

/** Each reader of outside text gives a value or a `Failure`, whatever it is given. */

function holds(...parts) {
  const check = parts.pop();
  fc.assert(
    fc.property(...parts, (...values) => void check(...values)),
    RUNS,
  );
}

const soup = (...pieces) =>
  fc
    .array(fc.oneof(fc.constantFrom(...pieces), fc.constantFrom(..."\n\n a1é")), { maxLength: 30, size: "max" })
    .map((each) => each.join(""));

/** JSON of any shape, under the keys that the reader looks for. */
function documents(keys, ...words) {
  const key = fc.constantFrom(...keys, "__proto__", "constructor");
  const scalar = fc.oneof(fc.constantFrom(...words, "", 1, 2, null, true), fc.string());
  return fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, scalar, scalar, fc.array(tie("value"), { maxLength: 3 }), tie("object")),
    object: fc.dictionary(key, tie("value"), { maxKeys: 5, noNullPrototype: true }),
  })).object;
}

function unlessRefused(read) {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
}

const folder = new Project();
const saved = (path, content) => {
  folder.write(path, content);
  return join(folder.root, path);
};

test("a file reads back whole, with or without a byte-order mark, or is refused as not UTF-8", () => {
  holds(fc.string({ unit: "binary" }), fc.constantFrom("", "\ufeff"), fc.constantFrom(1, 9000), (text, mark, times) => {
    const content = `.${text}`.repeat(times);
    expect(readInput(saved("text", mark + content)) === content).toBe(true);
  });
  expect(() => readInput(saved("text", Buffer.from("café", "latin1")))).toThrow("is not UTF-8");
});

test("lines have the numbers that an editor shows", () => {
  holds(soup("\r", "\r\n", "\t"), (text) => {
    const all = text.split(/\r\n?|\n/).map((line, at) => ({ line: line.trim(), number: at + 1 }));
    expect([...filledLines(text)]).toMatchObject(all.filter(({ line }) => line !== ""));
  });
});

test("YAML gives what was written, or problems with their lines", () => {
  holds(documents(["a", "b"], "no", "0012", "~"), (value) => {
    expect(JSON.stringify(readYaml(stringify(value)).value)).toBe(JSON.stringify(value));
  });
  holds(soup(..."[]{},:?|>'\"#%\t", ": ", "- ", "&a ", "*a ", "<<: ", "!!set ", "!!binary ", "---", "..."), (text) => {
    const { value, problems, lineOf } = readYaml(text);
    if (problems.length > 0) expect(value).toBeUndefined();
    for (const line of [lineOf(["a", 0]), ...problems.map((each) => each.line)])
      expect(line >= 1 && line <= text.split("\n").length).toBe(true);
  });
});

test("YAML with a problem at every place gives the first few", () => {
  for (const text of ["]".repeat(200_000), `{${"a,".repeat(2000)}}`])
    expect(readYaml(text).problems.length).toSatisfy((length) => length > 0 && length <= 100);
});

test("settings are taken or refused, and a key typed twice or a stray comma is named by its line", () => {
  const keys = [
    "Base",
    "LaneWip",
    "Providers",
    "Worktree",
    "Symlinks",
    "Remote",
    "Api",
    "Scanners",
    "Panels",
    "Command",
  ];
  const texts = fc.oneof(
    documents(keys, "main", "https://", "../x").map((value) => JSON.stringify({ Base: "main", ...value })),
    soup(...'{}[],:"\\\t\f\u00a0\u2028-.e', '"Base"', '{"Base":"main"}', "//", "/*", "null"),
  );
  holds(texts, (text) => expect(unlessRefused(() => parseSettings(text, "it").Base) ?? "").toBeTypeOf("string"));
  expect(() => parseSettings('{\n"LaneWip": 5,\n"Base": "main",\n"LaneWip": 2\n}', "it")).toThrow(
    "line 4 gives the key LaneWip a second time",
  );
  expect(() => parseSettings('{\n"Base": "main",\n}', "it")).toThrow("line 3 is not valid JSON");
});

const record = fc
  .tuple(
    fc.constantFrom(1, 2, "1.1", "a"),
    documents(
      "id title status priority dependencies subtasks type depends_on_id comments labels updated_at".split(" "),
      ...["done", "closed", "blocked", "cancelled", "tombstone", "blocks", "a", "1.1"],
    ),
  )
  .map(([id, fields]) => ({ id, title: "Title", ...fields }));
const records = fc.array(record, { maxLength: 5 });
const page = soup(
  "---\n",
  "id: ",
  "title: ",
  "## Acceptance Criteria\n",
  "- [ ] ",
  "```",
  "<!-- AC:BEGIN -->",
  "# ",
  "@",
);

test.each([
  [
    "beads",
    records,
    (all, intake) => readBeads(saved("a.jsonl", all.map((each) => JSON.stringify(each)).join("\n")), intake),
  ],
  ["task-master", records, (tasks, intake) => readTaskMaster(saved("a.json", JSON.stringify({ tasks })), intake)],
  [
    "backlog-md",
    fc.array(
      fc.oneof(
        page,
        fc.tuple(record, page).map(([fields, text]) => `---\n${stringify(fields)}---\n${text}`),
      ),
      {
        minLength: 2,
        maxLength: 2,
      },
    ),
    (texts, intake) => {
      for (const [at, text] of texts.entries()) saved(`backlog/tasks/task-${at} - Name.md`, text);
      readBacklogMd(join(folder.root, "backlog"), intake);
    },
  ],
])("a %s backlog of any shape has every record accounted for, and a second import is quiet", (format, source, read) => {
  holds(source, (given) => {
    const intake = new Intake(format, "it", () => {});
    if (!unlessRefused(() => read(given, intake) ?? true)) return;
    const team = new MemoryTeam();
    const take = () => team.act("ceo", (turn) => decideImport(turn, intake.reading, { role: "developer" }));
    const { created, skipped } = take().report;
    if (format === "task-master") expect(created + skipped.length).toBeGreaterThanOrEqual(given.length);
    else expect(created + skipped.length).toBe(given.length);
    expect(take().events).toEqual([]);
  });
});

test("each link of a page is on one of its lines", () => {
  holds(soup(..."[]()<>`#|!*\\", "](a)", "](https://a b)", "[a]: ", '<a href="a">', "<!--", "-->", "---\n"), (text) => {
    for (const { line } of outlineOf(text).links) expect(text.split("\n")[line - 1]).toBeTruthy();
  });
});

test("a skill's description reads back, and any other front matter is harmless", () => {
  const described = (text) => {
    saved(".agents/skills/notes/SKILL.md", text);
    return skillsIn(folder.root)[0].purpose;
  };
  holds(fc.string({ unit: "grapheme", minLength: 1 }), (purpose) => {
    expect(described(skillText({ name: "notes", role: "developer", purpose }))).toBe(purpose);
  });
  holds(soup("---\n", "---js\n", "description: ", "[", "*a"), (text) => expect(described(text)).toBeTypeOf("string"));
});

test("a host's files of any shape report model ids or nothing", () => {
  const config = documents(["model", "small_model", "provider", "models", "cost", "output"], "p/a", "$MODEL", "-x");
  const texts = fc.oneof(
    config.map((value) => JSON.stringify(value)),
    soup("model = ", '"a"', "'", "[", "{", "/*"),
  );
  const env = { CODEX_HOME: folder.root, XDG_CONFIG_HOME: folder.home };
  holds(texts, (text) => {
    for (const path of ["opencode.json", "config.toml", "models_cache.json"]) saved(path, text);
    for (const host of ["opencode", "codex"])
      for (const { model } of reportedByHost(env, folder.root, host)) expect(model).toMatch(MODEL_ID);
  });
});

test("a package.json of any shape gives gates or is refused", () => {
  holds(documents(["scripts", "test", "workspaces", "packages", "dependencies"], "backlog/*", "true"), (manifest) => {
    // Nothing outside the folder is searched.
    fc.pre(!/"\/|\.\./.test(JSON.stringify(manifest)));
    saved("package.json", JSON.stringify(manifest));
    for (const { command } of unlessRefused(() => detectToolchain(folder.root).gates) ?? [])
      expect(command).toMatch(/^npm /);
  });
});
