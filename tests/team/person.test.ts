import { describe, expect, test } from "vitest";
import { admitVerifier, decideCriterion, decideReopen } from "../../engine/team/criteria/rules.ts";
import { findApproved } from "../../engine/team/landing/rules.ts";
import { decideAnswer } from "../../engine/team/person/answers.ts";
import { noticesFor } from "../../engine/team/person/notices.ts";
import { openQuestions } from "../../engine/team/person/open-questions.ts";
import { decideAsk, decideWithdraw } from "../../engine/team/person/questions.ts";
import { decideCloseRedLine, decideRedLine } from "../../engine/team/person/redlines.ts";
import { decideNextReview, decideReviewClaim } from "../../engine/team/review/claims.ts";
import { decideStatus } from "../../engine/team/tasks/change.ts";
import { decideAssign, decideNext, decideReclaim, decideStart } from "../../engine/team/tasks/claims.ts";
import { MINUTE } from "../support/memory-team.ts";
import { checking, dispatched, FACTS, lanes, mail, next, ONE, submit, TWO, teamWith } from "./moves.ts";

const ask = (team, terms = {}) => team.act("ceo", (turn) => decideAsk(turn, { text: "Which?", ...terms })).id;
const answer = (team, id, text, by = "user") => team.act(by, (turn) => decideAnswer(turn, id, text)).answer;
const stop = (team, lane = ONE) => team.act(lane, (turn) => decideRedLine(turn, lane, "It drops the live table.")).id;

describe("questions", () => {
  test("only the CEO asks, no lane answers, and the CEO's answer is marked as relayed", () => {
    const team = teamWith();
    expect(team.refusal(ONE, (turn) => decideAsk(turn, { text: "Which?" }))).toBe("not-permitted");
    const id = ask(team, { options: ["Red", "Blue"], recommend: "blue" });
    expect(ask(team, { options: ["Red", "Blue"], recommend: "2" })).toBe(id);
    expect(openQuestions(team)).toMatchObject([{ id, options: ["Red", "Blue"], recommend: "Blue" }]);
    expect(team.refusal(ONE, (turn) => decideAnswer(turn, id, "Red"))).toBe("not-the-person");
    expect(answer(team, id, "1", "ceo")).toEqual({ id, text: "Red", relayed: true });
    expect(mail(team, "ceo")).toEqual([expect.stringMatching(/relayed it: Red$/)]);
    expect(team.refusal("user", (turn) => decideAnswer(turn, id, "Blue"))).toBe("question-closed");
    expect(team.refusal("user", (turn) => decideAnswer(turn, "Q-0009", "Blue"))).toBe("unknown-question");
  });

  test("a task is blocked until its last question is closed, and then goes back to its holder", () => {
    const team = teamWith([{}]);
    const task = next(team);
    const [first, second] = [ask(team, { task }), ask(team, { task, text: "When?" })];
    answer(team, first, "That one");
    expect(team.state.tasks.get(task).status).toBe("blocked");
    team.act("ceo", (turn) => decideWithdraw(turn, second));
    expect(team.state.tasks.get(task)).toMatchObject({ status: "todo", owner: ONE });
    expect(mail(team, ONE)).toEqual([expect.stringContaining("That one")]);
  });

  test("a question neither voids a submission nor frees a task that was blocked for another reason", () => {
    const team = teamWith([{}, {}]);
    submit(team, next(team), "tree");
    team.act("ceo", (turn) => decideStatus(turn, "T-0002", "blocked", "No hardware"));
    for (const task of ["T-0001", "T-0002"]) answer(team, ask(team, { task }), "Yes");
    expect(team.state.tasks.all().map(({ status }) => status)).toEqual(["review", "blocked"]);
  });
});

describe("what waits on the person", () => {
  test("a task blocked on a question and all behind it do; other work does not", () => {
    const chain = Array.from({ length: 80 }, (_, at) => ({ deps: [`k${at + 2}`] }));
    const team = teamWith([{}, {}, ...chain]);
    const id = ask(team, { task: "T-0002" });
    expect(lanes(team)).toMatchObject({
      [id]: "user",
      "T-0001": ONE,
      "T-0002": "user",
      "T-0040": "user",
      tasks: "user",
    });
    answer(team, id, "Yes");
    expect(Object.values(lanes(team))).not.toContain("user");
  });

  test("a failing criterion does while its owner's work does", () => {
    const team = teamWith([{}]);
    for (const [criterion, owner] of [
      ["AC-1", "developer"],
      ["AC-2", "tester"],
    ]) {
      team.act("ceo", (turn) => decideCriterion(turn, criterion, { text: "Works", owner, check: "false" }));
      team.record("ceo", [
        { type: "criterion.checked", criterion, proof: { passed: false, fingerprint: "now", isolated: true } },
      ]);
    }
    ask(team, { task: "T-0001" });
    expect(lanes(team)).toMatchObject({ "AC-1": "user", "AC-2": "ceo" });
  });

  test("a red line does once the CEO has asked about it, and so does the queue of the lane that it stops", () => {
    const team = teamWith([{}, {}], { agents: "developer" });
    next(team);
    const id = stop(team);
    expect(lanes(team)).toMatchObject({ [id]: "ceo", "T-0001": "ceo", "T-0002": "ceo" });
    ask(team, { text: `May we pass ${id}.` });
    expect(lanes(team)).toMatchObject({ [id]: "user", "T-0001": "user", "T-0002": "user" });
  });
});

