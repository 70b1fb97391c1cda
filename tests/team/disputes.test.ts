import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decideDecision, decisionsOf } from "../../engine/team/disputes/decisions.ts";
import { decideEscalate, decideOpen, decideRound } from "../../engine/team/disputes/rules.ts";
import { decidePropose, decideResolve, decideSign } from "../../engine/team/disputes/rulings.ts";
import { movesOn, tribunalOf } from "../../engine/team/disputes/tribunal.ts";
import { decideAnswer } from "../../engine/team/person/answers.ts";
import { decideWithdraw } from "../../engine/team/person/questions.ts";
import { decideRetire } from "../../engine/team/roster/staffing.ts";
import { checking, dispatched, failReview, lanes, mail, next, ONE, TWO, teamWith } from "./moves.ts";

const D = "D-0001";
const round = (turn) => decideRound(turn, D, "See the log.");
const escalate = (turn) => decideEscalate(turn, D);
const propose = (text) => (turn) => decidePropose(turn, D, text);
const sign = (proposal) => (turn) => decideSign(turn, D, { proposal });
const resolve =
  (text, id = D) =>
  (turn) =>
    decideResolve(turn, id, text);

function disputed(agents, [by, against] = [ONE, TWO]) {
  const team = teamWith([], { agents });
  team.act(by, (turn) => decideOpen(turn, against, { topic: "Tabs", grounds: "The guide" }));
  return team;
}

test("only the parties use rounds, and the third escalates", () => {
  const team = disputed();
  expect(team.refusal("ceo", round)).toBe("not-a-party");
  for (const by of [TWO, ONE]) team.act(by, round);
  expect(team.state.disputes[D].status).toBe("open");
  team.act(TWO, round);
  expect(team.state.disputes[D].status).toBe("escalated");
  expect(team.refusal(ONE, round)).toBe("dispute-escalated");
  expect(team.refusal("ceo", resolve("Tabs"))).toBe("no-proposal");
});

test("the CEO settles an unescalated dispute, unless it is a party", () => {
  expect(disputed(undefined, [ONE, "ceo"]).refusal("ceo", resolve("I win"))).toBe("party-cannot-rule");
  const team = disputed();
  expect(team.refusal("reviewer-1", resolve("Tabs"))).toBe("not-permitted");
  expect(lanes(team)[D]).toBe("ceo");
  team.act("ceo", resolve("Tabs"));
  team.act(ONE, (turn) => decideDecision(turn, { text: "Use UTC" }));
  expect(lanes(team)[D]).toBeUndefined();
  expect(decisionsOf(team.state)).toMatchObject([
    { id: D, kind: "ruling", text: "Tabs", signedBy: ["ceo"] },
    { kind: "decision", by: ONE, text: "Use UTC" },
  ]);
  expect(mail(team, TWO).at(-1)).toMatch(/^Ruling on D-0001/);
});

