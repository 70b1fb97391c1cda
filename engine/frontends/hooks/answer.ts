import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import { marksOfCommand, marksOfToolCall } from "../../agents/hosts/calls.ts";
import {
  allConversations,
  type Conversation,
  findConversation,
  keyOf,
  laneOf,
  note,
  readNotes,
} from "../../agents/hosts/conversations.ts";
import { errorMessage, Failure } from "../../failure.ts";
import { chooseTeam } from "../../project/choose-team.ts";
import { teamPaths } from "../../project/paths.ts";
import type { Caller } from "../../project/session.ts";
import { locateProject } from "../../system/git/locate.ts";
import { answerTo, type HookAnswer, type HookEvent, NO_ANSWER, type Reply, readEvent } from "./event.ts";
import { guardCall, guardFiles } from "./guard.ts";
import { guardSharedWork } from "./shared-work.ts";
import { callsIn, type ShellCall, splitOptions } from "./shell.ts";

const HELP = /^(-h|--help|--peek)$/;

/** The parts of a call, where it is a `teamwork` command. */
function teamworkCall({ program, args }: ShellCall) {
  const [name = "", ...rest] = program === "node" ? args : [program, ...args];
  const words = rest.flatMap((word) => (/^--\w+=/.test(word) ? word.split(/=(.*)/s, 2) : word));
  const flag = (long: string): string | undefined =>
    words.includes(long) ? words[words.indexOf(long) + 1] : undefined;
  const isTeamwork = /^teamwork(\.cjs)?$/.test(basename(name));
  return isTeamwork ? { ...splitOptions(rest, /^--(by|team|project|agent)$/), flag, args: rest } : undefined;
}

/** Only here can a subagent be told from its parent, so this is where one is kept from passing its own work. */
async function guardReview(call: ShellCall, conversation: Conversation, caller: Caller): Promise<string | undefined> {
  const { operands = [], flag } = teamworkCall(call) ?? {};
  const task = call.args.find((word) => /^T-\d+$/.test(word));
  const passes = flag?.("--result")?.toLowerCase() === "pass" || flag?.("--report") || flag?.("--accept-change");
  if (operands[0] !== "review" || !task || !passes || flag?.("--force")) return undefined;
  return (await import("./on-team.ts")).objectionToReview(conversation, caller, task, flag?.("--by") ?? "");
}

function isLeave(call: ShellCall): boolean {
  const { operands = [], options = [] } = teamworkCall(call) ?? {};
  return operands[0] === "hook" && options.includes("--leave") && !options.some((option) => HELP.test(option));
}

function guardLeave(call: ShellCall, conversation: Conversation): string | undefined {
  const lane = isLeave(call) && laneOf(conversation);
  if (lane) return `You are ${lane} for as long as you run. To give your work back: teamwork task release <task>`;
}

/** Joins, where a call is a `teamwork` command that does so, or gives more work to a team that this conversation led to STOP. */
async function followCall(call: ShellCall, caller: Caller, key: string): Promise<void> {
  const [{ cwd }, parts] = [call, teamworkCall(call)];
  if (!parts) return;
  const { options, operands, flag } = parts;
  if (options.some((option) => HELP.test(option))) return;
  if (/^(brief|criteria|task) add$/.test(operands.slice(0, 2).join(" "))) {
    const project = locateProject(cwd);
    const led = project && findConversation(project, key, ({ leftAtStop }) => leftAtStop === true);
    return led && note(led, { agents: ["ceo"], leftAtStop: undefined });
  }
  const words = operands[0] === "load" ? 1 : operands[0] === "task" && operands[1] === "next" ? 2 : 0;
  if (words === 0) return;
  const meant = { ...caller, cwd, project: flag("--project"), team: flag("--team"), by: flag("--by") };
  await (await import("./joining.ts")).join(meant, key, operands[words] ?? flag("--agent")).catch((error) => {
    // The command will say so itself, and the rest of the line must still be guarded.
    if (!(error instanceof Failure)) throw error;
  });
}

