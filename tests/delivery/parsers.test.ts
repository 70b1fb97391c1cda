import fc from "fast-check";
import { expect, test } from "vitest";
import { strayPaths } from "../../engine/delivery/branches/stray-paths.ts";
import { parseEvidence } from "../../engine/delivery/checks/evidence.ts";
import { addressOf } from "../../engine/delivery/remote/forge/address.ts";
import { matchesWildcard } from "../../engine/delivery/remote/forge/forge.ts";
import { alertsInSarif } from "../../engine/delivery/remote/sarif/alerts.ts";
import { Failure } from "../../engine/failure.ts";
import { maskOutput, withoutCredentials } from "../../engine/system/secrets/mask.ts";
import { lastLines } from "../../engine/team/checks/cause.ts";
import { withDefaults } from "../../engine/team/settings.ts";

const RUNS = { seed: 1, numRuns: 300 };

/** Text made of these pieces, which reaches a parser's corners far sooner than random characters do. */
const madeOf = (...pieces) =>
  fc
    .array(
      fc.oneof({ weight: 8, arbitrary: fc.constantFrom(...pieces) }, fc.string({ unit: "binary", maxLength: 2 })),
      {
        maxLength: 14,
      },
    )
    .map((parts) => parts.join(""));

/** Any error but a `Failure` is passed on, and fails the test. */
function unlessRefused(read) {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
}

test("evidence gives the start of its text as the command, or is refused", () => {
  const texts = madeOf(" ", "->", "→", "@", "HEAD", "'", '"', "\\", "#", "\n", "|", "tail", "make");
  const holds = (text) => text.trimStart().startsWith(unlessRefused(() => parseEvidence(text))?.command.trim() ?? "");
  fc.assert(fc.property(texts, holds), RUNS);
});

test("any glob either covers a path or does not", () => {
  const globs = madeOf(
    "*",
    "**",
    "/",
    "{",
    "}",
    ",",
    "[",
    "]",
    "(",
    ")",
    "!",
    "+",
    "@",
    "\\",
    "..",
    ".",
    "a",
    "-",
    "|",
  );
  const holds = (glob) => strayPaths({ paths: [glob], forbid: [glob] }, ["a/a.ts"]).length <= 1;
  fc.assert(fc.property(globs, holds), RUNS);
});

test("a wildcard matches as its regular expression would, however many stars it has", () => {
  const over = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  const holds = (pattern, name) =>
    matchesWildcard(pattern, name) === new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(name);
  fc.assert(fc.property(over("a", "b", "*"), over("a", "b"), holds), RUNS);
  expect(matchesWildcard(`${"*a".repeat(50)}b`, "a".repeat(200))).toBe(false);
});

test("a remote's address gives an API or a refusal, and a token goes to its own host alone", () => {
  const starts = fc.constantFrom("https://", "http://", "ssh://", "git@", "https://u:hunter2@", "file://", "");
  const rests = madeOf(
    "github.com",
    "gitlab.com",
    "other.example",
    ":",
    "/",
    "@",
    "acme",
    "/a/b",
    ".git",
    "..",
    "%",
    "[",
  );
  const env = { GH_TOKEN: "for github.com", GITLAB_TOKEN: "for gitlab.com" };
  const holds = (start, rest, Host) => {
    const settings = { ...withDefaults({ Base: "main" }).Remote, Host };
    const { api, token } = unlessRefused(() => addressOf(start + rest, settings, env)) ?? {};
    if (token) expect(token).toBe(`for ${new URL(api).host.replace(/^api\./, "")}`);
    expect(`${api} ${withoutCredentials(start + rest)}`).not.toContain("hunter2");
  };
  fc.assert(fc.property(starts, rests, fc.constantFrom("auto", "github", "gitlab", "gitea"), holds), RUNS);
});

test("SARIF of any shape gives alerts with distinct ids, or is unreadable", () => {
  const some = (fields) => fc.oneof({ weight: 30, arbitrary: fc.record(fields, { requiredKeys: [] }) }, fc.jsonValue());
  const list = (item) => fc.array(item, { maxLength: 3 });
  const index = fc.constantFrom(-1, 0, 1, 0.5, 1e9);
  const text = madeOf("file://", "/work", "..", "/", "%", "%2F", "error", "9.1", "\n");
  const file = some({ uri: text, index });
  const rules = list(some({ id: text, properties: some({ "security-severity": text }) }));
  const place = some({ physicalLocation: some({ artifactLocation: file, region: some({ startLine: index }) }) });
  const result = some({
    ruleId: text,
    ruleIndex: index,
    level: fc.constantFrom("error", "Note", null),
    message: some({ text }),
    locations: list(place),
  });
  const run = fc.record({
    tool: fc.record({ driver: some({ rules }) }),
    artifacts: list(some({ location: file })),
    results: list(result),
  });
  const holds = (runs) => {
    const alerts = unlessRefused(() => alertsInSarif(JSON.stringify({ runs }), "lint", "/work", "")) ?? [];
    return new Set(alerts.map(({ id }) => id)).size === alerts.length;
  };
  fc.assert(fc.property(list(run), holds), RUNS);
});

test("a program's output is shown as plain lines, within its bounds", async () => {
  const holds = async (output) => {
    const end = lastLines(await maskOutput(output), 3, 20);
    expect(end).toMatch(/^(?:[\t\P{Cc}]*\n){0,2}[\t\P{Cc}]*$/u);
    expect(end.length).toBeLessThanOrEqual(20);
  };
  await fc.assert(fc.asyncProperty(madeOf("\x1b", "[", "31m", "2K", "\r", "\n", "\x07", "a line"), holds), RUNS);
});
