import type { GateOptions } from "../delivery/checks/gates.ts";
import { passOrFail, runLine } from "../delivery/checks/text.ts";
import { badInput, cannotAnswer, refusal } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { isLane } from "../project/supervision.ts";
import type { Revision } from "../system/git/revisions.ts";
import type { Answer } from "../team/checks/reuse.ts";
import { hasPassed } from "../team/checks/run.ts";
import { decideGate, decideRemoveGate, decideWaiveGates, findGate, noGateToRun } from "../team/gates/rules.ts";
import { decideSetup, manifestAwaitedBy } from "../team/gates/setup.ts";
import type { Decide } from "../team/turn.ts";
import { commandLine, lines, oneLine, short, table } from "../text.ts";
import { command, f } from "./core/command.ts";
import { listCommand } from "./parts/list.ts";

command({
  name: "gates add",
  summary: "Add a gate; only the CEO changes one",
  access: { effect: "records", who: "anyone", from: "box" },
  forcible: true,
  args: ["name"],
  input: () => ({
    name: f.label("such as lint, types, test, build or live"),
    command: f.shell("what to run, from the top of the checkout"),
  }),
  async run({ name, command: run }, session) {
    const awaits =
      manifestAwaitedBy(run, "nothing") &&
      manifestAwaitedBy(run, await (await import("../delivery/checks/manifests.ts")).holdingsOfBase(session.team));
    const rule: Decide = (turn) => decideGate(turn, { name, command: run, awaits }, isLane(session.caller.env));
    if (rule(session.turn()).length > 0)
      await (await import("../delivery/checks/soundness.ts")).requireSoundGate(session, run);
    await session.commit(rule);
    return { gate: findGate(session.state.gates, name) };
  },
  text: ({ gate }) =>
    `Gate ${gate.name}: ${commandLine(gate.command)}${gate.awaits ? `\nIt runs once the project has a ${gate.awaits}.` : ""}`,
});

listCommand("gates", {
  name: "gates list",
  summary: "List the gates in the order that they run",
  access: { effect: "reads", who: "anyone", from: "box" },
  run: (_, { state }) => ({ gates: state.gates.list, waiver: state.gates.waiver }),
  text: ({ gates, waiver }) =>
    lines(
      table(gates.map(({ name, command: run }) => [name, commandLine(run)])),
      gates.length === 0 && `No gates${waiver ? `: ${oneLine(waiver)}` : "."}`,
    ),
});

command({
  name: "gates rm",
  summary: "Remove a gate (CEO only)",
  access: { effect: "records", who: "person", from: "mcp" },
  forcible: true,
  args: ["name"],
  input: () => ({ name: f.label("the gate"), reason: f.optional(f.text("why")) }),
  async run({ name, reason }, session) {
    await session.commit((turn) => decideRemoveGate(turn, name, reason));
    return { removed: name };
  },
  text: ({ removed }) => `Removed the gate ${removed}.`,
});

command({
  name: "gates none",
  summary: "Record why the project has no gate (CEO only)",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["reason"],
  input: () => ({ reason: f.text("why") }),
  async run({ reason }, session) {
    await session.commit((turn) => decideWaiveGates(turn, reason));
    return { waiver: session.state.gates.waiver };
  },
  text: () => "Recorded: the project has no gate.",
});

command({
  name: "gates setup",
  summary: "Show, add to or replace the steps that every checkout runs before its gates, such as an install (CEO only)",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["command"],
  input: () => ({
    command: f.optional(f.repeated(f.shell(""), "a step; it follows Worktree.Setup")),
    replace: f.flag("use these steps alone, in place of all others"),
    clear: f.limited({ who: "person" }, f.flag("take back all that was done this way")),
  }),
  async run({ command: given = [], replace, clear }, session) {
    if (replace && given.length === 0)
      throw badInput("--replace needs the steps to use.", 'Run `teamwork gates setup --replace "<step>"`.');
    if (given.length > 0 || clear) await session.commit((turn) => decideSetup(turn, { steps: given, replace, clear }));
    const steps = await (await import("../delivery/checks/setup.ts")).stepsOnBase(session.team);
    return { setup: steps.join(" && "), steps };
  },
  text: ({ steps }) =>
    lines(
      steps.length === 0 ? "There is no set-up." : "Set-up for each checkout:",
      steps.map((step) => `  ${commandLine(step)}`),
    ),
});

async function revisionToGate({ task }: { task?: string }, { team }: Session): Promise<Revision> {
  const revision = await (await import("../delivery/branches/worktree.ts")).workingCopyOf(team, task);
  if (revision) return revision;
  throw cannotAnswer("no-commit", `${team.project.checkout} has no commit yet.`, "Make a first commit.");
}

/** All the gates on a checkout that is just the base say how the base stands. */
async function runOn(session: Session, revision: Revision, options: GateOptions): Promise<Answer[]> {
  const tip = await session.base.findTip();
  return tip?.tree === revision.tree && !options.only
    ? (await import("../delivery/checks/red-base.ts")).gateBase(session, tip, { ...options, repair: false })
    : (await import("../delivery/checks/gates.ts")).runGates(session, revision, options);
}

command({
  name: "gates run",
  summary: "Run the gates on a clean copy of this checkout as it stands, uncommitted changes included",
  access: { effect: "runs", who: "anyone", from: "box" },
  args: ["names"],
  input: () => ({
    names: f.optional(f.list(f.label(""), "only these gates")),
    task: f.optional(f.task("use this task's worktree")),
    fresh: f.fresh(),
    timeout: f.timeout(),
  }),
  isCheck: true,
  about: async (input, session) => (await revisionToGate(input, session)).tree,
  async run({ names, task, fresh, timeout }, session) {
    const { gates } = session.state;
    if (gates.list.length === 0) throw noGateToRun();
    const only = names?.length ? names.map((name) => findGate(gates, name)) : undefined;
    const revision = await revisionToGate({ task }, session);
    const runs = await runOn(session, revision, {
      task: task ?? session.taskHere()?.id,
      only,
      fresh,
      timeout,
    });
    if (runs.length === 0)
      throw refusal(
        "no-gate",
        "No gate can run before the project has its manifest, so nothing was checked.",
        "Run `teamwork gates list`.",
      );
    return { passed: runs.every(hasPassed), tree: revision.tree, runs };
  },
  exit: passOrFail,
  text: ({ passed, tree, runs }) =>
    lines(`The gates ${passed ? "pass" : "FAIL"} on tree ${short(tree)}.`, runs.map(runLine)),
});
