import fc from "fast-check";
import { expect, test } from "vitest";
import { Failure } from "../../engine/failure.ts";
import { decideEscalate } from "../../engine/team/disputes/rules.ts";
import { decidePropose, decideResolve, decideSign } from "../../engine/team/disputes/rulings.ts";
import { movesOn } from "../../engine/team/disputes/tribunal.ts";
import { decideGrowth, idleInstances, landable, nextJob } from "../../engine/team/lanes/agenda.ts";
import { judge } from "../../engine/team/loop/verdict.ts";
import { decideAnswer } from "../../engine/team/person/answers.ts";
import { decideCloseRedLine, decideRedLine } from "../../engine/team/person/redlines.ts";
import { planPulse } from "../../engine/team/pulse/plan.ts";
import { decideNextReview, decideReviewRelease } from "../../engine/team/review/claims.ts";
import { decideLanded, findApproved, landingWait } from "../../engine/team/review/landing.ts";
import { decideCheck, decideSubmit } from "../../engine/team/review/submit.ts";
import { decideVerdict } from "../../engine/team/review/verdict.ts";
import { decideHire, decideRetire } from "../../engine/team/roster/staffing.ts";
import { decideAdd } from "../../engine/team/tasks/add.ts";
import { decideChange, decideStatus } from "../../engine/team/tasks/change.ts";
import { decideAssign, decideNext, decideReclaim, decideRelease } from "../../engine/team/tasks/claims.ts";
import { findCycle } from "../../engine/team/tasks/graph.ts";
import { replayTask } from "../../engine/team/tasks/lookup.ts";
import { depId, isInProgress, STATUSES } from "../../engine/team/tasks/task.ts";
import { MemoryTeam, MINUTE } from "../support/memory-team.ts";

const STEPS_A_TEAM = 400;
const TEAMS = Number(process.env.SIMULATION_STEPS ?? 8000) / STEPS_A_TEAM;
const FACTS = { fingerprint: "base", missingLandings: [], branches: [], ledgerProblems: [] };

/** A team whose members give commands at random, fall silent, and lose track of time. */
class World extends MemoryTeam {
  constructor(seed) {
    super({ agents: "developer,developer,developer,tester,reviewer,reviewer" });
    this.dice = fc.sample(fc.noBias(fc.nat(1 << 20)), { seed, numRuns: 4099 });
    this.rolls = 0;
    // An approved task that waits for another to land may give up its room in the lane.
    this.waited = new Set();
  }

  pick(items) {
    return items[(this.dice[this.rolls++ % this.dice.length] + this.seq) % items.length];
  }

  get open() {
    return Object.values(this.state.tasks);
  }

