import { hasLostDriver } from "../../project/liveness.ts";
import type { Session } from "../../project/session.ts";
import { isSupervised } from "../../project/supervision.ts";
import { provesAlive } from "../../system/process/alive.ts";
import { beating, forgetBeat } from "../../system/process/heartbeat.ts";
import { startDetached } from "../../system/process/own.ts";
import { HOST_VARIABLES } from "../../system/process/under-host.ts";
import { MASK, SECRET_VARIABLE } from "../../system/secrets/mask.ts";
import type { TeamEvent } from "../../team/events.ts";
import type { Turn } from "../../team/turn.ts";
import type { Context } from "../../team/workflows/actions.ts";
import { advance, decideAdvance, type Effect, effectsOf } from "../../team/workflows/advance.ts";
import { graphNamed, graphsOf, openRun } from "../../team/workflows/lookup.ts";
import { decideStartRun, type RunTerms } from "../../team/workflows/start.ts";
import type { WorkflowRun } from "../../team/workflows/state.ts";
import { grantedVariables, heartbeatOf, otherMachine } from "./drivers.ts";

/** Tells a background process which driver it takes over from. */
const DRIVER_VARIABLE = "TEAMWORK_DRIVER";

const LOOK_MS = 500;

/** Texts are recorded, so a value whose name says that it is a credential never enters one. */
const CREDENTIAL = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL/i;

/** `here` runs commands in this process; `background` leaves them to a process that outlives it. */
type RunMode = "here" | "background";

function contextOf(session: Session, root: string): Context {
  const { state, caller } = session;
  const graphs = graphsOf(state, root);
  const named = graphs.flatMap(({ env }) => env);
  const allowed = grantedVariables(session, named);
  const env = Object.fromEntries(
    allowed.map((name) => [name, CREDENTIAL.test(name) || SECRET_VARIABLE.test(name) ? MASK : caller.env[name]]),
  );
  return { graphs, env };
}

export async function startRun(session: Session, terms: Omit<RunTerms, "driver">, where: RunMode): Promise<string> {
  return asDriver(session, where, async (driving) => {
    return (await session.decide((turn) => decideStartRun(turn, { ...terms, ...driving }))).runId;
  });
}

/** Moves a run and its children as far as they go, unless another driver that may be alive is doing so. */
export async function continueRun(session: Session, root: string, where: RunMode, takeOver = false): Promise<void> {
  const { team, caller } = session;
  const known = openRun(session.state, root);
  if (!known) return;
  const { driver: seen } = known;
  if (seen !== undefined && seen !== caller.env[DRIVER_VARIABLE]) {
    const mayBeAlive = otherMachine(session, known)
      ? !takeOver && !hasLostDriver(team, known)
      : await provesAlive(heartbeatOf(team.paths, seen));
    if (mayBeAlive) return team.refresh();
  }
  const context = contextOf(session, root);
  await asDriver(session, where, async (driving) => {
    // Several processes may find the run without a live driver. Only the first one's commit takes it.
    await session.commit((turn) => {
      const run = openRun(turn.state, root);
      if (!run || (run.driver !== undefined && run.driver !== seen)) return [];
      return run.paused && isWaiting(turn, context, root) ? [] : [{ type: "workflow.driven", runId: root, ...driving }];
    });
    if (seen !== undefined) forgetBeat(heartbeatOf(team.paths, seen));
    return root;
  });
}

function isWaiting(turn: Turn, context: Context, root: string): boolean {
  return decideAdvance(turn, context, root).length === 0 && effectsOf(turn, context, root).length === 0;
}

/** The heartbeat starts before `claim` records the driver. `claim` returns the root run's id, won or not. */
async function asDriver(
  session: Session,
  where: RunMode,
  claim: (driving: Pick<RunTerms, "driver" | "machine">) => Promise<string>,
): Promise<string> {
  const driver = `Driver${Math.random().toString(36).slice(2, 10)}`;
  const beat = heartbeatOf(session.team.paths, driver);
  let handedOver = false;
  try {
    return await beating(beat, async () => {
      const root = await claim({ driver, machine: session.team.machine?.name });
      handedOver = await drive(session, root, driver, where);
      return root;
    });
  } finally {
    if (!handedOver) forgetBeat(beat);
  }
}

/** Drives the run until it ends or waits. Returns true if it handed the rest to a background process. */
async function drive(session: Session, root: string, driver: string, where: RunMode): Promise<boolean> {
  const context = contextOf(session, root);
  const isMine = (): boolean => openRun(session.state, root)?.driver === driver;
  // The pause is committed on the same state that shows nothing can move, so a racing answer is never missed.
  const step = (turn: Turn): TeamEvent[] => {
    if (!isMine()) return [];
    const events = decideAdvance(turn, context, root);
    const waits = events.length === 0 && effectsOf(turn, context, root).length === 0;
    return waits ? [{ type: "workflow.paused", runId: root }] : events;
  };
  while (isMine()) {
    const effects = step(session.turn()).length === 0 ? effectsOf(session, context, root) : [];
    if (effects.length === 0) await session.commit(step);
    // A background process would run them outside the sandbox that this one confines them to.
    else if (where === "background" && !session.caller.sandbox) {
      handOver(session, root, driver);
      return true;
    } else await performAll(session, context, effects, isMine);
  }
  await tidyAfter(session, context, root);
  return false;
}

/** A run that gave tasks may end after its supervisor has, which would have freed the checkouts that they took. */
async function tidyAfter(session: Session, { graphs }: Context, root: string): Promise<void> {
  const { state, team } = session;
  if (openRun(state, root) || state.tasks.size > 0 || isSupervised(team.paths)) return;
  const actions = graphs.flatMap(({ nodes }) => nodes).flatMap(({ enter, exit }) => [...enter, ...exit]);
  if (actions.some(({ kind }) => kind === "agent"))
    await (await import("../../delivery/checks/trial-checkout.ts")).removeSpareCheckouts(session);
}

/** Runs the actions side by side. Each is aborted if its run is cancelled, or another driver takes it over. */
async function performAll(session: Session, context: Context, effects: Effect[], isMine: () => boolean): Promise<void> {
  const { performAction } = await import("./effects.ts");
  const performOne = async (effect: Effect): Promise<void> => {
    const mine = (): WorkflowRun | undefined => (isMine() ? openRun(session.state, effect.run.runId) : undefined);
    const ending = new AbortController();
    // A ledger that cannot be read is reported when the command's outcome is recorded.
    const look = (): Promise<unknown> => session.team.refresh().then(() => mine() ?? ending.abort(), String);
    const looking = setInterval(look, LOOK_MS);
    const following = (turn: Turn, recorded: TeamEvent): TeamEvent[] => {
      const run = mine();
      return run ? advance(turn, context, run, recorded) : [];
    };
    try {
      await performAction(session, graphNamed(context.graphs, effect.run.workflow), effect, {
        abort: ending.signal,
        following,
      });
    } finally {
      clearInterval(looking);
    }
  };
  await Promise.all(effects.map(performOne));
}

function handOver({ team, caller, by }: Session, root: string, driver: string): void {
  // With an agent host's variables set, the new process would only start yet another background job.
  const kept = Object.entries(caller.env).filter(([name]) => !HOST_VARIABLES.includes(name));
  const env = { ...Object.fromEntries(kept), [DRIVER_VARIABLE]: driver };
  startDetached(["workflow", "continue", root, "--team", team.name, "--by", by], { cwd: team.project.root, env });
}
