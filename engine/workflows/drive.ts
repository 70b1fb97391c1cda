import { spawn } from "node:child_process";
import { HOST_VARIABLES } from "../hosts/detect.ts";
import { engineEntry } from "../project/package.ts";
import type { Session } from "../project/session.ts";
import { MASK } from "../secrets/mask.ts";
import type { TeamEvent } from "../team/events.ts";
import type { Turn } from "../team/turn.ts";
import type { Context } from "../team/workflows/actions.ts";
import { advance, decideAdvance, type Effect, effectsOf } from "../team/workflows/advance.ts";
import { graphNamed, graphsOf, openRun } from "../team/workflows/lookup.ts";
import { decideStartRun, type RunTerms } from "../team/workflows/start.ts";
import type { WorkflowRun } from "../team/workflows/state.ts";
import { Heartbeat, provesAlive } from "./heartbeat.ts";

/** Gives a background process the name of the driver that it is to be. */
const DRIVER_VARIABLE = "TEAMWORK_DRIVER";

const LOOK_MS = 500;

/** Texts are recorded, so a value whose name says that it is a credential never enters one. */
const CREDENTIAL = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL/i;

/** `here` runs commands in this process; `background` leaves them to a process that outlives it. */
export type Where = "here" | "background";

function contextOf({ state, caller }: Session, root: string): Context {
  const graphs = graphsOf(state, root);
  const allowed = graphs.flatMap(({ env }) => env).filter((name) => caller.env[name]);
  const env = Object.fromEntries(allowed.map((name) => [name, CREDENTIAL.test(name) ? MASK : caller.env[name]]));
  return { graphs, env };
}

export async function startRun(session: Session, terms: Omit<RunTerms, "driver">, where: Where): Promise<string> {
  const heart = new Heartbeat(session.team.paths);
  return beating(heart, async () => {
    const { runId } = await session.decide((turn) => decideStartRun(turn, { ...terms, driver: heart.driver }));
    await drive(session, runId, heart, where);
    return runId;
  });
}

/** Moves a family of runs as far as it goes, unless a living process is already doing so. */
export async function continueRun(session: Session, root: string, where: Where): Promise<void> {
  const { paths } = session.team;
  const known = openRun(session.state, root);
  if (!known) return;
  const { driver: seen } = known;
  const inherited = seen !== undefined && seen === session.caller.env[DRIVER_VARIABLE];
  if (seen !== undefined && !inherited && (await provesAlive(paths, seen))) return session.team.refresh();
  const context = contextOf(session, root);
  const heart = new Heartbeat(paths, inherited ? seen : undefined);
  await beating(heart, async () => {
    // Of several that found the same driver dead, or none at all, the conditional append lets one through.
    await session.commit((turn) => {
      const run = openRun(turn.state, root);
      if (!run || inherited || (run.driver !== undefined && run.driver !== seen)) return [];
      return run.paused && isStill(turn, context, root)
        ? []
        : [{ type: "workflow.driven", runId: root, driver: heart.driver }];
    });
    await drive(session, root, heart, where, context);
  });
}

function isStill(turn: Turn, context: Context, root: string): boolean {
  return decideAdvance(turn, context, root).length === 0 && effectsOf(turn, context, root).length === 0;
}

async function beating<T>(heart: Heartbeat, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } finally {
    heart.stop();
  }
}

async function drive(
  session: Session,
  root: string,
  heart: Heartbeat,
  where: Where,
  context = contextOf(session, root),
): Promise<void> {
  const isMine = (): boolean => openRun(session.state, root)?.driver === heart.driver;
  // Letting go is decided on the same state that shows nothing can move, so an answer that races it is never missed.
  const step = (turn: Turn): TeamEvent[] => {
    if (!isMine()) return [];
    const events = decideAdvance(turn, context, root);
    const waits = events.length === 0 && effectsOf(turn, context, root).length === 0;
    return waits ? [{ type: "workflow.paused", runId: root }] : events;
  };
  while (isMine()) {
    heart.beat();
    const effects = step(session.turn()).length === 0 ? effectsOf(session, context, root) : [];
    if (effects.length === 0) await session.commit(step);
    // A background process would run them outside the sandbox that this one confines them to.
    else if (where === "background" && !session.caller.confine) return handOver(session, root, heart);
    else await performAll(session, context, effects, isMine);
  }
}

/** A command is ended once its run is cancelled, or is another process's. */
async function performAll(session: Session, context: Context, effects: Effect[], isMine: () => boolean): Promise<void> {
  const { perform } = await import("./effects.ts");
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
      await perform(session, graphNamed(context.graphs, effect.run.workflow), effect, {
        abort: ending.signal,
        following,
      });
    } finally {
      clearInterval(looking);
    }
  };
  await Promise.all(effects.map(performOne));
}

function handOver({ team, caller, by }: Session, root: string, heart: Heartbeat): void {
  heart.handOver();
  // With the marks of a host, it would only pass the work on to yet another process.
  const env = { ...withoutHost(caller.env), [DRIVER_VARIABLE]: heart.driver };
  const args = [engineEntry(), "workflow", "continue", root, "--team", team.name, "--by", by];
  spawn(process.execPath, args, { cwd: team.project.root, env, detached: true, stdio: "ignore" }).unref();
}

function withoutHost(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !HOST_VARIABLES.includes(name)));
}
