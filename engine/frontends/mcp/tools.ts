import type { Command } from "../../commands/core/command.ts";
import type { Input } from "../../commands/core/execute.ts";
import { effectOf, type Field, fieldsOf, shapeOf } from "../../commands/core/signature.ts";
import { refusal } from "../../failure.ts";
import { reaches } from "../../team/access.ts";

/** The general tools, by how much they may do. */
export const LEVELS = ["read", "write", "run"] as const;
type ToolLevel = (typeof LEVELS)[number];

const LEVEL_OF = { reads: "read", records: "write", probes: "run", changes: "run", runs: "run" } as const;

/** The level that a call needs (with no input, the lowest). `input` must be validated, which normalises choices. */
export function levelFor(command: Command, input: Input = {}): ToolLevel | undefined {
  return reaches(command.access, "mcp") ? LEVEL_OF[effectOf(command, input)] : undefined;
}

export function refuseRuns(name: string): never {
  throw refusal(
    "runs-not-allowed",
    "That would run a program or read a file outside the host's sandbox, and this server was started without --allow-runs.",
    `Run \`teamwork ${name}\` in your shell.`,
  );
}

/** What a call asks for, whichever tool it came through. */
export interface ToolRequest {
  command?: unknown;
  input?: unknown;
  by?: unknown;
  json?: unknown;
}

export interface Tool {
  name: string;
  description: string;
  schema: Record<string, unknown>;
  /** The most that a call through it may do. */
  access: ToolLevel;
  /** It can drop, replace or remove something, and does not only add. */
  destructive: boolean;
  request(args: Input): ToolRequest;
}

const BY = { type: "string", description: "the instance that acts" };

const GENERAL: Record<ToolLevel, string> = {
  read: "Any command that only reads.",
  write: "Any command that records something and runs nothing. `review` claims, releases or fails work here.",
  run: "Any command that runs the project's commands or hooks, lands work or uses the network. It can take minutes.",
};

function propertyOf({ kind, many, choices, help }: Field): object {
  const one = { type: { text: "string", number: "number", flag: "boolean" }[kind], enum: choices };
  return { ...(many ? { type: "array", items: one } : one), description: help };
}

export function schemaOf(command: Command, isOffered: (field: Field) => boolean = () => true) {
  const fields = fieldsOf(shapeOf(command)).filter(isOffered);
  return {
    type: "object",
    properties: Object.fromEntries(fields.map((field) => [field.key, propertyOf(field)])),
    required: fields.flatMap(({ key, required }) => (required ? key : [])),
  };
}

function everydayTool(command: Command): Tool {
  const schema = schemaOf(command, ({ key }) => levelFor(command, { [key]: true }) !== "run");
  return {
    name: command.name.replace(" ", "_"),
    description: command.summary,
    schema: { ...schema, properties: { ...schema.properties, by: BY } },
    access: levelFor(command) ?? "run",
    destructive: command.mcpTool === "destructive",
    request: ({ by, ...input }) => ({ command: command.name, input, by }),
  };
}

function generalTool(access: ToolLevel, commands: readonly Command[]): Tool {
  const names = commands
    .filter((command) => levelFor(command) === access || (access === "run" && command.onlyRecords))
    .map(({ name }) => name);
  const properties = {
    command: { type: "string", enum: names },
    input: { type: "object", description: "its fields, which the help tool lists" },
    by: BY,
    json: { type: "boolean", description: "answer with the JSON document" },
  };
  return {
    name: access,
    description: GENERAL[access],
    schema: { type: "object", properties, required: ["command"] },
    access,
    destructive: access !== "read",
    request: (args) => args,
  };
}

export function toolsOf(commands: readonly Command[], allowRuns: boolean): Tool[] {
  return [
    ...commands.filter(({ mcpTool }) => mcpTool).map(everydayTool),
    ...LEVELS.filter((access) => allowRuns || access !== "run").map((access) => generalTool(access, commands)),
  ];
}
