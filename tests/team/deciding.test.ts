import { describe, expect, test } from "vitest";
import { landable, nextWork } from "../../engine/team/lanes/next-work.ts";
import { judge } from "../../engine/team/loop/verdict.ts";
import { decideAnswer } from "../../engine/team/person/answers.ts";
import { openQuestions } from "../../engine/team/person/open-questions.ts";
import { decideAsk } from "../../engine/team/person/questions.ts";
import { decideComments } from "../../engine/team/review/comments.ts";
import { decideCheck, decideSubmit } from "../../engine/team/review/submit.ts";
import { decideVerdict } from "../../engine/team/review/verdict.ts";
import { isAllowed } from "../../engine/team/sandbox/access.ts";
import { decideHandback } from "../../engine/team/tasks/handback.ts";
import { checking, FACTS, failReview, lanes, mail, next, ONE, submit, teamWith } from "./moves.ts";

const answering = (id, text, isCorrection) => (turn) => decideAnswer(turn, id, text, isCorrection);

function passReview(team, id, tree) {
  team.act(ONE, (turn) => decideCheck(turn, id, { tree, strayPaths: [] }));
  team.act(ONE, (turn) => decideSubmit(turn, id, team.seq, { tree, commit: tree, note: "Done.", runs: [] }));
  const opinion = { result: "pass", resolve: [] };
  team.act("reviewer-1", (turn) => decideVerdict(turn, id, team.state.tasks.get(id).round, opinion, {}));
}

describe("with RequireApproval", () => {
  function passed() {
    const team = teamWith([{}, { deps: ["k1"] }], { settings: { RequireApproval: true } });
    passReview(team, next(team), "one");
    return team;
  }

  test("passed work, and what waits for it, waits for the person, whose yes cannot be relayed", () => {
    const team = passed();
    expect(landable(team.turn())).toEqual([]);
    expect(lanes(team)).toMatchObject({ "T-0001": "user", "T-0002": "user" });
    expect(judge(team.turn(), FACTS).reasons.find(({ subject }) => subject === "T-0002").fix).toContain(
      "answer T-0001.1",
    );
    expect(team.refusal("ceo", answering("T-0001", "yes"))).toBe("not-the-person");
    for (const unclear of ["no", "Yes, but rename it"])
      expect(team.refusal("user", answering("T-0001", unclear))).toBe("yes-or-no");

    team.act("user", answering("T-0001.1", "yes"));
    expect([landable(team.turn()).length, openQuestions(team)]).toEqual([1, []]);
  });

  test("a no is a finding, and a yes holds only for the round that was read", () => {
    const team = passed();
    team.act("user", answering("T-0001", "No, rename it."));
    expect(team.state.tasks.get("T-0001")).toMatchObject({
      status: "doing",
      findings: [{ text: "rename it.", by: "user" }],
    });

    passReview(team, "T-0001", "two");
    expect(team.refusal("user", answering("T-0001.1", "yes"))).toBe("resubmitted");
    team.act("user", answering("T-0001.2", "yes"));
    team.record("engine", [{ type: "task.returned", task: "T-0001", cause: "conflict", detail: "It conflicts." }]);
    passReview(team, "T-0001", "three");
    expect(landable(team.turn())).toEqual([]);
  });
});

describe("the person's comments", () => {
  const comment = (team, ...comments) => team.act("user", (turn) => decideComments(turn, "T-0001", comments));

  test("send the work back as one round, which must change it and counts toward no dispute", () => {
    const team = teamWith([{}]);
    failReview(team, next(team), "one");
    for (const tree of ["two", "three", "four"]) {
      submit(team, "T-0001", tree);
      comment(team, "a.ts:1: Rename it.", "Add a test.");
      expect(team.refusal(ONE, checking("T-0001", tree))).toBe("already-failed");
    }
    failReview(team, "T-0001", "five");
    expect(team.state.disputes).toEqual({});
    expect(new Set(team.state.tasks.get("T-0001").findings.map(({ id }) => id)).size).toBe(8);
    expect(team.refusal("reviewer-1", (turn) => decideComments(turn, "T-0001", ["No."]))).toBe("not-permitted");
  });

  test("reach an author who is at work, and on landed work become a task's findings", () => {
    const team = teamWith([{}]);
    next(team);
    comment(team, "Use tabs.");
    expect(mail(team, ONE)).toEqual([expect.stringContaining("Use tabs.")]);

    team.record("engine", [
      { type: "task.closed", task: "T-0001", status: "done", role: "developer", title: "Work", deps: [] },
    ]);
    expect(team.state.tasks.get(comment(team, "And spaces.").task)).toMatchObject({
      id: "T-0002",
      findings: [{ text: "And spaces." }],
    });
  });
});

test("choosing among a hand-back's options frees the task for its holder, once", () => {
  const team = teamWith([{}]);
  const id = next(team);
  team.act(ONE, (turn) => decideHandback(turn, id, { reason: "Unclear.", options: ["CSV", "JSON"], recommend: "CSV" }));

  expect(team.act("user", answering(id, "2")).answer.text).toBe("JSON");
  expect(nextWork(team.turn(), [ONE])).toMatchObject({ task: id });
  expect([mail(team, ONE)[0], mail(team, "ceo").at(-1)]).toEqual(Array(2).fill(expect.stringContaining(": JSON")));
  expect(team.refusal("user", answering(id, "1"))).toBe("question-closed");
});

test("what a sandbox refused is allowed in one step, and can be taken back", () => {
  const team = teamWith([{}]);
  const access = "domain:example.com";
  team.record("engine", [{ type: "access.refused", access, task: next(team) }]);
  expect(team.refusal("user", answering("domain:example.org", "yes"))).toBe("unknown-question");

  team.act("user", answering(access, "yes"));
  expect([isAllowed(team.settings, team.state, access), openQuestions(team)]).toEqual([true, []]);
  expect(mail(team, ONE)).toEqual([expect.stringContaining("may now reach example.com")]);
  team.act("user", answering(access, "no"));
  expect(isAllowed(team.settings, team.state, access)).toBe(false);
});

test("an answer is corrected only when that is asked for, and not once the engine has carried it out", () => {
  const team = teamWith([{}]);
  const ask = (terms) =>
    team.act("ceo", (turn) => decideAsk(turn, { text: "Which?", options: ["Red", "Blue"], ...terms })).id;
  const [plain, carried] = [ask({ task: next(team) }), ask({})];
  for (const id of [plain, carried]) team.act("user", answering(id, "Red"));
  team.record("engine", [{ type: "tracker.answered", question: carried, agreed: true }]);

  expect(team.refusal("user", answering(plain, "2"))).toBe("question-closed");
  team.act("user", answering(plain, "2", true));
  expect(mail(team, ONE).at(-1)).toMatch(/is now: Blue\nIt was: Red/);
  expect(team.refusal("user", answering(carried, "2", true))).toBe("answer-acted-on");
});
