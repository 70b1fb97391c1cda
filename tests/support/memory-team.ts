import { decideStaffing, listedInstances, tierInstances } from "../../engine/team/roster/staffing.ts";
import { withDefaults } from "../../engine/team/settings.ts";
import { evolveRecord } from "../../engine/team/slice.ts";
import { SLICES, subjectsOf } from "../../engine/team/state.ts";

export const NOON = Date.parse("2030-01-01T12:00:00Z");
export const MINUTE = 60_000;

/** The rules alone, with no file, process or real clock. Events pass through JSON, as they do in the ledger. */
export class MemoryTeam {
  now = NOON;
  seq = 0;
  history = new Map();

  constructor({ agents, settings } = {}) {
    const slices = Object.entries(SLICES).map(([name, slice]) => [name, slice.initial()]);
    const countPast = (subject) => this.history.get(subject)?.length ?? 0;
    const past = (subject, latest = Infinity) =>
      this.history.get(subject)?.slice(Math.max(0, countPast(subject) - latest)) ?? [];
    this.state = { ...Object.fromEntries(slices), past, countPast };
    this.settings = withDefaults({ Base: "main", ...settings });
    const instances = agents ? listedInstances(agents.split(",")) : tierInstances("slim");
    this.record("ceo", [{ type: "team.created", name: "Shop" }, ...decideStaffing(this.state.roster, instances)]);
  }

  turn(by = "ceo", force = undefined) {
    return { state: this.state, settings: this.settings, base: this.settings.Base, now: this.now, by, force };
  }

  /** Asks a rule, records its events, and gives back whatever it returned. */
  act(by, rule, force = undefined) {
    const outcome = rule(this.turn(by, force));
    this.record(by, outcome.events ?? outcome);
    return outcome;
  }

  /** The code of the refusal that a rule gives, or nothing where it agrees. Nothing is recorded. */
  refusal(by, rule) {
    try {
      rule(this.turn(by));
    } catch (error) {
      if (error.code === undefined) throw error;
      return error.code;
    }
  }

  record(by, decided) {
    if (decided.length === 0) return;
    const events = JSON.parse(JSON.stringify(decided));
    const stamp = {
      seq: ++this.seq,
      at: new Date(this.now).toISOString(),
      by,
      hash: String(this.seq).padStart(64, "0"),
    };
    for (const [name, slice] of Object.entries(SLICES)) evolveRecord(slice, this.state[name], { ...stamp, events });
    for (const event of events) {
      for (const subject of subjectsOf(event))
        this.history.set(subject, [...this.state.past(subject), { ...stamp, event }]);
    }
  }
}
