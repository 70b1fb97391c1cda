import { Failure } from "../../engine/failure.ts";
import { decideCriterion } from "../../engine/team/criteria/rules.ts";
import { decideEscalate } from "../../engine/team/disputes/rules.ts";
import { decidePropose, decideResolve, decideSign } from "../../engine/team/disputes/rulings.ts";
import { movesOn } from "../../engine/team/disputes/tribunal.ts";
import { decideGate } from "../../engine/team/gates/rules.ts";
import { decideLanded, findApproved, landingWait } from "../../engine/team/landing/rules.ts";
import { decideGrowth, idleInstances, landable, nextWork } from "../../engine/team/lanes/next-work.ts";
import { judge } from "../../engine/team/loop/verdict.ts";
import { decideClear } from "../../engine/team/overrides/rules.ts";
import { decideAnswer } from "../../engine/team/person/answers.ts";
import { decideCloseRedLine, decideRedLine } from "../../engine/team/person/redlines.ts";
import { planPulse } from "../../engine/team/pulse/plan.ts";
import { decideNextReview, decideReviewRelease } from "../../engine/team/review/claims.ts";
import { decideCheck, decideCheckFailed, decideSubmit } from "../../engine/team/review/submit.ts";
import { decideVerdict } from "../../engine/team/review/verdict.ts";
import { decideHire, decideRetire } from "../../engine/team/roster/staffing.ts";
import { packingOf } from "../../engine/team/slice.ts";
import { SLICES } from "../../engine/team/state.ts";
import { decideAdd } from "../../engine/team/tasks/add.ts";
import { decideChange, decideStatus } from "../../engine/team/tasks/change.ts";
import { decideAssign, decideNext, decideReclaim, decideRelease } from "../../engine/team/tasks/claims.ts";
import { depId, STATUSES } from "../../engine/team/tasks/task.ts";
import { gapsOf } from "../../engine/team/tests/matrix.ts";
import { decideTest } from "../../engine/team/tests/rules.ts";
import { MemoryTeam, MINUTE } from "../support/memory-team.ts";
import { dice } from "./dice.ts";

const PASS = { result: "pass", resolve: [] };
const FAIL = { result: "fail", findings: ["No."] };

/** A team whose members give commands at random, fall silent, and lose track of time. */
export class World extends MemoryTeam {
  /** Lanes that do nothing, whatever they hold. */
  lost = new Set();
  /** Slow commands that have begun. Each has its second half still to run, unless its process dies. */
  underWay = [];

  constructor(seed) {
    super({ agents: "developer,developer,developer,tester,reviewer,reviewer" });
    this.pick = dice(seed);
    this.settings.LaneWip = 1 + (seed % 3);
    this.act("ceo", (turn) => decideGate(turn, { name: "test", command: "true" }));
    // Some teams are given only tasks, as by a workflow, until the faults stop.
    if (seed % 4 > 0) this.askFor();
  }

  askFor() {
    if (this.state.criteria.byId["AC-1"]) return;
    this.act("ceo", (turn) => decideCriterion(turn, "AC-1", { text: "It works.", owner: "developer", check: "true" }));
  }

  /** Keeps each record as the ledger would. */
  record(by, events) {
    super.record(by, events);
    this.ledger ??= [];
    if (events.length > 0) this.ledger.push(JSON.stringify({ by, now: this.now, events }));
  }

  /** Every landing changes the base, and so makes every proof stale. */
  get fingerprint() {
    return `base-${this.state.landed.count}`;
  }

  loop() {
    return judge(this.turn(), { fingerprint: this.fingerprint, missingLandings: [], branches: [], ledgerProblems: [] });
  }

  prove() {
    if (!this.state.criteria.byId["AC-1"]) return;
    for (const { layer } of gapsOf(this.state))
      this.act("ceo", (turn) => decideTest(turn, { layer, areas: ["project"], command: "true" }).events);
    const proof = { passed: true, fingerprint: this.fingerprint, commit: "base", runs: [], by: "ceo", isolated: true };
    this.record("ceo", [
      { type: "criterion.checked", criterion: "AC-1", proof },
      ...Object.keys(this.state.testing.byId).map((test) => ({ type: "test.checked", test, proof })),
    ]);
  }

  get open() {
    return this.state.tasks.all();
  }

