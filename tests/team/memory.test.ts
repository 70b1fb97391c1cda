import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BRIEFING_BYTES, briefingOf, briefingText } from "../../engine/team/memory/briefing.ts";
import { idOn } from "../../engine/team/memory/cards.ts";
import { activeMemory, archivedMemory, replayMemory } from "../../engine/team/memory/lookup.ts";
import { searchMemory, termsOf } from "../../engine/team/memory/recall.ts";
import { decideForget, decideHandoff, decideRemember, requireMayEdit } from "../../engine/team/memory/rules.ts";
import { decideSend } from "../../engine/team/messages/inbox.ts";
import { decideAdd } from "../../engine/team/tasks/add.ts";
import { MemoryTeam } from "../support/memory-team.ts";

const small = () => new MemoryTeam({ settings: { Memory: { ShortTerm: 2, LongTerm: 2, Global: 2 } } });
const remember = (team, text, given = {}, scope = "developer") =>
  team.act("developer-1", (turn) => decideRemember(turn, scope, { text, ...given }));
const everything = ({ state }) =>
  ["developer", "global"].flatMap((scope) => [...archivedMemory(state, scope), ...activeMemory(state, scope)]);
const tiers = (team) => Object.fromEntries(everything(team).map(({ text, tier }) => [text, tier]));

describe("tiers", () => {
  test("the oldest moves down, and finally to the archive", () => {
    const team = small();
    for (const text of "abcde") remember(team, text);
    expect(tiers(team)).toEqual({ a: "archive", b: "long", c: "long", d: "short", e: "short" });
  });

  test("importance counts before use, and use before age", () => {
    const team = small();
    remember(team, "vital", { importance: 5 });
    remember(team, "used");
    remember(team, "used");
    remember(team, "new");
    expect(tiers(team)).toEqual({ vital: "short", used: "short", new: "long" });
  });

  test("pinned entries stay, even beyond the capacity", () => {
    const team = small();
    for (const text of "abc") remember(team, text, { pinned: true, importance: 0 });
    remember(team, "d", { importance: 5 });
    expect(tiers(team)).toEqual({ a: "short", b: "short", c: "short", d: "long" });
  });

  test("global memory overflows into the archive", () => {
    const team = small();
    for (const text of "abc") remember(team, text, {}, "global");
    expect(tiers(team)).toEqual({ a: "archive", b: "global", c: "global" });
  });

  test("a key replaces the text of an archived entry, keeps its other fields and brings it back", () => {
    const team = small();
    const { id } = remember(team, "old", { key: "k", tags: ["t"] });
    for (const text of "abcd") remember(team, text);
    expect(tiers(team).old).toBe("archive");
    expect(remember(team, "new", { key: "k" })).toMatchObject({ id, replaced: true });
    expect(everything(team).filter(({ key }) => key === "k")).toMatchObject([
      { text: "new", tags: ["t"], tier: "short" },
    ]);
  });

  test("whatever is done, each key is in exactly one tier, and only forgetting loses it", () => {
    const step = fc.record({ key: fc.constantFrom(..."abcdefgh"), importance: fc.nat(5), forget: fc.nat(4) });
    const holds = (steps) => {
      const team = small();
      const expected = {};
      for (const [at, { key, importance, forget }] of steps.entries()) {
        if (forget === 0 && key in expected) {
          team.act("developer-1", (turn) => decideForget(turn, key));
          delete expected[key];
        } else {
          remember(team, `text ${at}`, { key, importance });
          expected[key] = `text ${at}`;
        }
      }
      const entries = everything(team);
      expect(entries.map(({ key, text }) => [key, text]).sort()).toEqual(Object.entries(expected).sort());
      expect(activeMemory(team.state, "developer").length).toBeLessThanOrEqual(4);
      for (const entry of entries) expect(replayMemory(team.state, entry.id)).toEqual(entry);
    };
    fc.assert(fc.property(fc.array(step, { maxLength: 40, size: "max" }), holds), { seed: 1 });
  });
});