  /** A refusal is a fine answer, as long as it says why and what next. Anything else thrown is a fault. */
  attempt(by, rule) {
    try {
      return this.act(by, rule);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (!error.hint || /undefined|\[object/.test(error.message + error.hint))
        throw new Error(`${error.message} / ${error.hint}`);
    }
  }

  submit(lane, id) {
    const tree = `tree-${this.seq}`;
    if (this.attempt(lane, (turn) => decideCheck(turn, id, { tree, strayPaths: [] })))
      this.attempt(lane, (turn) => decideSubmit(turn, id, this.seq, { commit: tree, tree, note: "Done.", runs: [] }));
  }

  rule(reviewer, id, opinion) {
    this.attempt(reviewer, (turn) => decideVerdict(turn, id, this.state.tasks[id]?.round, opinion, {}));
  }

  land(id) {
    this.attempt("engine", (turn) =>
      landingWait(turn, findApproved(turn, id)) ? [] : decideLanded(turn, id, `merge-${id}`),
    );
  }

  moveDispute(dispute) {
    const [{ lane, command }] = movesOn(this.state, dispute);
    const [, noun, verb] = command.split(" ");
    if (noun === "answer") return this.attempt("user", (turn) => decideAnswer(turn, verb, "Go on."));
    const move = { escalate: decideEscalate, resolve: decideResolve, propose: decidePropose, sign: decideSign }[verb];
    this.attempt(lane, (turn) => move(turn, dispute.id, verb === "sign" ? {} : "Go on."));
  }

  step() {
    const names = this.state.roster.instances.map(({ name }) => name);
    const anyone = this.pick(names);
    const reviewer = this.pick(names.filter((name) => name.startsWith("reviewer"))) ?? anyone;
    const among = (tasks) => this.pick(tasks.length > 0 ? tasks : this.open) ?? { id: "T-0001" };
    const { id, owner = anyone } = among(this.open);
    const worked = among(this.open.filter(({ status }) => status === "doing"));
    const submitted = among(this.open.filter(({ status }) => status === "review"));
    const deps = () => this.pick([[], [], [among(this.open).id + this.pick(["", "@review", "@started"])]]);
    const draft = () => ({
      role: this.pick(["developer", "developer", "tester", "reviewer", "designer"]),
      title: "Work",
      deps: deps(),
      paths: this.pick([undefined, undefined, ["a/**"], ["b"], ["**"]]),
      reviewers: this.pick([1, 1, 2]),
    });
    const everyday = [
      () => this.open.length < 12 && this.attempt(anyone, (turn) => decideAdd(turn, [draft()])),
      () => this.attempt(anyone, (turn) => decideNext(turn, anyone)),
      () => this.submit(worked.owner ?? anyone, worked.id),
      () => this.rule(submitted.claim?.by ?? reviewer, submitted.id, { result: "pass", resolve: [] }),
      () => this.rule(submitted.claim?.by ?? reviewer, submitted.id, { result: "fail", findings: ["No."] }),
      () => this.land(submitted.id),
      () => this.attempt("ceo", (turn) => (({ freed, events }) => [...freed, ...events])(planPulse(turn))),
    ];
    const stray = [
      () => this.submit(anyone, id),
      () => this.rule(anyone, submitted.id, { result: "pass", resolve: [] }),
      () => this.attempt(reviewer, decideNextReview),
      () => this.attempt(anyone, (turn) => decideReviewRelease(turn, submitted.id)),
      () =>
        this.attempt(this.pick(["ceo", owner, anyone]), (turn) =>
          decideStatus(turn, id, this.pick(STATUSES), "Because."),
        ),
      () => this.attempt("ceo", (turn) => decideAssign(turn, id, anyone)),
      () => this.attempt("ceo", (turn) => decideReclaim(turn, id, anyone, "Stuck.")),
      () => this.attempt(anyone, (turn) => decideRelease(turn, id, undefined)),
      () =>
        this.attempt("ceo", (turn) =>
          decideChange(turn, id, this.pick([{ deps: deps() }, { priority: "P0" }, { reviewers: 2 }])),
        ),
      () =>
        this.attempt("ceo", (turn) =>
          this.pick([
            () => decideRetire(turn, anyone),
            () => decideHire(turn, [this.pick(["developer", "reviewer"])]),
          ])(),
        ),
      () => this.attempt(anyone, (turn) => this.pick([() => decideRedLine(turn, anyone, "Unsafe."), () => []])()),
      () =>
        Object.keys(this.state.redlines).map((line) =>
          this.attempt("ceo", (turn) => decideCloseRedLine(turn, line, "Seen.")),
        ),
      () => Object.values(this.state.disputes).map((dispute) => this.moveDispute(dispute)),
      () => (this.now += this.pick([-30, 1, 45, 200]) * MINUTE),
    ];
    this.pick([...everyday, ...everyday, ...everyday, ...stray])();
  }

  /** Once the faults stop: the supervisor's own agenda, with agents and a CEO that do as they are told. */
  cooperate() {
    const { state } = this;
    const turn = this.turn("engine");
    for (const line of Object.keys(state.redlines)) this.act("ceo", (each) => decideCloseRedLine(each, line, "Seen."));
    for (const dispute of Object.values(state.disputes)) this.moveDispute(dispute);
    for (const { id, status, lostDeps, deps } of this.open) {
      if (lostDeps?.length)
        this.act("ceo", (each) =>
          decideChange(each, id, { deps: deps.filter((dep) => !lostDeps.includes(depId(dep))) }),
        );
      if (status === "blocked") this.attempt("ceo", (each) => decideStatus(each, id, "todo"));
    }
    for (const { id } of landable(turn)) this.land(id);
    const idle = idleInstances(turn, () => true);
    const job = nextJob(turn, idle);
    this.record("engine", job?.events ?? decideGrowth(turn, idle, 4, () => true));
    if (job?.work === "work") this.submit(job.instance, job.task);
    if (job?.work === "review") {
      const resolve = (state.tasks[job.task].findings ?? []).map((finding) => finding.id);
      this.rule(job.instance, job.task, { result: "pass", resolve });
    }
    if (!job) this.now += 10 * MINUTE;
  }

  /** The design's promises, as far as the rules alone keep them. */
  broken() {
    const { open, state } = this;
    const closings = state
      .past("Closed")
      .filter(({ seq }) => seq === this.seq)
      .map(({ event }) => event);
    for (const task of open)
      if (task.approval && task.deps.some((dep) => state.tasks[depId(dep)])) this.waited.add(task.id);
    const claims = open.flatMap(({ claim }) => claim?.by ?? []);
    const proved = ({ task, how }) => {
      const { passes = [], holders, reviewers, deps } = replayTask(state, task);
      const independent = new Set(passes.filter((name) => name.startsWith("reviewer") && !holders.includes(name)));
      return (
        how === "landed" &&
        independent.size >= reviewers &&
        deps.every((dep) => dep.endsWith("@started") || !state.tasks[depId(dep)])
      );
    };
    const promises = {
      "done is proved, by others, in order": closings.every(
        (closing) => closing.status === "dropped" || proved(closing),
      ),
      "work in progress has a holder": open.filter(isInProgress).every(({ owner, holders }) => holders.includes(owner)),
      "a lane keeps to its limit": open.every(
        ({ owner }) =>
          open.filter((task) => task.owner === owner && isInProgress(task) && !this.waited.has(task.id)).length <=
          this.settings.LaneWip,
      ),
      "a reviewer has one claim, on what is in review":
        new Set(claims).size === claims.length && open.every(({ claim, status }) => !claim || status === "review"),
      "no task waits for itself": !findCycle(Object.keys(state.tasks), (id) => state.tasks[id]?.deps ?? []),
      "every reason has a fix": judge(this.turn(), FACTS).reasons.every(
        ({ fix, message }) => fix && !/undefined/.test(fix + message),
      ),
    };
    return Object.keys(promises).filter((promise) => !promises[promise]);
  }
}

test("whatever a team does, the promises hold after every step, and work finishes once the faults stop", {
  timeout: 3_600_000,
}, () => {
  let landed = 0;
  for (let seed = 1; seed <= TEAMS; seed++) {
    const world = new World(seed);
    for (let step = 0; step < STEPS_A_TEAM; step++) {
      world.step();
      const broken = world.broken();
      if (broken.length > 0) expect.fail(`Seed ${seed}, step ${step}: not so that ${broken.join("; ")}`);
    }
    landed += world.state.landed.count;
    for (let round = 0; round < 300 && world.open.length > 0; round++) world.cooperate();
    const left = world.open.map(({ id, role, status, owner, deps, paths, approval, claim }) =>
      JSON.stringify({ id, role, status, owner, deps, paths, approved: !!approval, claim }),
    );
    expect(left, `Seed ${seed}`).toEqual([]);
  }
  expect(landed).toBeGreaterThan(TEAMS);
});
