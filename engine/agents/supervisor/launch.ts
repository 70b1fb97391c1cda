import { spawn } from "node:child_process";
import { recordMerges } from "../../delivery/briefs/close.ts";
import { removeSpareCheckouts } from "../../delivery/checks/trial-checkout.ts";
import { openTeam } from "../../delivery/open-team.ts";
import { Failure } from "../../failure.ts";
import { folderOf } from "../../project/choose-team.ts";
import { noteTeam } from "../../project/known-teams.ts";
import { type Caller, Session } from "../../project/session.ts";
import { supervisorLock } from "../../project/supervision.ts";
import type { Team } from "../../project/team.ts";
import { foundTeam } from "../../records/setup/create.ts";
import { missingIdentity } from "../../system/git/commit.ts";
import { provesAlive } from "../../system/process/alive.ts";
import { findProgram } from "../../system/process/programs.ts";
import { isOnRoster, parseName } from "../../team/roster/names.ts";
import { instancesAsked, listedInstances } from "../../team/roster/staffing.ts";
import type { Handed } from "../../team/supervisor/handed.ts";
import { ENGINE } from "../../team/turn.ts";
import { HostChoice } from "../hosts/choice.ts";
import { LaneSandbox } from "../lanes/sandbox.ts";
import { SupervisorLock } from "./lock.ts";
import { resolveOptions } from "./options.ts";
import { ALONE } from "./peers.ts";
import type { SupervisorResult } from "./reporter.ts";
import { type Request, requireCoherent, requireWork, takeRequest } from "./request.ts";
import { Supervisor } from "./supervisor.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** A Mac that falls asleep stops every lane. `caffeinate` ends by itself when this process does. */
function keepAwake(env: NodeJS.ProcessEnv): void {
  const caffeinate = findProgram("caffeinate", env);
  if (caffeinate)
    spawn(caffeinate, ["-i", "-w", String(process.pid)], { stdio: "ignore" })
      .on("error", () => {})
      .unref();
}

function existingTeam(caller: Caller): Promise<Team | undefined> {
  return openTeam(caller).catch((error) =>
    error instanceof Failure && error.code === "no-team" ? undefined : Promise.reject(error),
  );
}

/** In a shared team, the instances that this machine runs. Every roster has a CEO, but only a machine that names it runs it. */
export function ownInstances({ agents }: Request): string[] | undefined {
  const named = agents?.some((name) => parseName(name).role === "ceo");
  return agents && listedInstances(agents).filter((instance) => named || instance !== "ceo");
}

/** Checks the options, the hosts and the sandbox, before a team or a repository is made. */
export async function survey(request: Request, caller: Caller) {
  const { host, laneCommand, model, sandbox, lanes, laneMinutes, maxRuns, maxHours, maxUsd, maxTokens } = request;
  const choices = { host, laneCommand, model, sandbox, lanes, laneMinutes, maxRuns, maxHours, maxUsd, maxTokens };
  const team = await existingTeam(caller);
  const { options, remember } = resolveOptions(team?.paths, choices);
  const hostChoice = new HostChoice(options, caller.env, team?.state);
  const folder = team?.project.root ?? folderOf(caller);
  const noIdentity = await missingIdentity(folder);
  if (noIdentity) throw noIdentity;
  const backend = await hostChoice.check(folder);
  const add = instancesAsked(request, team ? undefined : "core").filter(
    (name) => !team || !isOnRoster(team.state.roster, name),
  );
  return { team, options, remember, hostChoice, backend, add };
}

export async function runSupervisor(request: Request, caller: Caller): Promise<SupervisorResult> {
  const { brief, issue, issues, stay = false } = request;
  requireCoherent(request);
  const mayHandOver = (brief ?? issue) !== undefined && !stay;
  let handed: Handed | undefined;
  const live = mayHandOver ? await existingTeam(caller) : undefined;
  if (live && (await provesAlive(supervisorLock(live.paths)))) {
    handed = await takeRequest(new Session(live, caller, { actor: "ceo" }), request);
    caller.narrate?.(
      "The supervisor that is running has it, under its own host and caps. Ctrl-C here leaves it at work.",
    );
    const result = await (await import("./hand-over.ts")).awaitBrief(
      new Session(live, caller, { actor: ENGINE }),
      handed ?? {},
    );
    if (result) return result;
  }
  live?.close();

  const { team: found, options, remember, hostChoice, backend, add } = await survey(request, caller);
  if ((brief ?? issue) === undefined && !stay) requireWork(found);
  const { team, notes } =
    found && add.length === 0 ? { team: found, notes: [] } : await foundTeam(caller, request, "core");
  for (const note of notes) caller.narrate?.(note);
  const asking = new Session(team, caller, { actor: "ceo" });
  await recordMerges(asking);
  if (team.state.briefBranches.length === 0) await team.base.tip();
  if (issues !== undefined)
    await (await import("../../delivery/remote/upstream.ts")).openUpstream(asking, team.settings.Base);
  const heldLock = await SupervisorLock.take(team.paths).catch((error) => {
    // Two that start at once: the second finds the first this time.
    if (error instanceof Failure && mayHandOver) return undefined;
    throw error;
  });
  if (!heldLock) return runSupervisor(request, caller);
  const session = new Session(team, { ...caller, progress: undefined }, { actor: ENGINE });
  const laneSandbox = await Promise.resolve(backend && LaneSandbox.start(session, backend, hostChoice.mode)).catch(
    (error) => {
      heldLock.leave();
      throw error;
    },
  );
  keepAwake(caller.env);
  noteTeam(team, caller.env);
  const peers = team.isShared()
    ? new (await import("./shared-peers.ts")).SharedPeers(team, asking, ownInstances(request))
    : ALONE;
  const supervisor = new Supervisor(session, { options, hostChoice, laneSandbox, heldLock, peers, stay, issues });
  const interrupt = (signal: NodeJS.Signals): void => {
    // Node undoes `nohup`, so a hang-up is passed over where there is no terminal to lose.
    if (signal !== "SIGHUP" || caller.screen) supervisor.interrupt();
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    remember(team.paths, true);
    handed ??= await takeRequest(asking, request);
    const { host: _h, laneCommand: _l, model: _m, sandbox: _s, wasBoxed: _b, runsFollowPlan: _r, ...caps } = options;
    await session.commit(() => [
      {
        type: "supervisor.started",
        host: hostChoice.main.name,
        sandbox: hostChoice.mode,
        caps,
      },
    ]);
    process.send?.("started", () => process.disconnect?.());
    const ending = await supervisor.run();
    // Caps belong to one piece of work: they outlast a crash or a question, but not its end.
    if (ending.outcome === "stop" || ending.outcome === "cap") remember(team.paths, false);
    if (ending.outcome === "stop") await removeSpareCheckouts(session);
    return handed && ending.outcome === "wait"
      ? await (await import("./hand-over.ts")).ownOutcome(session, handed, ending)
      : ending;
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    await laneSandbox?.close().catch(() => {});
    heldLock.leave();
    // Abandoned runs end with this process, and must not keep it alive once the answer is out.
    setTimeout(() => process.exit(), 200).unref();
  }
}
