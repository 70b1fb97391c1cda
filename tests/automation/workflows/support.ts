import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { stringify } from "yaml";
import { compile } from "../../../engine/automation/workflows/compile.ts";
import { decideAnswer } from "../../../engine/team/person/answers.ts";
import { decideStatus } from "../../../engine/team/tasks/change.ts";
import { acted } from "../../../engine/team/workflows/actions.ts";
import { decideAdvance, effectsOf } from "../../../engine/team/workflows/advance.ts";
import { findRun, graphsOf } from "../../../engine/team/workflows/lookup.ts";
import { decideStartRun, variablesFor } from "../../../engine/team/workflows/start.ts";
import { trailOf } from "../../../engine/team/workflows/trail.ts";
import { MemoryTeam } from "../../support/memory-team.ts";

/** A template, which source code cannot spell without being taken for a mistake. */
export const slot = (name) => `\${${name}}`;
export const note = (message) => ({ kind: "note", options: { message } });
export const shell = (command, more) => ({ kind: "shell", options: { command }, ...more });
export const human = (question, choices, more) => ({ kind: "human", options: { question, choices, ...more } });
export const agent = (role, input, more) => ({ kind: "agent", options: { role, input, ...more } });

/** States `s0`, `s1`… in a row, each with one list of actions, and then `done`. */
export function chain(actions, more) {
  const ids = [...actions.map((_, at) => `s${at}`), "done"];
  return {
    name: "chain",
    initialState: ids[0],
    terminalStates: ["done"],
    states: ids.map((id, at) => ({ id, onEnter: [actions[at] ?? []].flat() })),
    transitions: ids.slice(1).map((to, at) => ({ from: ids[at], to })),
    ...more,
  };
}

export function graphOf(definition) {
  const { graph, problems } = compile(typeof definition === "string" ? definition : stringify(definition));
  expect(problems).toEqual([]);
  return graph;
}

/** A run on the rules alone. `passes(command or "gates", run)` says how each effect comes out. */
export class MemoryRun {
  executed = [];

  constructor(definitions, { vars = {}, passes = (command) => command !== "false", env = {}, agents } = {}) {
    const graphs = [definitions].flat().map(graphOf);
    Object.assign(this, { team: new MemoryTeam({ agents }), passes, env });
    const terms = { graphs, vars: variablesFor(graphs[0], vars), path: "/shop", driver: "A" };
    this.runId = this.team.act("ceo", (turn) => decideStartRun(turn, terms)).runId;
    this.go();
  }

  go() {
    const { team, runId } = this;
    for (;;) {
      const context = { graphs: graphsOf(team.state, runId), env: this.env };
      if (team.act("ceo", (turn) => decideAdvance(turn, context, runId)).length > 0) continue;
      const [effect] = effectsOf(team, context, runId);
      if (!effect) return this;
      const command = effect.action.options?.command ?? "gates";
      this.executed.push(command);
      team.record("ceo", [acted(effect.run, effect, { ok: this.passes(command, effect.run), text: command })]);
    }
  }

  answer(text, by = "user") {
    this.team.act(by, (turn) => decideAnswer(turn, Object.keys(turn.state.questions)[0], text));
    return this.go();
  }

  close(status = "done", task = this.team.state.tasks.all().map(({ id }) => id)[0]) {
    this.team.act("ceo", (turn) => decideStatus(turn, task, status, "why"), "for the test");
    return this.go();
  }

  get run() {
    return findRun(this.team.state, this.runId);
  }

  get trail() {
    return trailOf(this.team.state, this.run, 0);
  }

  get states() {
    return this.trail.map(({ state }) => state);
  }
}

export function define(project, definition) {
  project.write(`.agents/workflows/${definition.name}.yaml`, stringify(definition));
}

export function until(check) {
  return vi.waitFor(check, { timeout: 60_000, interval: 20 });
}

export function untilFile(project, name) {
  return until(() => expect(existsSync(join(project.root, name))).toBe(true));
}
