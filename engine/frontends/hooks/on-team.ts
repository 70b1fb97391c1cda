import { type Conversation, mainAgent } from "../../agents/hosts/conversations.ts";
import { openTeamAt, withTeam } from "../../delivery/open-team.ts";
import { Failure, failureText } from "../../failure.ts";
import { type Caller, Session } from "../../project/session.ts";
import { isLane } from "../../project/supervision.ts";
import { expandHome } from "../../system/files/home.ts";
import { admitAsReviewer } from "../../team/review/claims.ts";
import { findInstance } from "../../team/roster/names.ts";
import { printable } from "../../text.ts";
import type { HookEvent, Reply } from "./event.ts";

async function reply(event: HookEvent, conversation: Conversation, session: Session): Promise<Reply> {
  if (event.kind === "completed") return (await import("./teammates.ts")).onTaskCompleted(event, session);
  if (event.kind === "idle") return (await import("./teammates.ts")).onIdle(event, conversation, session);
  if (conversation.notes.agents.length === 0) return undefined;
  if (event.kind === "after") return (await import("./edits.ts")).afterEdit(event, conversation, session);
  if (event.kind === "stop") return (await import("./stop.ts")).onStop(event, conversation, session);
  // A supervisor's packet already holds the brief.
  if (isLane(session.caller.env) && event.source === "startup") return undefined;
  const { briefingOf, briefingText } = await import("../../team/memory/briefing.ts");
  return { context: printable(briefingText(briefingOf(session.turn(), mainAgent(conversation.notes), expandHome))) };
}

/** The events that need the team's state. Each loads only its own code. */
export async function replyOnTeam(event: HookEvent, conversation: Conversation, caller: Caller): Promise<Reply> {
  return withTeam(openTeamAt(conversation.project, conversation.team, caller.env), (team) => {
    const { roster } = team.state;
    const agents = conversation.notes.agents.filter((name) => !roster.retired.includes(name));
    conversation.notes.agents = agents.map((name) => findInstance(roster, name));
    return reply(event, conversation, new Session(team, caller, { actor: mainAgent(conversation.notes) }));
  });
}

/** Why this conversation may not pass the task under that name, if it has worked on it. */
export async function objectionToReview(
  conversation: Conversation,
  caller: Caller,
  task: string,
  by: string,
): Promise<string | undefined> {
  const team = await openTeamAt(conversation.project, conversation.team, caller.env);
  try {
    if (team.state.tasks.get(task))
      admitAsReviewer(new Session(team, caller).turn(by), task, { workedAs: conversation.notes.agents });
  } catch (error) {
    if (error instanceof Failure) return failureText(error);
    throw error;
  } finally {
    team.close();
  }
}
