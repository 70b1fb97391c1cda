import { setupTrouble, startAndTell } from "../../delivery/branches/tell.ts";
import { setupFailure, withCheckoutOf } from "../../delivery/checks/clean-checkout.ts";
import { quickVerdict } from "../../delivery/loop/verdict.ts";
import type { Session } from "../../project/session.ts";
import { isSupervised } from "../../project/supervision.ts";
import { detail, type TaskDetail } from "../../project/text/tasks.ts";
import { basesInPlay } from "../../team/briefs/scope.ts";
import { decideTakeUp, nextWork } from "../../team/lanes/next-work.ts";
import { clearable, nextTaskless, nextUrgentTaskless } from "../../team/lanes/taskless.ts";
import { isAcceptance, type LaneWork } from "../../team/lanes/work.ts";
import { instancesOf, lanesFor } from "../../team/roster/names.ts";
import { tasksOf } from "../../team/tasks/lookup.ts";
import { startCommand } from "../../team/tasks/next-step.ts";
import { lines, pascalCase } from "../../text.ts";
import { HOW_TO } from "./how-to.ts";
import { packetOf, type Setting } from "./packet.ts";
import { workSection } from "./tasks.ts";

type Work = Omit<LaneWork, "events">;

/** The work that the instance is doing now, or else what a supervisor would give it next. */
export async function workFor(session: Session, instance: string): Promise<Work | undefined> {
  const turn = session.turn(instance);
  const running = session.state.lanes.running[instance];
  if (running?.task && session.state.tasks.get(running.task)) return running;
  const chosen = nextUrgentTaskless(turn, [instance]) ?? nextWork(turn, [instance]);
  if (chosen) return chosen;
  for (const base of basesInPlay(turn)) {
    const { reasons, fingerprint } = await quickVerdict(session, { base });
    const fix = nextTaskless({ ...turn, base }, "fix", clearable({ ...turn, base }, reasons, fingerprint), [instance]);
    if (fix) return fix;
  }
  return undefined;
}

export function packetNow(
  session: Session,
  work: Work,
  begun: Pick<Setting, "trouble" | "trial"> = {},
): Promise<string> {
  // With no supervisor, a subagent reads the packet. It has no box, and works among the user's own files.
  const { lanes } = session.state;
  const isLane = isSupervised(session.team.paths);
  const mode = (isLane && lanes.sandbox) || "none";
  return packetOf(session, work, {
    sandbox: { mode, withheld: [] },
    isTrial: mode !== "none" || begun.trial !== undefined,
    ...begun,
    isSubagent: !isLane,
  });
}

/** A subagent that accepts a brief gets a set-up checkout, as a supervisor's lane does. It stays until `clean`. */
async function trialFor(session: Session, work: Work): Promise<Pick<Setting, "trouble" | "trial">> {
  if (!isAcceptance(work) || isSupervised(session.team.paths) || session.caller.runsNothing) return {};
  const own = session.on(work.base);
  const pool = { name: `${pascalCase(work.instance)}Trial`, most: 1 };
  return withCheckoutOf(own, pool, await own.base.tip(), async (checkout) => {
    const failed = await checkout.prepare();
    return { trial: checkout.path, trouble: failed && setupTrouble(setupFailure(failed)) };
  });
}

/** All that a supervisor does before an agent begins: the claim, the worktree and the packet. It is safe to repeat. */
export async function startNext(
  session: Session,
  instance: string,
): Promise<{ task: TaskDetail | null; packet: string }> {
  await session.settle();
  const found = await workFor(session, instance);
  const isGiven = found && (!found.task || session.state.lanes.running[instance]);
  const work = isGiven ? found : await session.decide((turn) => decideTakeUp(turn, instance));
  const { task } = work;
  const trouble = work.work === "work" && task ? await startAndTell(session, task, instance) : undefined;
  return {
    task: task ? detail(session, task) : null,
    packet: await packetNow(session, work, { trouble, ...(await trialFor(session, work)) }),
  };
}

/** Starts a quick brief's task for a developer who is free, and gives its assignment. A supervisor does that itself. */
export async function startQuick(session: Session, task: string): Promise<string> {
  if (isSupervised(session.team.paths)) return `The supervisor will start ${task}.`;
  const { roster } = session.state;
  const lane = lanesFor(roster, "developer").find((name) => tasksOf(session.state, name).length === 0);
  if (!lane) return `${task} waits for a developer. Next: teamwork pulse --commit`;
  const trouble = await startAndTell(session, task, lane);
  const reviewer = instancesOf(roster, "reviewer")[0] ?? "<reviewer>";
  return lines(
    `\nDo this as ${lane}, or give it to a subagent.\n`,
    `${HOW_TO.work}\n`,
    await workSection(session.forTask(task), lane, task, trouble, true),
    `\nThen a reviewer, in a conversation of its own, runs \`${startCommand(reviewer)}\`. Its pass lands the change and runs the proofs.`,
  );
}
