import { Failure, refusal } from "../failure.ts";
import { readInput } from "../files/read.ts";
import { permissionPrompts } from "../hooks/conversations.ts";
import type { Answer } from "../hooks/event.ts";
import type { Session } from "../project/session.ts";
import { backlogOf } from "../team/tasks/backlog.ts";
import { isBeingWorked, type Status } from "../team/tasks/task.ts";
import { count } from "../text.ts";
import { bareCommand, type Command } from "./command.ts";
import { withSession } from "./execute.ts";
import * as f from "./fields.ts";
import { loopVerdict } from "./loop.ts";

const hook = bareCommand({
  name: "hook",
  summary:
    "Answer the agent host's hook event on standard input; it acts only in conversations that have joined a team",
  effect: "writes",
  input: () => ({
    host: f.optional(f.text("the host that calls; it marks the entry in the host's settings, and changes no answer")),
    leave: f.flag("take this conversation out of the team, until it next runs `teamwork load`"),
  }),
  async runBare({ leave }, caller): Promise<Answer | { left: true }> {
    if (!leave) {
      const answer = await (await import("../hooks/answer.ts")).answerHook(() => readInput("-"), caller);
      if (answer.stderr) caller.warn?.(answer.stderr);
      return answer;
    }
    if (caller.env.TEAMWORK_AGENT) {
      const hint = "Give the work back with `teamwork task release <task>`, or start the host without that variable.";
      throw refusal("cannot-leave", "TEAMWORK_AGENT makes this conversation a lane.", hint);
    }
    (await import("../hooks/joining.ts")).leaveByVariable(caller);
    return { left: true };
  },
  exit: (result) => ("exit" in result ? result.exit : 0),
  text: (result) =>
    "left" in result ? "The hooks leave this conversation alone until it runs `teamwork load`." : result.stdout,
});

async function glance(session: Session) {
  const { state, team } = session;
  const { verdict, reasons } = await loopVerdict(session);
  const { tasks, held } = backlogOf(session.turn());
  const working = held.flatMap((task) => (isBeingWorked(task) ? task.owner : task.claim?.by) ?? []);
  const inStatus = (status: Status): number => tasks.filter((task) => task.status === status).length;
  return {
    team: team.name,
    lanes: {
      busy: new Set([...working, ...Object.keys(state.lanes.running)]).size,
      total: state.roster.instances.length,
    },
    prompts: [...permissionPrompts(team.paths, state.activity).keys()],
    queue: { todo: inStatus("todo"), review: inStatus("review"), blocked: inStatus("blocked") },
    verdict,
    reasons: reasons.length,
  };
}

const statusline: Command = bareCommand({
  name: "statusline",
  summary: "Print lanes, queue and verdict in one line, or nothing where there is no team",
  effect: "reads",
  runBare: (input, caller) =>
    withSession(statusline, input, caller, glance).catch((error) => {
      if (error instanceof Failure && error.code === "no-team") return { team: null };
      throw error;
    }),
  text: (result) => {
    if (result.team === null) return "";
    const { team, lanes, prompts, queue, verdict, reasons } = result;
    return [
      `${team}: ${lanes.busy}/${lanes.total} lanes busy`,
      prompts.length > 0 && `${prompts.join(", ")} at a permission prompt`,
      `${queue.todo} todo, ${queue.review} in review${queue.blocked > 0 ? `, ${queue.blocked} blocked` : ""}`,
      reasons > 0 ? `${verdict} (${count(reasons, "reason")})` : verdict,
    ]
      .filter(Boolean)
      .join(" | ");
  },
});

export const commands = [hook, statusline];