test("global memory is the CEO's, and a role's is its own", () => {
  const team = small();
  const { id } = remember(team, "a");
  expect(team.refusal("developer-1", (turn) => requireMayEdit(turn, "global"))).toBe("not-permitted");
  expect(team.refusal("tester-1", (turn) => decideForget(turn, id))).toBe("not-permitted");
  expect(team.refusal("ceo", (turn) => decideForget(turn, id))).toBeUndefined();
  expect(team.refusal("tester-1", (turn) => decideHandoff(turn, "developer-1", "x"))).toBe("not-permitted");
});

test("a key that two other roles use must be named by id", () => {
  const team = small();
  remember(team, "a", { key: "k" });
  remember(team, "b", { key: "k" }, "tester");
  expect(team.refusal("ceo", (turn) => decideForget(turn, "k"))).toBe("ambiguous-key");
  expect(decideForget(team.turn("tester-1"), "k")).toMatchObject([{ scope: "tester" }]);
});

test("recall puts more words, rarer words and whole words first, from any tier", () => {
  const team = small();
  for (const text of ["The port is 5433 (Postgres)", "port report", "port one", "the export", "nothing", "数据库端口"])
    remember(team, text);
  const found = (query) =>
    searchMemory(team.state, termsOf(query), "developer")
      .map(idOn)
      .map((id) => replayMemory(team.state, id).text);
  expect(found("POSTGRES port?")).toEqual(["The port is 5433 (Postgres)", "port one", "port report", "the export"]);
  expect(found("端口")).toEqual(["数据库端口"]);
  expect(found(".*")).toEqual([]);
});

describe("load", () => {
  function holding(team, title, findings) {
    const task = team.act("ceo", (turn) => decideAdd(turn, [{ role: "developer", title }])).outcomes[0].task;
    const open = findings.map((text, at) => ({ id: `F${at + 1}`, severity: "major", text, open: true }));
    team.record("developer-1", [
      { type: "task.claimed", task, lane: "developer-1" },
      { type: "review.ruled", task, reviewer: "reviewer-1", result: "fail", findings: open, resolved: [] },
    ]);
  }

  test("has the claims with their findings, the hand-off, messages, memory and the next command", () => {
    const team = new MemoryTeam();
    holding(team, "Round cents", ["Off by one"]);
    team.act("developer-1", (turn) => decideHandoff(turn, "developer-1", "Focus: rounding"));
    team.act("ceo", (turn) => decideSend(turn, ["developer-1"], "Hurry"));
    remember(team, "Use pnpm");
    remember(team, "Not mine", {}, "tester");
    const text = briefingText(briefingOf(team.turn(), "developer-1"));
    for (const part of [
      "report to ceo",
      "Round cents",
      "F1 (major): Off by one",
      "Focus: rounding",
      "ceo: Hurry",
      "Use pnpm",
    ])
      expect(text).toContain(part);
    expect(text).not.toContain("Not mine");
    expect(text).toMatch(/Next: teamwork branch start --agent developer-1 --task T-0001$/);
  });

  test("fits in 8 kB as text and as JSON, with something of every part, whatever the history", () => {
    const unit = fc.constantFrom("x", "x\n", "😀", '"', "x\x7f", "字 ");
    const fits = (piece, length, times) => {
      const team = new MemoryTeam();
      const long = piece.repeat(length);
      team.act("developer-1", (turn) => decideHandoff(turn, "developer-1", long));
      for (let at = 0; at < times; at++) {
        holding(team, long, Array(times).fill(long));
        team.act("ceo", (turn) => decideSend(turn, ["developer-1"], long));
        remember(team, long, { key: `${at}${long}`, pinned: true });
      }
      const briefing = briefingOf(team.turn(), "developer-1");
      for (const form of [JSON.stringify(briefing), briefingText(briefingOf(team.turn(), "developer-1"))])
        expect(Buffer.byteLength(form)).toBeLessThan(BRIEFING_BYTES);
      for (const part of ["claims", "messages", "memory"]) expect(briefing[part].shown).not.toEqual([]);
    };
    fc.assert(fc.property(unit, fc.integer({ min: 1, max: 4000 }), fc.integer({ min: 1, max: 30 }), fits), {
      seed: 1,
      numRuns: 20,
    });
  });
});
