import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decideBrief } from "../../engine/team/briefs/rules.ts";
import { decideCriterion } from "../../engine/team/criteria/rules.ts";
import { decideOpen } from "../../engine/team/disputes/rules.ts";
import { capReached, DEFAULT_CAPS, nextShare } from "../../engine/team/lanes/caps.ts";
import { newMail, nextDelivery } from "../../engine/team/lanes/mail.ts";
import { decideGrowth, idleInstances, nextWork } from "../../engine/team/lanes/next-work.ts";
import {
  decideCollision,
  decideEndlessReturns,
  decideLaneEnd,
  decideLaneStart,
} from "../../engine/team/lanes/outcome.ts";
import { decidePause, decideResumes, isPaused } from "../../engine/team/lanes/pauses.ts";
import { laneStatuses } from "../../engine/team/lanes/status.ts";
import {
  decideAskWhenStuck,
  decideOutdatedQuestions,
  nextUrgentTaskless,
  unplannedBriefs,
  urgentReasons,
} from "../../engine/team/lanes/taskless.ts";
import { costText, totalOf } from "../../engine/team/lanes/usage.ts";
import { judge } from "../../engine/team/loop/verdict.ts";
import { decideEscalation as escalate } from "../../engine/team/messages/address.ts";
import { decideSend } from "../../engine/team/messages/inbox.ts";
import { decideAnswer } from "../../engine/team/person/answers.ts";
import { decideAsk } from "../../engine/team/person/questions.ts";
import { decideHandback } from "../../engine/team/tasks/handback.ts";
import { MINUTE } from "../support/memory-team.ts";
import { FACTS, mail, next, ONE, submit, TWO, teamWith } from "./moves.ts";

const anyone = () => true;

/** Starts what a supervisor would start next, and gives the job with the means to end its run. */
function start(team) {
  const idle = idleInstances(team.turn(), anyone);
  const job = nextUrgentTaskless(team.turn(), idle) ?? nextWork(team.turn(), idle);
  if (!job) return undefined;
  const { start: run } = team.act("engine", (turn) => decideLaneStart(turn, job, { host: "command" }));
  const since = team.seq;
  const end = ({ ending = "finished", changed = false } = {}) =>
    team.act("engine", (turn) => decideLaneEnd(turn, { ...run, ending, ms: 1 }, { since, changed }));
  return { ...job, end };
}

/** Every run that starts, until none does, where no agent does anything. */
function drain(team, how) {
  const runs = [];
  for (let run = start(team); run && runs.length < 50; run = start(team)) {
    runs.push(`${run.instance} ${run.work}`);
    run.end(how);
  }
  return runs;
}

function planned(drafts, options) {
  const team = teamWith(drafts, options);
  team.act("ceo", (turn) => decideCriterion(turn, "AC-1", { text: "It works", owner: "developer", check: "true" }));
  return team;
}

