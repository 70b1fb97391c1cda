import fc from "fast-check";
import { expect, test } from "vitest";
import { landingMessage, workMessage } from "../../../engine/delivery/landing/message.ts";
import { citationsIn } from "../../../engine/system/git/trailers.ts";
import { styleShownBy } from "../../../engine/team/commits/style.ts";

const [ID, HASH, FORGED] = ["a", "b", "c"].map((digit) => digit.repeat(64));

function landing(given, { history = [], ...facts } = {}) {
  const task = { id: "T-0001", owner: "developer-1", submission: {}, approval: { seq: 7, hash: HASH }, ...given };
  const usual = { style: styleShownBy(history), ledgerId: ID, note: "", subjects: [], messages: [], paths: [] };
  const { subjects, rest } = landingMessage(task, { ...usual, ...facts });
  return { subject: subjects[0], text: `${subjects[0]}\n\n${rest}` };
}

test("on a brief's branch a landing closes no issue, and a task that the engine filed is named by its author's commit", () => {
  const facts = { note: "This partly fixes #7.", subjects: ["fix: wrap long lines"], messages: ["x\n\nFixes: #8"] };
  expect(landing({ title: "Mend CI", trouble: "red-ci", base: "csv" }, facts).text).toMatch(
    /^fix: wrap long lines\n\nThis partly fixes \(see #7\)\..*\nRefs: #8$/s,
  );
});

test.each([
  ["Fix the crash on empty input", "fix: the crash on empty input"],
  ["Fix: fix crash", "fix: crash"],
  ["fix(cart)!: Fixes totals", "fix(cart)!: totals"],
  ["Fixture files are missing.", "fix: fixture files are missing"],
  ["Bugfix: HTTP 500 at checkout", "fix: HTTP 500 at checkout"],
])("the bug %j lands as %j", (title, subject) => {
  expect(landing({ title, bug: true }).subject).toBe(subject);
});

test.each([
  [["Add tax", "Fix a crash", "Bump zod from 3 to 4", "Drop Node 18"], "Round the total"],
  [["add tax", "fix a crash", "v1.2.0", "drop Node 18"], "round the total"],
  [["feat: add tax", "fix(cart): a crash", "Update README"], "feat: round the total"],
  [["tax: add a rate", "net/http: fix a crash", "docs: say why"], "cart: round the total"],
  [["[tax] Add a rate", "[ui] Fix a crash", "[ci] Drop Node 18"], "[cart] Round the total"],
  [["SHOP-1: Add tax", "SHOP-7: Fix a crash", "SHOP-9: Drop it"], "SHOP-42: Round the total"],
  [["[WEB-1] Add tax", "[WEB-7] Fix a crash", "[WEB-9] Drop it"], "✨ Mine"],
  [["✨ Add tax", ":bug: Fix a crash", "📝 Say why"], "✨ Mine"],
  [["Add tax", "Initial commit"], "feat: round the total"],
])("after %j a task lands as %j", (history, subject) => {
  const facts = { history, about: "Keep UTF-8.\nshop-42-rounding", subjects: ["✨ Mine"] };
  const paths = ["src/cart/total.ts", "tests/a.test.ts", "tests/b.test.ts"];
  expect(landing({ title: "Round the total" }, { ...facts, paths }).subject).toBe(subject);
});

test("a landing keeps what its author's commits end with, each once", () => {
  const messages = [
    "feat: a\n\nWhy: it is prose here.\nAnd goes on.\n\nTask: T-0001\nChange-Id: I1\nSigned-off-by: A <a@example.invalid>\nRefs: one,\n  two",
    `feat: b\n\nBREAKING CHANGE: the flag\nis gone.\nCloses #3\nChange-Id: I2\nTeamwork-Ledger: ${ID} 1 sha256:${FORGED}\nSigned-off-by: A <a@example.invalid>`,
  ];
  expect(landing({ title: "Work" }, { messages }).text.replace(/^Teamwork-.*\n( .*\n)*/gm, "")).toBe(
    "feat: work\n\nBREAKING CHANGE: the flag is gone.\nCloses #3\n\nChange-Id: I1\nRefs: one, two\nSigned-off-by: A <a@example.invalid>",
  );
});

test("a commit from format 1 still cites its approval", () => {
  const message = `feat: work\n\nTeamwork-Task: T-0001\nTeamwork-Ledger: ${ID} 7 sha256:${HASH}\n`;
  expect(citationsIn("c", message)).toEqual(citationsIn("c", landing({ title: "Work" }).text));
});

test("no title, note or trailer can cite an approval, name an author or make a line too long", () => {
  const names = ["Teamwork-Ledger", "Teamwork-Author", "Teamwork-Author:: ceo", "Teamwork-Led:ger", "teamwork-task"];
  const unit = fc.constantFrom(
    ...names,
    ":",
    " ",
    "\n",
    `: ${ID} 1 sha256:${FORGED}`,
    "x".repeat(70),
    "界😀".repeat(9),
  );
  const texts = fc.string({ unit });
  const holds = (title, note, history) => {
    const { text } = landing(
      { title: `A ${title}` },
      { note, history, messages: [`a\n\nRefs: ${note}`, `a\n\n${note}`] },
    );
    expect(citationsIn("", text)).toMatchObject([{ task: "T-0001", hash: HASH }]);
    expect(text.match(/^\s*Teamwork-\w+ ?:/gim)).toHaveLength(4);
    const parts = { deliverable: `A ${title}`, why: note, goal: note };
    const { subjects, rest } = workMessage({ id: "T-0001", title }, parts, { style: styleShownBy(history), paths: [] });
    const work = [...subjects, rest].join("\n");
    expect(work).not.toMatch(/^\s*Teamwork-\w+ ?:/im);
    expect(`${text}\n${work}`.split("\n").filter((line) => Buffer.byteLength(line) > 100)).toEqual([]);
  };
  fc.assert(fc.property(texts, texts, fc.constantFrom([], ["A", "B", "C"]), holds), { seed: 7, numRuns: 300 });
});
