import * as z from "zod/mini";
import { openTeam } from "../../delivery/open-team.ts";
import { asFailure, badInput, Exit, type ExitCode, Failure } from "../../failure.ts";
import { StaleCache } from "../../ledger/record.ts";
import { type Caller, Session } from "../../project/session.ts";
import { isLane, isSupervised } from "../../project/supervision.ts";
import type { Team } from "../../project/team.ts";
import { explainIssue } from "../../system/input.ts";
import { requireAccess } from "../../team/access.ts";
import { findBrief } from "../../team/briefs/lookup.ts";
import { USER } from "../../team/person/state.ts";
import { findInstance, parseName } from "../../team/roster/names.ts";
import { tasksOf } from "../../team/tasks/lookup.ts";
import { workerOn } from "../../team/tasks/task.ts";
import { count, flagOf, lines } from "../../text.ts";
import type { Command, Shape, TeamCommand } from "./command.ts";
import { coerceAll, fieldsGiven, fieldsOf, shapeOf } from "./signature.ts";

/** What every front end gets back. A failure is an outcome too. */
export interface CommandOutcome {
  exit: ExitCode;
  json: object;
  /** Made on demand, since a long list costs time that a caller who wants JSON should not pay. */
  text(): string;
  failed: boolean;
}

/** An outcome with its text made, so that it can be sent to another process as JSON. */
export type PlainOutcome = Omit<CommandOutcome, "text"> & { text: string };

export function plainOutcome(outcome: CommandOutcome): PlainOutcome {
  return { ...outcome, text: outcome.text() };
}

/** Agent hosts cut a command off after about two minutes. */
export const HOST_WAIT_SECONDS = 90;

export type Input = Record<string, unknown>;

/** Keeps a team open from one command to the next. */
export interface TeamCache {
  lend(caller: Caller): Promise<Team>;
  /** Forgets the open team, which has turned out to be stale. */
  drop(): void;
}

type AnyCaller = Caller & { teamCache?: TeamCache };

export function failureOutcome(error: unknown): CommandOutcome {
  const { exit, code, message, hint, detail, data } = asFailure(error);
  const json = { error: { code, message, hint, detail }, ...data };
  return { exit, json, failed: true, text: () => lines(message, detail || undefined, hint) };
}

/** Validates outside input. The role or instance before a task id is checked, and moves to `taskPrefix`. */
export function parseInput(command: Command, given: Input, shape = shapeOf(command)): Input {
  const parsed = z.strictObject(shape).safeParse(coerceAll(fieldsOf(shape), given), { reportInput: true });
  if (!parsed.success) {
    const nameOf = (key: string): string => (command.args?.includes(key) ? `<${key}>` : flagOf(key));
    const issues = parsed.error.issues.slice(0, 5).map((issue) => explainIssue(issue, nameOf(String(issue.path[0]))));
    throw badInput(`${issues.join("; ")}.`, `Run \`teamwork ${command.name} --help\`.`);
  }
  const input: Input = parsed.data;
  const [, prefix, id] = /^(.+)[: ](T-\d+)$/.exec(String(input.task)) ?? [];
  return prefix === undefined ? input : { ...input, task: id, taskPrefix: parseName(prefix).instance };
}

/** A lane carries its name, and a tool call is an agent's, as is any command that a hook has seen. */
export function isAgent({ env, place, madeBy }: Caller): boolean {
  return Boolean(env.TEAMWORK_AGENT || madeBy) || isLane(env) || place === "mcp" || place === "box";
}

function speaksInPerson(caller: Caller): boolean {
  return caller.by?.toLowerCase() === USER && !isAgent(caller);
}

/** An edit that a hint asks for would only be undone. */
function withPinNote(error: unknown, session: Session | undefined): unknown {
  if (!(error instanceof Failure && /Settings\.json/.test(error.hint) && session && isSupervised(session.team.paths)))
    return error;
  const hint = `${error.hint} The settings are pinned while a supervisor runs, so the person runs \`teamwork down\` before editing them.`;
  return new Failure(error.exit, error.code, error.message, hint).with({ detail: error.detail, data: error.data });
}

