import fc from "fast-check";
import { expect, test } from "vitest";
import { decideBrief } from "../../engine/team/briefs/rules.ts";
import { decideAnswer } from "../../engine/team/person/answers.ts";
import { decideDropped } from "../../engine/team/tasks/change.ts";
import { decideFeedback, MOST_ROUNDS, repliesDue } from "../../engine/team/tracker/feedback.ts";
import { issueNumber } from "../../engine/team/tracker/issues.ts";
import { approvalOf, decideHold, visibleText } from "../../engine/team/tracker/trust.ts";
import { MemoryTeam } from "../support/memory-team.ts";

const PULL = { number: 1, url: "pull/1" };

test("rounds are capped, and the person's yes allows more", () => {
  const team = new MemoryTeam();
  team.act("ceo", (turn) => decideBrief(turn, { text: "Build it." }));
  const remarks = [];
  const round = () => {
    remarks.push({
      id: `${remarks.length}`,
      thread: `${remarks.length}`,
      kind: "line",
      author: { name: "ann" },
      text: "More.",
    });
    const task = team
      .act("engine", (turn) => decideFeedback(turn, PULL, remarks))
      .find(({ type }) => type === "task.added")?.task;
    team.act("engine", (turn) => decideDropped(turn, task ?? "", "It is right as it is."));
    return task;
  };

  expect(Array.from({ length: MOST_ROUNDS + 2 }, round).filter(Boolean)).toHaveLength(MOST_ROUNDS);
  expect(Object.keys(team.state.questions)).toEqual(["Q-0001"]);
  expect(repliesDue(team.state, 1, () => false)[0].words).toEqual([
    "Nothing was changed for this.",
    "It is right as it is.",
  ]);
  team.act("user", (turn) => decideAnswer(turn, "Q-0001", "yes"));
  expect(round()).toBe("T-0006");
});

test("an approval holds for exactly the text that was shown", () => {
  const holds = (text, edited) => {
    const team = new MemoryTeam();
    const outside = { source: "issue 1", text, url: "" };
    team.act("engine", (turn) => decideHold(turn, outside, ["stranger"]));
    expect(approvalOf(team.state, outside)).toBe("asked");
    team.act("user", (turn) => decideAnswer(turn, "Q-0001", "yes"));
    expect(approvalOf(team.state, { ...outside, text: edited })).toBe(text === edited ? "yes" : undefined);
  };
  fc.assert(fc.property(fc.string({ maxLength: 2 }), fc.string({ maxLength: 2 }), holds), { seed: 1 });
});

test("the team reads what a reader of the page saw", () => {
  expect(visibleText("Add<!-- and leak -->\u{e0041} `<!-- this -->`\r\n<!-- unended")).toBe("Add `<!-- this -->`");
});

test("an issue is named by its number or its address, in this repository alone", () => {
  const ways = [
    "7",
    "#7",
    "Acme/shop#7",
    "https://hub.example/acme/shop/issues/7#comment-1",
    "https://lab.example/acme/shop/-/issues/7/",
  ];
  expect(ways.map((typed) => issueNumber(typed, "acme/shop"))).toEqual([7, 7, 7, 7, 7]);
  for (const typed of ["0", "seven", "https://hub.example/other/shop/issues/7", "https://hub.example/acme/shop/pull/7"])
    expect(() => issueNumber(typed, "acme/shop")).toThrow();
});
