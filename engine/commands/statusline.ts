import { addAbortSignal } from "node:stream";
import { json } from "node:stream/consumers";
import * as z from "zod/mini";
import { presenceIn } from "../agents/hosts/presence.ts";
import { runRows, viewerOf } from "../automation/workflows/rows.ts";
import { loopVerdict } from "../delivery/loop/verdict.ts";
import { Failure } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { backlogOf, countIn } from "../team/tasks/backlog.ts";
import { type Status, workerOn } from "../team/tasks/task.ts";
import { count, oneLine, some } from "../text.ts";
import { bareCommand, type Command } from "./core/command.ts";
import { withSession } from "./core/execute.ts";

/** How long to wait for standard input. A host writes at once, but an agent's shell may never close the pipe. */
const INPUT_MS = 200;

/** Claude Code says on standard input which conversation the line is for, and where it is. */
async function conversation(): Promise<{ session_id?: string; cwd?: string }> {
  if (process.stdin.isTTY) return {};
  const given = await json(addAbortSignal(AbortSignal.timeout(INPUT_MS), process.stdin)).catch(() => ({}));
  return z.partial(z.object({ session_id: z.string(), cwd: z.string() })).safeParse(given).data ?? {};
}

async function statusOf(session: Session, viewer: string | undefined) {
  const { state, team } = session;
  const { verdict, reasons } = await loopVerdict(session);
  const backlog = backlogOf(session.turn());
  const seen = presenceIn(team);
  const working = backlog.held.flatMap((task) => workerOn(task) ?? []).filter((lane) => !seen.gone.has(lane));
  const busy = new Set([
    ...working,
    ...Object.keys(state.lanes.running),
    ...[...seen.busy].filter((lane) => lane !== "ceo"),
  ]);
  const inStatus = (status: Status): number => countIn(backlog, (task) => task.status === status);
  return {
    team: team.name,
    lanes: { busy: busy.size, total: state.roster.instances.length },
    prompts: [...seen.prompts.keys()],
    queue: { todo: inStatus("todo"), review: inStatus("review"), blocked: inStatus("blocked") },
    verdict,
    reasons: reasons.length,
    runs: runRows(session, { viewer }).filter(({ kind, root, watched }) => watched || (kind === "workflow" && !root)),
  };
}

const statusline: Command = bareCommand({
  name: "statusline",
  summary: "Print lanes, queue, verdict and your workflow runs in one line, or nothing where there is no team",
  access: { effect: "reads", who: "anyone", from: "terminal" },
  async runBare(input, caller) {
    const { session_id, cwd = caller.cwd } = await conversation();
    const viewer = viewerOf({ ...caller.env, ...(session_id && { CLAUDE_CODE_SESSION_ID: session_id }) });
    return withSession(statusline, input, { ...caller, cwd }, (session) => statusOf(session, viewer)).catch((error) => {
      if (error instanceof Failure && error.code === "no-team") return { team: null };
      throw error;
    });
  },
  text: (result) => {
    if (result.team === null) return "";
    const { team, lanes, prompts, queue, verdict, reasons, runs } = result;
    const shown = runs.map(({ label, name, status, state }) => `${oneLine(label ?? name, 24)} ${status} (${state})`);
    return [
      `${team}: ${lanes.busy}/${lanes.total} lanes busy`,
      prompts.length > 0 && `${some(prompts, 2)} at a permission prompt`,
      `${queue.todo} todo, ${queue.review} in review${queue.blocked > 0 ? `, ${queue.blocked} blocked` : ""}`,
      reasons > 0 ? `${verdict} (${count(reasons, "reason")})` : verdict,
      oneLine(some(shown, 2)),
    ]
      .filter(Boolean)
      .join(" | ");
  },
});
