import type { CallToolResult } from "@modelcontextprotocol/server";
import { marksOfToolCall, whoCalls } from "../../agents/hosts/calls.ts";
import type { Command } from "../../commands/core/command.ts";
import { type CommandOutcome, failureOutcome, type Input, parseInput } from "../../commands/core/execute.ts";
import { fieldsOf, shapeOf } from "../../commands/core/signature.ts";
import { asFailure, badInput, cannotAnswer, Exit, refusal } from "../../failure.ts";
import type { Caller } from "../../project/session.ts";
import { lines, printable } from "../../text.ts";
import { findCommand } from "../catalog.ts";
import { Embedded } from "../embedded.ts";
import { joinByVariable } from "../hooks/joining.ts";
import { LEVELS, levelFor, refuseRuns, schemaOf, type Tool, type ToolRequest } from "./tools.ts";

const PAGE_ROWS = 20;
const MOST_ROWS = 200;
const MOST_CHARS = 32_000;

function resultOf(outcome: CommandOutcome, json = false, warnings: readonly string[] = []): CallToolResult {
  const whole = json ? JSON.stringify(outcome.json) : printable(lines(outcome.text(), warnings));
  const fits = whole.length <= MOST_CHARS;
  const text = fits ? whole : `${whole.slice(0, MOST_CHARS)}\n[Cut here. Ask for less, or run the command in a shell.]`;
  return {
    content: [{ type: "text", text }],
    ...(json && fits && { structuredContent: { ...outcome.json } }),
    isError: outcome.failed && (outcome.exit === Exit.no || outcome.exit === Exit.unanswered),
  };
}

/** Caps `limit`, so that a long list is never sent whole. A command with a shorter default keeps it. */
function paged(input: Input, isLong = false): Input {
  if (input.limit === undefined) return isLong ? { ...input, limit: PAGE_ROWS } : input;
  return input.limit === 0 || Number(input.limit) > MOST_ROWS ? { ...input, limit: MOST_ROWS } : input;
}

/** The shell's hint would send the caller to `--help`, which no tool offers. */
function commandNamed(name: unknown): Promise<Command> {
  const hint = "Give `command` a name that the read or write tool lists, such as `task set`, with no flags.";
  if (typeof name !== "string") throw badInput("No command was named.", hint);
  return findCommand(name).catch((error) => {
    const { code, message } = asFailure(error);
    throw code === "unknown-command" ? cannotAnswer(code, message, hint) : error;
  });
}

function requireFields(input: unknown): Input {
  if (typeof input === "object" && !Array.isArray(input)) return { ...input };
  throw badInput("`input` is not an object.", "Give it the fields that the help tool lists.");
}

/** Answers tool calls. It decides what a tool may reach, and leaves every rule to the command. */
export class ToolCalls {
  private readonly embedded = new Embedded();
  private readonly caller: Caller;

  constructor(
    { cwd, env, project, team, by }: Caller,
    private readonly allowRuns: boolean,
  ) {
    this.caller = { cwd, env, project, team, by };
  }

  /** `thread` is the conversation, where the host names it with each call, and `toolUse` the id that its hook was told. */
  async call(tool: Tool, args: Input, thread?: string, toolUse?: string): Promise<CallToolResult> {
    const request = tool.request(args);
    const warnings: string[] = [];
    const outcome = await this.run(tool, request, {
      ...this.caller,
      env: thread === undefined ? this.caller.env : { ...this.caller.env, CODEX_THREAD_ID: thread },
      madeBy: toolUse === undefined ? undefined : whoCalls(this.caller, marksOfToolCall(toolUse)),
      by: request.by ? String(request.by) : this.caller.by,
      warn: (line) => warnings.push(line),
    }).catch(failureOutcome);
    return resultOf(outcome, request.json === true, warnings);
  }

  async help(name: unknown): Promise<CallToolResult> {
    try {
      const command = await commandNamed(name);
      const json = { summary: command.summary, tool: levelFor(command) ?? null, input: schemaOf(command) };
      return resultOf({ exit: Exit.yes, failed: false, json, text: () => JSON.stringify(json) });
    } catch (error) {
      return resultOf(failureOutcome(error));
    }
  }

  close(): Promise<void> {
    return this.embedded.close();
  }

  private async run(tool: Tool, request: ToolRequest, caller: Caller): Promise<CommandOutcome> {
    const command = await commandNamed(request.command);
    const { name } = command;
    const given = requireFields(request.input ?? {});
    const shape = shapeOf(command);
    const input = parseInput(command, given, shape);
    const needed = levelFor(command, input);
    if (!needed)
      throw refusal("not-served", `\`${name}\` is not served over MCP.`, `Run \`teamwork ${name}\` in a shell.`);
    if (needed === "run" && !this.allowRuns) refuseRuns(name);
    if (LEVELS.indexOf(needed) > LEVELS.indexOf(tool.access))
      throw refusal("wrong-tool", `That does more than the ${tool.name} tool may.`, `Call the ${needed} tool.`);

    const limit = fieldsOf(shape).find(({ key }) => key === "limit");
    const page = paged({ ...given, ...(limit && { limit: input.limit }) }, limit?.isLongPage);
    const outcome = await this.embedded.execute(command, page, {
      ...caller,
      place: "mcp",
      runsNothing: !this.allowRuns || needed !== "run",
      // Every project command opens the sandbox first, so this also stops one whose `access` is declared wrongly.
      sandbox: this.allowRuns ? undefined : { open: () => refuseRuns(name) },
    });
    if (!outcome.failed && command.joins?.(input)) await joinByVariable(caller, input.agent as string | undefined);
    return outcome;
  }
}