describe("the tribunal", () => {
  test.each([
    ["cto,cfo,reviewer,developer,developer", [ONE, TWO], ["ceo", "cto", "cfo"]],
    ["cto,cfo,reviewer,developer", [ONE, "cto"], ["ceo", "cfo"]],
    ["reviewer,reviewer,developer", [ONE, "reviewer-1"], ["ceo", "reviewer-2"]],
    ["reviewer,reviewer,reviewer,developer", [ONE, "ceo"], ["reviewer-1", "reviewer-2"]],
    ["developer", [ONE, "ceo"], []],
  ])("of %s between %j is %j", (agents, parties, members) => {
    const { state } = disputed(agents, parties);
    expect(tribunalOf(state, state.disputes[D])).toEqual(members);
  });

  test("rules only on the proposal that every member signed", () => {
    const team = disputed();
    team.act(ONE, escalate);
    expect([ONE, "reviewer-2"].map((by) => team.refusal(by, propose("Tabs")))).toEqual([
      "party-cannot-rule",
      "not-on-tribunal",
    ]);
    team.act("ceo", propose("Tabs"));
    team.act("reviewer-1", propose("Spaces"));
    expect(team.refusal("ceo", sign(1))).toBe("other-proposal");
    expect(team.refusal("reviewer-1", resolve())).toBe("unsigned");
    team.act("ceo", sign(2));
    expect(team.refusal("ceo", resolve("Tabs"))).toBe("other-proposal");
    team.act("ceo", resolve());
    expect(decisionsOf(team.state)).toMatchObject([{ text: "Spaces", signedBy: ["ceo", "reviewer-1"] }]);
  });

  test("is announced when it has one member, and gives way to the person when it has none", () => {
    const team = disputed("developer,reviewer", [ONE, "ceo"]);
    team.act(ONE, escalate);
    expect(mail(team, "ceo").at(-1)).toContain("only one member");
    team.act("ceo", (turn) => decideRetire(turn, "reviewer-1"));
    for (const by of ["ceo", ONE]) team.act(by, escalate);
    expect(Object.keys(team.state.questions)).toEqual(["Q-0001"]);
    expect(lanes(team)[D]).toBe("user");
    expect(team.refusal("ceo", (turn) => decideWithdraw(turn, "Q-0001"))).toBe("ruling-needed");
    team.act("user", (turn) => decideAnswer(turn, "Q-0001", "Tabs"));
    expect(decisionsOf(team.state)).toMatchObject([{ id: D, text: "Tabs", signedBy: ["user"] }]);
  });

  test("on any roster, following the next move ends in a ruling that no party signed", () => {
    const rules = { escalate, propose: propose("Tabs"), sign: sign(1), resolve: resolve("Tabs") };
    const staff = fc.subarray(["cto", "cfo", "reviewer-1", "reviewer-2", "reviewer-3", TWO]);
    const cases = staff.chain((others) => {
      const names = ["ceo", ONE, ...others];
      return fc.tuple(fc.constant(names), fc.shuffledSubarray(names, { minLength: 2, maxLength: 2 }), fc.boolean());
    });
    const property = fc.property(cases, ([names, parties, escalated]) => {
      const team = disputed(names.join(","), parties);
      if (escalated) team.act(parties[0], escalate);
      for (let moves = 0; moves < 6 && team.state.disputes[D]; moves++) {
        const [{ lane, command }] = movesOn(team.state, team.state.disputes[D]);
        const [, , word] = command.split(" ");
        team.act(lane, rules[word] ?? ((turn) => decideAnswer(turn, word, "Tabs")));
      }
      const [{ signedBy }] = decisionsOf(team.state);
      expect(signedBy.filter((name) => parties.includes(name))).toEqual([]);
    });
    fc.assert(property, { seed: 7 });
  });
});

describe("failed reviews", () => {
  function failedThrice(options = undefined, second = "reviewer-1") {
    const team = teamWith([{}, {}], options);
    const task = next(team);
    failReview(team, task, "a");
    failReview(team, task, "b", second);
    expect(team.state.disputes).toEqual({});
    failReview(team, task, "c");
    return [team, task];
  }

  test("the third opens a dispute, and each further round needs a ruling of its own", () => {
    const [team, task] = failedThrice();
    expect(team.state.disputes[D]).toMatchObject({ task, parties: ["reviewer-1", ONE] });
    expect(team.refusal(ONE, (turn) => checking(task, "d")({ ...turn, force: "hurry" }))).toBe("ruling-needed");
    expect(dispatched(team).join()).not.toContain(task);
    expect(lanes(team)[task]).toBe("ceo");
    team.act("ceo", resolve("Look again."));
    expect(dispatched(team)).toContain(`${ONE} ${task}`);
    failReview(team, task, "c");
    expect(team.refusal(ONE, checking(task, "e"))).toBe("ruling-needed");
    team.act("ceo", resolve("Fix it.", "D-0002"));
    expect(team.refusal(ONE, checking(task, "e"))).toBeUndefined();
  });

  test("a reviewer who ruled on the task does not sit on its tribunal", () => {
    const [{ state }] = failedThrice({ agents: "developer,reviewer,reviewer,reviewer" }, "reviewer-2");
    expect(tribunalOf(state, state.disputes[D])).toEqual(["ceo", "reviewer-3"]);
  });

  test("a ruling frees work that was failed before it, and not work failed after it", () => {
    const team = teamWith([{}]);
    const task = next(team);
    failReview(team, task, "a");
    expect(team.refusal(ONE, checking(task, "a"))).toBe("already-failed");
    team.act(ONE, (turn) => decideOpen(turn, "reviewer-1", { topic: "F1", grounds: "It passes.", task }));
    team.act("ceo", resolve("F1 is mistaken."));
    failReview(team, task, "a");
    expect(team.refusal(ONE, checking(task, "a"))).toBe("already-failed");
  });
});
