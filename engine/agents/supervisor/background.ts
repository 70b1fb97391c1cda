import { type ExitCode, Failure, refusal } from "../../failure.ts";
import { type Caller, Session } from "../../project/session.ts";
import { supervisorLock } from "../../project/supervision.ts";
import type { Team } from "../../project/team.ts";
import { foundTeam } from "../../records/setup/create.ts";
import { provesAlive } from "../../system/process/alive.ts";
import { startDetached } from "../../system/process/own.ts";
import { nextWork } from "../../team/lanes/next-work.ts";
import { ENGINE } from "../../team/turn.ts";
import { flagOf } from "../../text.ts";
import type { HostChoice } from "../hosts/choice.ts";
import { ownInstances, survey } from "./launch.ts";
import { type Request, requireCoherent, takeRequest } from "./request.ts";

export interface BackgroundStart {
  running: boolean;
  started: boolean;
  /** The supervisor that was running had been paused. */
  resumed?: boolean;
  brief?: number;
  add: string[];
  lanes: { agent: string; host: string; model?: string; next?: string }[];
  notes: string[];
}

/** Records the brief, if there is one, and sees that a supervisor runs. */
export async function startInBackground(request: Request, caller: Caller, check: boolean): Promise<BackgroundStart> {
  requireCoherent({ ...request, stay: true });
  const { team: found, hostChoice, add } = await survey(request, caller);
  let team = found;
  try {
    const running = team !== undefined && (await provesAlive(supervisorLock(team.paths)));
    if (running && request.issues !== undefined && !check)
      throw refusal(
        "supervisor-running",
        "A supervisor is running already, and keeps the options that it started with.",
        "Run `teamwork down`, then this again.",
      );
    const lanes = team ? plannedLanes(new Session(team, caller, { actor: ENGINE }), request, hostChoice, check) : [];
    const notes = running ? [] : hostChoice.notes();
    const planned = { running, started: false, add: running ? [] : add, lanes, notes };
    if (check) return planned;

    if (!team && request.brief !== undefined) {
      const founded = await foundTeam(caller, request, "core");
      team = founded.team;
      notes.push(...founded.notes);
    }
    const resumed = (running && team?.state.lanes.paused) || undefined;
    const brief = team && (await giveBrief(team, { ...caller, narrate: (line) => notes.push(line) }, request));
    if (!running) await startSupervisor(request, caller);
    return { ...planned, started: !running, resumed, brief };
  } finally {
    team?.close();
  }
}

async function giveBrief(team: Team, caller: Caller, request: Request): Promise<number | undefined> {
  return (await takeRequest(new Session(team, caller, { actor: "ceo" }), request))?.brief;
}

function plannedLanes(session: Session, request: Request, hosts: HostChoice, check: boolean): BackgroundStart["lanes"] {
  const own = session.team.machine && ownInstances(request);
  return session.state.roster.instances
    .filter(({ name }) => own?.includes(name) ?? true)
    .map(({ name: agent }) => {
      const { host, model } = hosts.of(session.state, agent);
      const chosen = check ? nextWork(session.turn(), [agent]) : undefined;
      return { agent, host: host.name, model, next: chosen && `${chosen.work} ${chosen.task}` };
    });
}

/** Starts `run --stay` as a process of its own, and waits until it has taken its lock or has said why not. */
async function startSupervisor(request: Request, { cwd, env, project, team }: Caller): Promise<void> {
  const { brief: _, branch: _b, pr: _pr, plan: _p, quick: _q, ...options } = request;
  const flags = Object.entries({ ...options, project, team }).flatMap(([key, value]) =>
    value === undefined ? [] : `${flagOf(key)}=${value}`,
  );
  const { child } = startDetached(["run", "--stay", "--json", ...flags], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "ignore", "ipc"],
  });
  child.ref();
  let answer = "";
  child.stdout?.on("data", (chunk) => (answer += chunk));
  const exit = await new Promise<number | null | undefined>((settle) =>
    child.on("message", () => settle(undefined)).on("close", settle),
  );
  child.stdout?.destroy();
  child.unref();
  if (exit === undefined) return;
  const { error } = JSON.parse(answer || "{}");
  if (!error)
    throw refusal("supervisor-ended", "The supervisor ended as it started.", "Run `teamwork run` to see why.");
  throw new Failure(exit as ExitCode, error.code, error.message, error.hint);
}