  /** A refusal is a fine answer, as long as it says why and what next. Anything else thrown is a fault. */
  attempt(by, rule, force = undefined) {
    if (this.lost.has(by)) return undefined;
    try {
      // A lost race has the decision made again, so making it must leave no trace.
      rule(this.turn(by, force));
      return this.act(by, rule, force);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (!error.hint || /undefined|\[object/.test(error.message + error.hint))
        throw new Error(`${error.message} / ${error.hint}`);
    }
  }

  /** These three do the first half of a slow command, and return the second. */
  submit(lane, id, passes = true) {
    const tree = `tree-${this.seq}`;
    if (!this.attempt(lane, (turn) => decideCheck(turn, id, { tree, strayPaths: [] }))) return undefined;
    const [since, submission] = [this.seq, { commit: tree, tree, note: "Done.", runs: [] }];
    return () =>
      this.attempt(lane, (turn) =>
        passes ? decideSubmit(turn, id, since, submission) : decideCheckFailed(turn, id, "Red."),
      );
  }

  rule(reviewer, id, opinion) {
    const { round, submission } = this.state.tasks.get(id) ?? {};
    // The note tells the referee what the reviewer really looked at.
    return () =>
      this.attempt(reviewer, (turn) => decideVerdict(turn, id, round, opinion, { note: submission?.commit }));
  }

  land(id, passes = true) {
    const task = { ...this.state.tasks.get(id) };
    if (!task.approval || landingWait(this.turn(), task)) return undefined;
    const { commit } = task.submission;
    const outcome = passes
      ? { type: "landing.prepared", task: id, commit, runs: [] }
      : { type: "task.returned", task: id, cause: "gate", detail: "Red." };
    return () =>
      this.attempt("engine", (turn) => (landingWait(turn, findApproved(turn, id, task.approval.seq)) ? [] : [outcome]))
        ?.length &&
      passes &&
      this.attempt("engine", (turn) => decideLanded(turn, id, commit));
  }

  /** Mostly the second half follows at once. Otherwise anything may happen in between. */
  slowly(rest) {
    if (rest && this.pick([true, false, false])) this.underWay.push(rest);
    else rest?.();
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
    const mostly = () => this.pick([true, true, true, false]);
    const everyday = [
      () => this.open.length < 12 && this.attempt(anyone, (turn) => decideAdd(turn, [draft()])),
      () => this.attempt(anyone, (turn) => decideNext(turn, anyone)),
      () => this.slowly(this.submit(worked.owner ?? anyone, worked.id, mostly())),
      () => this.slowly(this.rule(submitted.claim?.by ?? reviewer, submitted.id, PASS)),
      () => this.slowly(this.rule(submitted.claim?.by ?? reviewer, submitted.id, this.pick([PASS, FAIL, FAIL]))),
      () => this.slowly(this.land(submitted.id, mostly())),
      () => this.underWay.splice(this.pick([0, -1]), 1)[0]?.(),
      () => this.attempt("ceo", (turn) => (({ freed, events }) => [...freed, ...events])(planPulse(turn))),
    ];
    const stray = [
      () => this.submit(anyone, id)?.(),
      () => this.rule(anyone, submitted.id, PASS)(),
      () => this.rule(submitted.owner ?? anyone, submitted.id, PASS)(),
      () =>
        this.attempt(
          owner,
          (turn) => this.pick([() => decideStatus(turn, id, "done"), () => [], () => []])(),
          "In a hurry.",
        ),
      () => this.attempt("ceo", decideClear),
      () => this.prove(),
      () => this.underWay.pop(),
      () => anyone === "ceo" || this.lost.delete(anyone) || this.lost.add(anyone),
      () => this.lost.delete(this.pick([...this.lost])),
      // As when the next command starts from a snapshot.
      () => {
        for (const [name, { pack, unpack }] of Object.entries(SLICES).map(([name, slice]) => [name, packingOf(slice)]))
          this.state[name] = unpack(pack(this.state[name]));
      },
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
      () => (this.now += this.pick([-2000, -30, 1, 45, 200, 2000]) * MINUTE),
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
    for (const { id } of landable(turn)) this.land(id)?.();
    const idle = idleInstances(turn, (name) => !this.lost.has(name));
    const job = nextWork(turn, idle);
    this.record("engine", job?.events ?? decideGrowth(turn, idle, 4, () => true));
    if (job?.work === "work") this.submit(job.instance, job.task)?.();
    if (job?.work === "review") {
      const resolve = (state.tasks.get(job.task).findings ?? []).map((finding) => finding.id);
      this.rule(job.instance, job.task, { result: "pass", resolve })();
    }
    if (!job) this.now += 60 * MINUTE;
  }

  /** Lost lanes stay lost. Their leases end by themselves, and the CEO replaces them only later. */
  finish(afterEach) {
    this.askFor();
    for (let round = 0; round < 600 && this.open.length > 0; round++) {
      for (const name of round >= 100 ? this.lost : []) this.attempt("ceo", (turn) => decideRetire(turn, name));
      this.cooperate();
      afterEach();
    }
    for (let round = 0; round < 20 && this.loop().verdict !== "STOP"; round++) {
      for (const name of this.lost) this.attempt("ceo", (turn) => decideRetire(turn, name));
      this.cooperate();
      this.attempt("ceo", decideClear);
      this.prove();
      afterEach();
    }
  }
}
