import type { Session } from "../../project/session.ts";
import { provesAlive } from "../../system/process/alive.ts";
import { beating, forgetBeat } from "../../system/process/heartbeat.ts";
import { startDetached } from "../../system/process/own.ts";
import { HOST_VARIABLES } from "../../system/process/under-host.ts";
import { MASK } from "../../system/secrets/mask.ts";
import type { TeamEvent } from "../../team/events.ts";
import type { Turn } from "../../team/turn.ts";
import type { Context } from "../../team/workflows/actions.ts";
import { advance, decideAdvance, type Effect, effectsOf } from "../../team/workflows/advance.ts";
import { graphNamed, graphsOf, openRun } from "../../team/workflows/lookup.ts";
import { decideStartRun, type RunTerms } from "../../team/workflows/start.ts";
import type { WorkflowRun } from "../../team/workflows/state.ts";
import { beatOf, elsewhere, grantedVariables } from "./drivers.ts";

/** Names, to a background process, the driver that it takes over from. */
const DRIVER_VARIABLE = "TEAMWORK_DRIVER";

const LOOK_MS = 500;

/** Texts are recorded, so a value whose name says that it is a credential never enters one. */
const CREDENTIAL = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL/i;

/** `here` runs commands in this process; `background` leaves them to a process that outlives it. */
export type Where = "here" | "background";

function contextOf(session: Session, root: string): Context {
  const { state, caller } = session;
  const graphs = graphsOf(state, root);
  const named = graphs.flatMap(({ env }) => env);
  const allowed = grantedVariables(session, named);
  const env = Object.fromEntries(allowed.map((name) => [name, CREDENTIAL.test(name) ? MASK : caller.env[name]]));
  return { graphs, env };
}

export async function startRun(session: Session, terms: Omit<RunTerms, "driver">, where: Where): Promise<string> {
  return asDriver(session, where, async (driving) => {
    return (await session.decide((turn) => decideStartRun(turn, { ...terms, ...driving }))).runId;
  });
}

/** Moves a family of runs as far as it goes, unless a process that may still live is doing so. */
export async function continueRun(session: Session, root: string, where: Where, takeOver = false): Promise<void> {
  const { team, caller } = session;
  const known = openRun(session.state, root);
  if (!known) return;
  const { driver: seen } = known;
  if (seen !== undefined && seen !== caller.env[DRIVER_VARIABLE]) {
    if (elsewhere(session, known) ? !takeOver : await provesAlive(beatOf(team.paths, seen))) return team.refresh();
  }
  const context = contextOf(session, root);
  await asDriver(session, where, async (driving) => {
    // Of several that found the same driver gone, or none at all, the conditional append lets one through.
    await session.commit((turn) => {
      const run = openRun(turn.state, root);
      if (!run || (run.driver !== undefined && run.driver !== seen)) return [];
      return run.paused && isStill(turn, context, root) ? [] : [{ type: "workflow.driven", runId: root, ...driving }];
    });
    if (seen !== undefined) forgetBeat(beatOf(team.paths, seen));
    return root;
  });
}

function isStill(turn: Turn, context: Context, root: string): boolean {
  return decideAdvance(turn, context, root).length === 0 && effectsOf(turn, context, root).length === 0;
}

/** The heartbeat starts before `claim` puts the driver on record. `claim` gives the root, whether or not it won it. */
async function asDriver(
  session: Session,
  where: Where,
  claim: (driving: Pick<RunTerms, "driver" | "machine">) => Promise<string>,
): Promise<string> {
  const driver = `Driver${Math.random().toString(36).slice(2, 10)}`;
  const beat = beatOf(session.team.paths, driver);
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

/** True where it has left the rest to a background process. */
async function drive(session: Session, root: string, driver: string, where: Where): Promise<boolean> {
  const context = contextOf(session, root);
  const isMine = (): boolean => openRun(session.state, root)?.driver === driver;
  // Letting go is decided on the same state that shows nothing can move, so an answer that races it is never missed.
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
  return false;
}

/** A command is ended once its run is cancelled, or is another process's. */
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
  // With the marks of a host, it would only pass the work on to yet another process.
  const kept = Object.entries(caller.env).filter(([name]) => !HOST_VARIABLES.includes(name));
  const env = { ...Object.fromEntries(kept), [DRIVER_VARIABLE]: driver };
  startDetached(["workflow", "continue", root, "--team", team.name, "--by", by], { cwd: team.project.root, env });
}
