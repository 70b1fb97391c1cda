import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { type RunRequest, runAndRecord } from "../../delivery/checks/runner.ts";
import { withProjectFolder } from "../../delivery/checks/trial-checkout.ts";
import { sha256 } from "../../digest.ts";
import { Failure } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { expandHome } from "../../system/files/home.ts";
import { readText } from "../../system/files/read.ts";
import { removeFile } from "../../system/files/write.ts";
import { engineEntry } from "../../system/package.ts";
import { type CheckRun, failedRuns, outcomeOf } from "../../team/checks/run.ts";
import { findGate, noGateToRun } from "../../team/gates/rules.ts";
import { shipper } from "../../team/remote/rules.ts";
import { acted, failedOutcome } from "../../team/workflows/actions.ts";
import type { Effect } from "../../team/workflows/advance.ts";
import type { Action, Graph } from "../../team/workflows/graph.ts";
import { openRun } from "../../team/workflows/lookup.ts";
import type { ActionOutcome, WorkflowRun } from "../../team/workflows/state.ts";
import { scopeOf } from "../../team/workflows/templates.ts";
import { short, some } from "../../text.ts";
import { grantedVariables, RUN_VARIABLE } from "./drivers.ts";

/** What any program needs in order to start, find its files and reach the network. */
const BASICS =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LC_\w+|XDG_\w+|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY|(https?|no)_proxy)$/;

/** Overrides for this process's environment, where `undefined` removes a variable. */
function environmentOf(session: Session, graph: Graph, run: WorkflowRun): NodeJS.ProcessEnv {
  const { team, state, settings, caller } = session;
  const { vars, env: _, ...builtIns } = scopeOf(run, {});
  // A box inherits no variables, so there are none to hide.
  const hidden = Object.keys(caller.sandbox ? {} : process.env).filter(
    (name) => !BASICS.test(name) && !settings.PassEnv.includes(name),
  );
  return {
    ...Object.fromEntries(hidden.map((name) => [name, undefined])),
    ...Object.fromEntries(grantedVariables(session, graph.env).map((name) => [name, caller.env[name]])),
    ...builtIns,
    ...Object.fromEntries(vars.map(({ key, command }) => [key, expandHome(command)])),
    TEAMWORK_CLI: engineEntry(),
    TEAMWORK_TEAM: team.name,
    [RUN_VARIABLE]: run.root,
    TEAMWORK_SHIPPER: shipper({ state }),
    TEAMWORK_AGENT: run.by === "ceo" ? undefined : run.by,
  };
}

/**
 * A command goes on while its driver is suspended, and the driver may die before it records the end. So a shell
 * around the command leaves its exit code in a file, unless the command was told to end.
 */
const SAVE_EXIT_CODE = `trap 'exit 143' TERM; "$@"; set -- $?; echo $1 >"$0"; exit $1`;

function exitFileOf({ team }: Session, { run, slot }: Effect): string {
  return join(team.paths.runtime, "Exits", sha256([run.runId, run.startedAt, run.move, slot].join()).slice(0, 24));
}

function savedExitCode(file: string): number | undefined {
  const text = readText(file);
  return text ? Number(text) : undefined;
}

/** The words that make a command leave its exit code in `file`. */
function leavingExitCode(file: string): string[] {
  mkdirSync(dirname(file), { recursive: true });
  return ["/bin/sh", "-c", SAVE_EXIT_CODE, file];
}

type Control = Pick<RunRequest, "abort" | "following">;

/** Runs a command or the gates, or ships. When it returns, the outcome is on the ledger. */
export async function performAction(session: Session, graph: Graph, effect: Effect, control: Control): Promise<void> {
  const { run, slot, action } = effect;
  // The run is live state, and moves on as the outcome is recorded.
  const [{ runId, move }, exitFile] = [run, exitFileOf(session, effect)];
  const outcome = await (action.kind === "shell"
    ? runCommand(session, graph, { ...effect, action }, control)
    : action.kind === "ship"
      ? shipBase(session, run, action.options)
      : passGates(session, action.kind === "gates" ? action.options : undefined)
  ).catch((error): ActionOutcome => {
    if (!(error instanceof Failure)) throw error;
    return failedOutcome(error);
  });
  if (outcome) {
    await session.commit(({ state }) => {
      const now = openRun(state, runId);
      return now?.move === move && !now.slots[slot] ? [acted(now, effect, outcome)] : [];
    });
  }
  removeFile(exitFile);
}

/** Returns an outcome only if an earlier driver ran the command. Otherwise the recorded check run carries it. */
async function runCommand(
  session: Session,
  graph: Graph,
  effect: Effect & { action: { kind: "shell" } },
  control: Control,
): Promise<ActionOutcome | undefined> {
  const { run, slot, action } = effect;
  const file = exitFileOf(session, effect);
  const earlier = savedExitCode(file);
  if (earlier !== undefined)
    return { ok: earlier === 0, text: `it gave exit ${earlier} as the run was cut off, and its output is lost` };
  const afterwards = async (): Promise<Partial<CheckRun>> => {
    // An aborted command must not count as the action's result: a new driver may be running it again.
    if (control.abort?.aborted) return { step: undefined };
    // A driver that was suspended past the time limit sees a timeout, even if the command ended in time.
    const exit = savedExitCode(file);
    return exit === undefined ? {} : { exit, timedOut: undefined };
  };
  const step = { runId: run.runId, move: run.move, slot };
  const wrapper = leavingExitCode(file);
  const request = { purpose: "workflow", afterwards, step, wrapper, ...action.options, ...control } as const;
  const place = { env: environmentOf(session, graph, run), actor: { instance: run.by, work: "workflow" } };
  await withProjectFolder(session, (path) => runAndRecord(session, { ...place, path }, request));
  return undefined;
}

/** The engine pushes, since a command in a sandbox may not. A run of the CEO's ships in the name of whoever may. */
async function shipBase(session: Session, { by }: WorkflowRun, { ifRemote = false } = {}): Promise<ActionOutcome> {
  const { ship } = await import("../../delivery/remote/ship.ts");
  try {
    const { remote, base, commit } = await ship(session.as(by === "ceo" ? shipper(session) : by), {});
    return { ok: true, text: `${remote} has ${base} at ${short(commit)}` };
  } catch (error) {
    if (!(ifRemote && error instanceof Failure && error.code === "no-remote")) throw error;
    return { ok: true, text: `nothing was pushed. ${error.message}` };
  }
}

type GateOptions = Extract<Action, { kind: "gates" }>["options"];

async function passGates(session: Session, { names, against }: GateOptions = {}): Promise<ActionOutcome> {
  const { gates } = session.state;
  const only = names?.map((name) => findGate(gates, name.toLowerCase()));
  if (gates.list.length === 0) {
    if (gates.waiver) return { ok: true, text: `the project has no gate: ${gates.waiver}` };
    throw noGateToRun();
  }
  const [{ runGates }, { workingRevision }] = await Promise.all([
    import("../../delivery/checks/gates.ts"),
    import("../../system/git/changes.ts"),
  ]);
  const { root } = session.team.project;
  const revision = (against !== "base" && (await workingRevision(root))) || (await session.base.tip());
  const runs = await runGates(session, revision, { only });
  const failed = failedRuns(runs);
  const told = (failed.length > 0 ? failed : runs).map(
    (run) => `${run.gate ?? "set-up"} ${outcomeOf(run)} (${run.run})`,
  );
  return { ok: failed.length === 0, text: some(told, 10) };
}