/** A subagent that has not joined is guarded like its parent, and has no instance of its own. */
function conversationIn(folder: string | undefined, event: HookEvent, caller: Caller): Conversation | undefined {
  const project = folder && locateProject(folder);
  if (!project) return undefined;
  const key = keyOf(event.session, event.subagent);
  const { TEAMWORK_AGENT: self, TEAMWORK_TEAM: named } = caller.env;
  const own = self ? undefined : findConversation(project, key);
  if (own) return own;
  const team = self
    ? chooseTeam(project, caller.team ?? (named || undefined))
    : event.subagent && findConversation(project, keyOf(event.session))?.team;
  if (!team) return undefined;
  const notes = readNotes(teamPaths(project, team), key);
  return { project, team, key, notes: { ...notes, agents: self && !event.subagent ? [self.toLowerCase()] : [] } };
}

/** Claude Code also notifies of a subagent's prompt, without saying whose it is. */
function isEcho({ name, session }: HookEvent, { project, team }: Conversation): boolean {
  return (
    name === "Notification" &&
    allConversations(project, team, session).some(({ notes }) => notes.promptedAt && !notes.stoppedAt)
  );
}

/** Any event shows that a conversation lives, and what it is calling. */
function noteSigns(
  event: HookEvent,
  conversation: Conversation,
  calls: ShellCall[],
  { CLAUDE_PID }: NodeJS.ProcessEnv,
): void {
  if (event.kind === "prompt") {
    if (!isEcho(event, conversation)) note(conversation, { promptedAt: new Date().toISOString() });
    return;
  }
  const marks = event.toolUse
    ? marksOfToolCall(event.toolUse)
    : calls.flatMap((call) => {
        const args = teamworkCall(call)?.args;
        return args ? marksOfCommand(args, call.cwd) : [];
      });
  const others = (conversation.notes.calling ?? []).filter((mark) => !marks.includes(mark));
  // Calls that only read may run side by side, so the end of one leaves the marks of the rest.
  const calling = event.kind === "before" ? marks : /^(after|failed)$/.test(event.kind) ? others : [];
  const host = Number(CLAUDE_PID) || undefined;
  note(conversation, { promptedAt: undefined, stoppedAt: undefined, host, calling: calling[0] ? calling : undefined });
}

async function replyTo(event: HookEvent, caller: Caller): Promise<Reply> {
  const { kind, command = "", files } = event;
  const { cwd, env } = caller;
  let parsed: ShellCall[] | undefined;
  const calls = (): ShellCall[] => (parsed ??= callsIn(command, cwd, homedir()));
  const ours = command.includes("teamwork") && event.session && !env.TEAMWORK_AGENT ? calls() : [];
  if (kind === "before" || kind === "after")
    for (const call of ours) await followCall(call, caller, keyOf(event.session, event.subagent));

  // The shell may have wandered out of the project that the host was started in.
  const conversation = conversationIn(cwd, event, caller) ?? conversationIn(env.CLAUDE_PROJECT_DIR, event, caller);
  if (!conversation) return undefined;
  noteSigns(event, conversation, ours, env);
  if (!event.subagent && /^(start|stop|end)$/.test(kind))
    (await import("./lifetimes.ts")).noteEndings(conversation, event);
  // Only now is it known that the person has allowed the command.
  if (kind === "after" && ours.some(isLeave) && !laneOf(conversation)) note(conversation, { agents: [] });

  if (kind === "before") {
    const { project, notes } = conversation;
    const isLane = notes.agents.length > 0 && !notes.agents.includes("ceo");
    const context = { project, home: homedir(), isLane };
    let refusal = guardFiles(files, cwd);
    for (const call of calls())
      refusal ??=
        guardCall(call, context) ??
        guardLeave(call, conversation) ??
        (await guardSharedWork(call, context)) ??
        (await guardReview(call, conversation, caller));
    if (refusal !== undefined) note(conversation, { calling: undefined });
    return refusal === undefined ? undefined : { refuse: `teamwork: ${refusal}` };
  }
  if (/^(prompt|failed|end)$/.test(kind) || (kind === "after" && files.length === 0)) return undefined;
  return (await import("./on-team.ts")).replyOnTeam(event, conversation, caller);
}

/** Never throws: on any error the host carries on, and nothing reaches the model. */
export async function answerHook(read: () => string, caller: Caller): Promise<HookAnswer> {
  try {
    const event = readEvent(read());
    if (!event) return NO_ANSWER;
    const cwd = resolve(caller.cwd, caller.project ?? event.cwd ?? ".");
    return answerTo(event, await replyTo(event, { ...caller, cwd, project: undefined }));
  } catch (error) {
    return { ...NO_ANSWER, stderr: caller.env.TEAMWORK_HOOK_DEBUG ? `teamwork hook: ${errorMessage(error)}` : "" };
  }
}
