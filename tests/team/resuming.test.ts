import { describe, expect, test } from "vitest";
import { decideLaneStart } from "../../engine/team/lanes/outcome.ts";
import { isWorthKeeping, mayResume } from "../../engine/team/lanes/resuming.ts";
import { decideRunEnd } from "../../engine/team/lanes/run-end.ts";
import { MINUTE } from "../support/memory-team.ts";
import { next, ONE, submit, TWO, teamWith } from "./moves.ts";

const ID = "T-0001";
const CACHE = { hit: true, contextTokens: 40_000, model: "claude-sonnet-5-6" };

function begin(team, { instance = ONE, work = "work", ...on } = {}) {
  const chosen = { instance, work, task: ID, events: [] };
  const { start } = team.act("engine", (turn) => decideLaneStart(turn, chosen, { host: "claude", ...on }));
  const seen = { since: team.seq, startedAt: "", provider: "claude", ms: 1, moved: false, storeWasAway: false };
  const end = (how) => team.act("engine", (turn) => decideRunEnd(turn, start, { ...seen, ending: "finished", ...how }));
  return { start, end };
}

/** A team whose task was submitted by a run, and the conversation of that run. */
function submitted({ cache, ending = "finished" } = {}) {
  const team = teamWith([{}]);
  next(team);
  const { start, end } = begin(team);
  submit(team, ID, "tree");
  end({ ending });
  return { team, kept: { start, at: team.now, cache: { ...CACHE, ...cache } } };
}

const giveBack = (team, cause = "review") =>
  team.record("engine", [{ type: "task.returned", task: ID, cause, detail: "No." }]);

function resumes({ team, kept }, on) {
  const { start } = begin(team, on);
  return mayResume(team.turn(), kept, start);
}

function returned(options) {
  const state = submitted(options);
  giveBack(state.team);
  return state;
}

describe("a conversation is resumed", () => {
  test.each(["review", "conflict", "gate"])("when its task comes back for a %s", (cause) => {
    const state = submitted();
    begin(state.team, { instance: "reviewer-1", work: "review" }).end();
    giveBack(state.team, cause);

    expect(resumes(state)).toBe(true);
  });

  test.each([{ instance: TWO }, { work: "review" }, { host: "codex" }, { model: "opus" }, { machine: "other" }])(
    "never by a run with %o",
    (on) => expect(resumes(returned(), on)).toBe(false),
  );

  test("not where the task was handed back, and never submitted", () => {
    const team = teamWith([{}]);
    next(team);
    const { start, end } = begin(team);
    giveBack(team, "selfcheck");
    team.record(ONE, [{ type: "task.blocked", task: ID, reason: "Unclear." }]);
    end();

    expect(resumes({ team, kept: { start, at: team.now, cache: CACHE } })).toBe(false);
  });

  test("not after a run that got nowhere, whether its own or a later one", () => {
    const { team, kept } = returned();
    const idle = begin(team);
    giveBack(team, "withdrawn");
    idle.end();

    expect(resumes({ team, kept })).toBe(false);
    expect(resumes({ team, kept: { ...kept, start: idle.start } })).toBe(false);
  });

  test("not where its run was cut short", () => expect(resumes(returned({ ending: "stopped" }))).toBe(false));

  test("not once another has held the task", () => {
    const state = returned();
    for (const lane of [TWO, ONE]) state.team.record(lane, [{ type: "task.claimed", task: ID, lane }]);

    expect(resumes(state)).toBe(false);
  });
});

describe("a conversation is kept", () => {
  test.each([
    [{}, 5],
    [{ forAnHour: true }, 60],
    [{ model: "gpt-5.4" }, 5],
    [{ model: "gpt-5.5" }, 30],
    [{ model: "openai/gpt-6.3-astra" }, 30],
    [{ model: "gemini-2.5-pro" }, 5],
    [{ model: undefined }, 5],
  ])("with %o for just under %i minutes", (cache, minutes) => {
    const state = returned({ cache });
    state.team.now += (minutes - 1) * MINUTE;
    expect(isWorthKeeping(state.team.turn(), state.kept)).toBe(true);

    state.team.now += MINUTE - 1000;
    expect(isWorthKeeping(state.team.turn(), state.kept)).toBe(false);
    expect(resumes(state)).toBe(false);
  });

  test.each([
    [{ hit: undefined }, false],
    [{ contextTokens: undefined }, false],
    [{ contextTokens: 130_000 }, true],
    [{ contextTokens: 150_000 }, false],
    [{ contextTokens: 150_000, forAnHour: true }, true],
  ])("only where that is cheaper: %o is %s", (cache, worth) => {
    const { team, kept } = submitted({ cache });

    expect(isWorthKeeping(team.turn(), kept)).toBe(worth);
  });

  test("until its task is closed", () => {
    const { team, kept } = submitted();
    team.record("ceo", [{ type: "task.closed", task: ID, status: "dropped" }]);

    expect(isWorthKeeping(team.turn(), kept)).toBe(false);
  });
});

describe("a resumed run that fails", () => {
  const failure = { ending: "failed", resumed: true, silent: true };

  test("before its model answers uses no attempt, and says nothing of its host", () => {
    const { team } = returned();
    begin(team).end({ ...failure, answered: false });

    expect(team.state.lanes.last[ONE]).toMatchObject({ ending: "failed", yield: "excused", resumed: true });
    expect(team.state.lanes).toMatchObject({ falseStarts: [] });
    expect(team.state.lanes.attempts).toEqual({});
  });

  test("later uses one, like any other", () => {
    const { team } = returned();
    begin(team).end({ ...failure, answered: true });

    expect(team.state.lanes.attempts[ID]).toMatchObject({ runs: 1, idle: 1 });
  });
});