describe("a manual criterion", () => {
  function withManual() {
    const team = teamWith([{}]);
    team.act("ceo", (turn) => decideCriterion(turn, "AC-1", { text: "Looks right", owner: "developer", manual: true }));
    return team;
  }
  const finishWork = (team) => team.act("ceo", (turn) => decideStatus(turn, "T-0001", "done"), "by hand");

  test("is verified by a yes alone, which outlasts changes until it is reopened", () => {
    const team = withManual();
    const verify = (turn) => admitVerifier({ ...turn, force: "trust me" }, team.state.criteria.byId["AC-1"], true);
    expect(team.refusal("reviewer-1", verify)).toBe("manual-criterion");
    const objection = (text) => team.refusal("user", (turn) => decideAnswer(turn, "AC-1", text));
    for (const text of ["Maybe", "OK button is missing", "y-axis is cut off", "Confirm dialog never opens", "yes?"])
      expect(objection(text), text).toBe("yes-or-no");
    for (const text of ["y", "OK", "ok, thanks", "Looks good to me!", "Approved - ship it", "yes it is"])
      expect(decideAnswer(team.turn("user"), "AC-1", text).answer.passed, text).toBe(true);
    expect(lanes(team)["AC-1"]).toBe("user");
    answer(team, "AC-1", "Yes, lovely");
    finishWork(team);
    expect(lanes(team, { ...FACTS, fingerprint: "later" })["AC-1"]).toBeUndefined();
    team.act("ceo", (turn) => decideReopen(turn, "AC-1"));
    expect(lanes(team)["AC-1"]).toBe("user");
  });

  test("goes back to the team after a no, and to the person once more work is done", () => {
    const team = withManual();
    expect(answer(team, "AC-1", "no, too dark").passed).toBe(false);
    expect(lanes(team)["AC-1"]).toBe("ceo");
    finishWork(team);
    expect(openQuestions(team)).toMatchObject([{ id: "AC-1", early: false }]);
  });
});

describe("a red line", () => {
  test("stops its lane, even under --force, until the CEO closes it", () => {
    const team = teamWith([{}, {}, {}]);
    const task = next(team);
    const id = stop(team);
    const tries = [
      (turn) => decideNext(turn, ONE),
      (turn) => decideStart(turn, "T-0002", ONE),
      (turn) => decideAssign(turn, "T-0002", ONE),
      (turn) => decideReclaim(turn, "T-0002", ONE, "Mine"),
      (turn) => findApproved(turn, "T-0002"),
      checking(task, "tree"),
    ];
    for (const rule of tries) expect(team.refusal(ONE, (turn) => rule({ ...turn, force: "hurry" }))).toBe("red-line");
    expect(dispatched(team)).toEqual([`${TWO} T-0002`, `${TWO} T-0003`]);
    expect(lanes(team)["T-0002"]).toBe(TWO);
    expect([ONE, TWO, "ceo"].map((name) => noticesFor(team.state, name).length)).toEqual([1, 0, 1]);
    expect(team.refusal(ONE, (turn) => decideCloseRedLine(turn, id))).toBe("not-permitted");
    team.act("ceo", (turn) => decideCloseRedLine(turn, id, "Use a copy."));
    expect(team.refusal(ONE, checking(task, "tree"))).toBeUndefined();
    expect(mail(team, ONE)).toEqual([expect.stringContaining("Use a copy.")]);
  });

  test("keeps its task from other lanes when the lease ends", () => {
    const team = teamWith([{}]);
    next(team);
    stop(team);
    team.now += (team.settings.SlotTtlMinutes + 1) * MINUTE;
    expect(team.refusal(TWO, (turn) => decideNext(turn, TWO))).toBe("nothing-ready");
    expect(dispatched(team)).toEqual([]);
  });

  test("hands a stopped reviewer's claim to another", () => {
    const team = teamWith([{}]);
    submit(team, next(team), "tree");
    team.act("reviewer-1", decideNextReview);
    stop(team, "reviewer-1");
    expect(team.refusal("reviewer-1", decideNextReview)).toBe("red-line");
    expect(team.refusal("reviewer-1", (turn) => decideReviewClaim(turn, "T-0001"))).toBe("red-line");
    expect(dispatched(team)).toEqual(["reviewer-2 T-0001"]);
    expect(lanes(team)["T-0001"]).toBe("reviewer-2");
  });
});