export async function withSession<T>(
  command: Command,
  input: Input,
  caller: AnyCaller,
  use: (session: Session) => T | Promise<T>,
): Promise<T> {
  const { teamCache } = caller;
  for (let attempt = 1; ; attempt++) {
    let session: Session | undefined;
    try {
      const doer = command.doer && (input[command.doer] as string | undefined);
      const team = await (teamCache ? teamCache.lend(caller) : openTeam(caller));
      const actor = command.asPerson && speaksInPerson(caller) ? USER : undefined;
      session = new Session(team, caller, { doer, actor, force: input.force as string | undefined, about: input });
      if (command.ownTask) input.task ??= ownTaskOf(session);
      return await use(session);
    } catch (error) {
      if (error instanceof StaleCache) teamCache?.drop();
      if (!(error instanceof StaleCache) || session?.wrote || attempt > 1) throw withPinNote(error, session);
    } finally {
      if (!teamCache) session?.team.close();
    }
  }
}

/** The instance that was named, or else the one that acts. */
export function instanceMeant(session: Session, name: string | undefined): string {
  return name === undefined ? session.by : findInstance(session.state.roster, name);
}

/** This worktree's task, or else the lane's, or else the only one that the actor has in hand. */
export function ownTaskOf(session: Session): string {
  const known = session.taskHere()?.id ?? (isLane(session.caller.env) && session.caller.env.TEAMWORK_TASK);
  if (known) return known;
  const held = tasksOf(session.state, session.by);
  const [only, another] = held.length === 1 ? held : held.filter((task) => workerOn(task) === session.by);
  if (only && !another) return only.id;
  throw badInput("No task was named, and this is not a task's worktree.", "Name one from `teamwork task list`.");
}

function runOnTeam(command: TeamCommand<Shape, object>, input: Input, caller: Caller): Promise<object> {
  return withSession(command, input, caller, async (session) => {
    if (caller.by !== undefined) session.requireActor();
    // Criteria may be written ahead of the first brief.
    if (typeof input.brief === "number" && (input.brief > 1 || command.name !== "criteria add"))
      findBrief(session.state, input.brief);
    // A running agent sees only what its commands print, so each one mentions messages that have come in.
    if (isLane(caller.env) && !command.showsMail) {
      const total = (await import("../../team/lanes/mail.ts")).unseenMail(session.turn(), session.by);
      if (total > 0) caller.warn?.(`You have ${count(total, "unread message")}: teamwork inbox ${session.by} --ack`);
    }
    return command.run(input, session);
  });
}

export function requireMayCall(command: Command, input: Input, { env, place = "terminal" }: Caller): void {
  const caller = { isLane: isLane(env), place };
  requireAccess(command.name, command.access, caller);
  for (const { key, access } of fieldsGiven(command, input))
    if (access) requireAccess(`${command.name} ${flagOf(key)}`, access, caller);
}

/** Runs a command on input that `parseInput` has passed. It never throws. */
export async function perform(command: Command, input: Input, caller: Caller): Promise<CommandOutcome> {
  try {
    if (isLane(caller.env) || caller.place) requireMayCall(command, input, caller);
    const json = "runBare" in command ? await command.runBare(input, caller) : await runOnTeam(command, input, caller);
    return { exit: command.exit?.(json) ?? Exit.yes, json, failed: false, text: () => command.text(json, input) };
  } catch (error) {
    return failureOutcome(error);
  }
}

/** The one way in for a front end: validates, runs, and turns whatever happens into an outcome. */
export async function execute(command: Command, given: Input, caller: AnyCaller): Promise<CommandOutcome> {
  try {
    return await perform(command, parseInput(command, given), caller);
  } catch (error) {
    return failureOutcome(error);
  }
}
