import type * as z from "zod/mini";
import type { ExitCode } from "../../failure.ts";
import type { Caller, Session } from "../../project/session.ts";
import type { Access } from "../../team/access.ts";

/** The kinds of field that a declaration's `input` is made of. */
export * as f from "./fields.ts";

export type Shape = Record<string, z.ZodMiniType>;
export type InputOf<S extends Shape> = z.infer<z.ZodMiniObject<S>>;

/** All that is known of a command. Its flags, help and reference entry derive from this. */
interface Declaration<S extends Shape, R extends object> {
  /** A noun, or a noun and a verb. */
  name: string;
  summary: string;
  /** A function, so that only the schema of the command that was typed is ever built. */
  input?(): S;
  /** The fields that may be given as bare words, in order. A list takes all that are left. */
  args?: (keyof S & string)[];
  /** One-letter forms of flags. */
  short?: { [Key in keyof S]?: string };
  /** What it does, who may call it, and from where. */
  access: Access;
  /** It needs only the files at hand, so a box runs it itself. */
  needsNoTeam?: true;
  /** It only runs checks, so its background result is not reused once any check, the set-up or a setting has changed. */
  isCheck?: true;
  /** The board's page may give it, with these fields. None may read a file, store a command or override a rule. */
  onBoard?: (keyof S & string)[];
  /** With `--by user` it is recorded as the person's own, and the board gives it so. */
  asPerson?: true;
  /** It is part of an agent's ordinary work, and so has an MCP tool of its own. */
  mcpTool?: "plain" | "destructive";
  /** It shows unread messages itself, so a lane gets no reminder of them. */
  showsMail?: true;
  /** Whether a host's conversation that gives this input thereby joins the team. */
  joins?(input: InputOf<S>): boolean;
  /** The flags that may be typed without a value, and the value that they then have. */
  presets?: Record<string, string>;
  /** The field that names who acts, where `--by` does not. */
  doer?: keyof S & string;
  /** Its `task` is an `f.ownTask`. */
  ownTask?: true;
  /** Takes `--force REASON`. */
  forcible?: boolean;
  /** Whether this input may take long, and so needs a background job, where `access` alone does not say. */
  slow?(input: InputOf<S>): boolean;
  /** For a `runs` command: true on input where it need only add records, and runs nothing for a caller that may not. */
  onlyRecords?(input: InputOf<S>): boolean;
  /** For a `runs` command: a quick first step that changes the code, and so comes before a job is named. `run` repeats it. */
  prepare?(input: InputOf<S>, session: Session): Promise<unknown>;
  /** For a `runs` command: identifies the code that it runs on, so that a job on older code is not reused. */
  about?(input: InputOf<S>, session: Session): Promise<string | undefined>;
  /** The text form of the result, which is also the JSON document. */
  text(result: NoInfer<R>, input: InputOf<S>): string;
  /** The exit code, for a command whose result can mean no. The default is 0. */
  exit?(result: NoInfer<R>): ExitCode;
}

export interface TeamCommand<S extends Shape, R extends object> extends Declaration<S, R> {
  run(input: InputOf<S>, session: Session): R | Promise<R>;
}

/** A command that must work where there is no team, or where its ledger does not load. */
interface BareCommand<S extends Shape, R extends object> extends Declaration<S, R> {
  runBare(input: InputOf<S>, caller: Caller): R | Promise<R>;
}

export type Command = TeamCommand<Shape, object> | BareCommand<Shape, object>;

/** The commands of every file that has been loaded, in the order that they were declared. */
export const DECLARED: Command[] = [];

export function command<S extends Shape, R extends object>(declaration: TeamCommand<S, R>): Command {
  DECLARED.push(declaration as unknown as Command);
  return declaration as unknown as Command;
}

export function bareCommand<S extends Shape, R extends object>(declaration: BareCommand<S, R>): Command {
  return command(declaration as unknown as TeamCommand<S, R>);
}
