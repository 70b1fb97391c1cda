import type { Command } from "../../commands/core/command.ts";
import type { Input } from "../../commands/core/execute.ts";
import { type Field, fieldsOf, shapeOf } from "../../commands/core/signature.ts";
import { ACCESS, type Access, leastAccess, RUN_FIELDS } from "./access.ts";

/** What a call asks for, whichever tool it came through. */
export interface Request {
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
  access: Access;
  /** It can drop, replace or remove something, and does not only add. */
  destructive: boolean;
  request(args: Input): Request;
}

/** The commands of an ordinary turn have tools of their own. The rest are reached through `read`, `write` and `run`. */
const EVERYDAY = ["load", "loop", "board", "task list", "task show", "task add", "task next", "pulse", "send", "inbox"];

const BY = { type: "string", description: "the instance that acts" };

const GENERAL: Record<Access, string> = {
  read: "Any command that only reads.",
  write: "Any command that records something and runs nothing. `review` claims, releases or fails work here.",
  run: "Any command that runs the project's commands or hooks, lands work or uses the network. It can take minutes.",
};

function propertyOf({ kind, many, choices, help }: Field): object {
  const one = { type: { text: "string", number: "number", flag: "boolean" }[kind], enum: choices };
  return { ...(many ? { type: "array", items: one } : one), description: help };
}

export function schemaOf(command: Command, without: readonly string[] = []) {
  const fields = fieldsOf(shapeOf(command)).filter(({ key }) => !without.includes(key));
  return {
    type: "object",
    properties: Object.fromEntries(fields.map((field) => [field.key, propertyOf(field)])),
    required: fields.flatMap(({ key, required }) => (required ? key : [])),
  };
}

function everydayTool(command: Command): Tool {
  const schema = schemaOf(command, RUN_FIELDS);
  return {
    name: command.name.replace(" ", "_"),
    description: command.summary,
    schema: { ...schema, properties: { ...schema.properties, by: BY } },
    access: leastAccess(command) ?? "run",
    // A pulse frees dead leases, and moves work that was not begun.
    destructive: command.name === "pulse",
    request: ({ by, ...input }) => ({ command: command.name, input, by }),
  };
}

function generalTool(access: Access, commands: readonly Command[]): Tool {
  const names = commands
    .filter((command) => leastAccess(command) === access || (access === "run" && command.name === "review"))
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
    ...commands.filter(({ name }) => EVERYDAY.includes(name)).map(everydayTool),
    ...ACCESS.filter((access) => allowRuns || access !== "run").map((access) => generalTool(access, commands)),
  ];
}