describe("runs on a task", () => {
  test("nothing starts in an hour in which nothing is ready", () => {
    const team = teamWith([{}, { deps: ["k1"] }]);
    team.record("ceo", [{ type: "task.blocked", task: "T-0001", reason: "Later." }]);
    expect(drain(team)).toEqual(Array(3).fill("ceo fix"));

    for (let minute = 0; minute < 60; minute++, team.now += MINUTE) {
      expect(start(team)).toBeUndefined();
      expect(decideGrowth(team.turn(), idleInstances(team.turn(), anyone), 4, anyone)).toEqual([]);
    }
  });

  test.each([
    ["finished", false, 3],
    ["timeout", false, 3],
    ["failed", true, 9],
  ])("runs that end as %s (committing: %s) block it after %i", (ending, changed, runs) => {
    const team = teamWith([{}]);

    expect(drain(team, { ending, changed })).toEqual([
      ...Array(runs).fill("developer-1 work"),
      ...Array(3).fill("ceo fix"),
    ]);
    expect(team.state.tasks.get("T-0001")).toMatchObject({
      status: "blocked",
      reason: expect.stringContaining("Decide"),
    });
  });

  test.each(["rate-limited", "login-failed", "stopped", "lost"])("a run that is %s uses no attempt", (ending) => {
    const team = teamWith([{}]);

    expect(drain(team, { ending })).toHaveLength(50);
    expect(team.state.lanes.attempts).toEqual({});
  });

  test("a run that submitted has delivered, even if its process then fails", () => {
    const team = teamWith([{}]);
    const run = start(team);
    submit(team, "T-0001", "a");
    expect(start(team)).toBeUndefined();

    expect(run.end({ ending: "failed" })).toMatchObject([{ yield: "delivered" }]);
    expect(start(team)).toMatchObject({ work: "review", task: "T-0001" });
  });

  test("work that is submitted again and again and never lands is blocked", () => {
    const team = teamWith([{}]);
    const blocks = Array.from({ length: 5 }, () => {
      next(team);
      submit(team, "T-0001", "a");
      team.record("engine", [{ type: "task.returned", task: "T-0001", cause: "conflict", detail: "In a.txt." }]);
      return decideEndlessReturns(team.turn()).length;
    });

    expect(blocks).toEqual([0, 0, 0, 0, 1]);
  });

  test("developers are added while ready work waits, up to the number of lanes", () => {
    const team = teamWith(Array(9).fill({}), { agents: "developer,reviewer" });
    const grow = () => team.act("ceo", (turn) => decideGrowth(turn, idleInstances(turn, anyone), 3, anyone));

    while (start(team) || grow().length > 0);

    expect(Object.keys(team.state.lanes.running)).toEqual([ONE, TWO, "developer-3"]);
  });

  test("two lanes hear of each shared file once, and that starts no run", () => {
    const team = teamWith([{}, {}]);
    const runs = [start(team), start(team)];

    for (const paths of [["a"], ["a"], ["a", "b"]])
      team.act("engine", (turn) => decideCollision(turn, ["T-0001", "T-0002"], paths));
    for (const { task, instance, end } of runs) {
      submit(team, task, task, instance);
      end();
    }

    expect(mail(team, TWO)).toEqual([expect.stringContaining("change a."), expect.stringContaining("change b.")]);
    expect(nextUrgentTaskless(team.turn(), [ONE, TWO])).toBeUndefined();
  });

  test("status tells running, waiting, done, failed and lost apart", () => {
    const team = teamWith([{}]);
    const status = (supervised = true) =>
      laneStatuses(team.state, supervised).find(({ agent }) => agent === ONE).status;
    const seen = [status()];
    const first = start(team);
    seen.push(status(), status(false));
    first.end();
    seen.push(status());
    const second = start(team);
    submit(team, "T-0001", "a");
    second.end();

    expect([...seen, status()]).toEqual(["waiting", "running", "lost", "failed", "done"]);
  });
});

describe("turns", () => {
  const ask = (team, reasons) => team.act("engine", (turn) => decideAskWhenStuck(turn, reasons(turn)));

  test("a brief gets three attempts, one question, and three more after the answer", () => {
    const team = teamWith();
    team.act("ceo", (turn) => decideBrief(turn, { text: "Build it." }));

    expect(drain(team)).toEqual(Array(3).fill("ceo plan"));
    expect([ask(team, unplannedBriefs).length, ask(team, unplannedBriefs).length, drain(team)]).toEqual([2, 0, []]);
    team.act("user", (turn) => decideAnswer(turn, "Q-0001", "Try again."));
    expect(drain(team)).toEqual(Array(3).fill("ceo plan"));
  });

  test("a question is taken back once its reason has gone", () => {
    const team = planned([{}]);
    drain(team);
    ask(team, urgentReasons);
    const moot = () => decideOutdatedQuestions(team.turn(), judge(team.turn(), FACTS).reasons, "now");
    expect(moot()).toEqual([]);

    team.record("ceo", [{ type: "task.released", task: "T-0001" }]);

    expect(moot()).toMatchObject([{ type: "question.withdrawn", question: "Q-0001" }]);
  });

  test("a handback and a dispute reach the CEO while other work goes on, three times at most", () => {
    const team = planned([{}, {}, {}]);
    const [first] = [start(team), start(team)];
    team.act("ceo", (turn) => decideAsk(turn, { text: "Which font?", task: "T-0003" }));
    team.act(ONE, (turn) => decideHandback(turn, "T-0001", { reason: "Unclear.", options: ["a"], recommend: "a" }));
    team.act(ONE, (turn) => decideOpen(turn, TWO, { topic: "Tabs", grounds: "Shorter." }));
    first.end();

    expect(nextUrgentTaskless(team.turn(), ["ceo"]).reasons.map(({ subject }) => subject)).toEqual([
      "D-0001",
      "T-0001",
    ]);
    expect(drain(team)).toEqual(Array(3).fill("ceo fix"));
  });
});

describe("messages", () => {
  const send = (team, from, to, dueAt) => team.act(from, (turn) => decideSend(turn, to, "Look.", dueAt));

  test("an escalation starts one run of the manager, whether or not it is marked as read", () => {
    const team = teamWith([], { agents: "architect,developer,reviewer" });
    const { to } = team.act(ONE, (turn) => escalate(turn, "Stuck."));

    start(team).end({ ending: "rate-limited" });

    expect(newMail(team.turn(), to)).toMatchObject([{ from: ONE, text: "Escalation: Stuck." }]);
    expect(drain(team)).toEqual([`${to} fix`]);
  });

  test("one that arrives during a run gets a run of its own", () => {
    const team = teamWith();
    send(team, ONE, ["ceo"]);
    const run = start(team);
    send(team, TWO, ["ceo"]);
    run.end();

    expect(newMail(team.turn(), "ceo")).toMatchObject([{ from: TWO }]);
    expect(drain(team)).toEqual(["ceo fix"]);
  });

  test("nothing that goes down the line, sideways or to everyone starts a run", () => {
    const team = teamWith();
    send(team, "ceo", [ONE]);
    send(team, ONE, [TWO]);
    send(team, ONE, ["ceo", TWO, "reviewer-1", "reviewer-2"]);

    expect(drain(team)).toEqual([]);
  });

  test("a delayed one starts a run when it is due", () => {
    const team = teamWith();
    send(team, ONE, ["ceo"], team.now + MINUTE);
    send(team, ONE, ["ceo"]);
    expect([drain(team), nextDelivery(team.turn())]).toEqual([["ceo fix"], team.now + MINUTE]);

    team.now += MINUTE;

    expect([drain(team), nextDelivery(team.turn())]).toEqual([["ceo fix"], Infinity]);
  });

  test("the answer to the CEO's own question starts its run", () => {
    const team = teamWith();
    team.act("ceo", (turn) => decideAsk(turn, { text: "Which font?" }));
    team.act("user", (turn) => decideAnswer(turn, "Q-0001", "Serif."));

    expect(drain(team)).toEqual(["ceo fix"]);
  });
});

describe("limits", () => {
  test("a rate limit that hits every lane makes one pause and one resume, and a second pause is longer", () => {
    const team = teamWith();
    const limited = (began) => team.act("engine", (turn) => decidePause(turn, "claude", new Date(began).toISOString()));
    const began = team.now;

    expect([limited(began), limited(began)].flat()).toHaveLength(1);
    expect([isPaused(team.turn(), "claude"), isPaused(team.turn(), "codex")]).toEqual([true, false]);
    team.now += MINUTE;
    expect([team.act("engine", decideResumes), team.act("engine", decideResumes), limited(began)].flat()).toHaveLength(
      1,
    );
    expect(Date.parse(limited(team.now)[0].until) - team.now).toBe(2 * MINUTE);
  });

  test("a pause lasts at most six hours, whatever the provider says", () => {
    const turn = teamWith().turn();

    expect(Date.parse(decidePause(turn, "claude", "", 1e18)[0].until) - turn.now).toBe(360 * MINUTE);
  });

  test("what is spent and what is promised never pass --max-usd, and a run can always start when none is live", () => {
    const holds = (maxUsd, lanes, moves) => {
      const [caps, ended, shares] = [{ ...DEFAULT_CAPS, maxUsd, lanes }, [], []];
      const total = () => [...ended.map(({ usd }) => usd), ...shares].reduce((a, b) => a + b, 0);
      for (const spent of moves) {
        if (spent !== null && shares.length > 0) ended.push({ usd: (shares.shift() * spent) / 4 });
        if (shares.length === lanes || capReached(caps, ended, [], 0)) continue;
        const share = nextShare(caps, ended, shares);
        if (share !== undefined) shares.push(share);
        expect(shares).not.toEqual([]);
        expect(total()).toBeLessThan(maxUsd + 0.011);
      }
    };
    const moves = fc.array(fc.option(fc.nat(4), { freq: 2 }), { maxLength: 40, size: "max" });
    fc.assert(fc.property(fc.integer({ min: 1, max: 200 }), fc.integer({ min: 1, max: 32 }), moves, holds), {
      seed: 3,
    });
    expect([nextShare(DEFAULT_CAPS, [], []), nextShare(DEFAULT_CAPS, [], [25, 25, 25])]).toEqual([25, 25]);
  });

  test.each([
    [undefined, [{ usd: 99 }], [], 0],
    ["--max-hours", [], [], 8 * 60 * MINUTE],
    ["--max-usd", [{ usd: 60 }], [{ usd: 40 }], 0],
    ["--max-tokens", [{ inputTokens: 1.5e8 }], [{ outputTokens: 5e7 }], 0],
    ["--max-runs", Array(199).fill({}), [{}], 0],
    [undefined, Array(200).fill({ ending: "rate-limited" }), [], 0],
  ])("the cap reached is %s", (flag, ended, running, elapsed) => {
    expect(capReached(DEFAULT_CAPS, ended, running, elapsed)?.flag).toBe(flag);
  });

  test("a cost that no host reported is unknown, not zero", () => {
    expect([[{}], [{}, { usd: 1 }]].map((runs) => costText(totalOf(runs)))).toEqual([
      "unknown",
      "$1.00 + unknown for 1",
    ]);
  });
});
