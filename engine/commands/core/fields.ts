import * as z from "zod/mini";
import { fits, fitsTitle, LIMITS, type Limit, listLimit } from "../../limits.ts";
import type { Access } from "../../team/access.ts";
import { LAYERS } from "../../team/roster/roles.ts";
import { PRIORITIES } from "../../team/tasks/task.ts";

/** The kinds of input that commands share. Each takes the words that help, the manual and tools show for it. */

export function about<T extends z.ZodMiniType>(schema: T, help: string): T {
  return schema.check(z.describe(help));
}

export const optional = z.optional;

/** For a field that needs stricter access than the rest of its command. */
export function limited<T extends z.ZodMiniType>(access: Partial<Access>, schema: T): T {
  return schema.check(z.meta({ access }));
}

/** For a flag that keeps its command going until it is interrupted. */
export const endless = (help: string) => limited({ from: "terminal" }, flag(help));

/** For a list whose items are plainly task ids or roles, and so may follow its flag as bare words. */
export function itemsAre<T extends z.ZodMiniType>(items: "tasks" | "roles", schema: T): T {
  return schema.check(z.meta({ items }));
}

function filled(): z.core.$ZodCheck<string> {
  return z.refine((value: string) => /\S/.test(value) && !value.includes("\0"), "expected some text");
}

function within(limit: Limit): z.core.$ZodCheck<string> {
  return z.refine((value: string) => fits(value, limit), limit.over);
}

export function text(help: string): z.ZodMiniString<string> {
  return about(maybeEmpty(), help).check(filled());
}

/** For a field that an empty value clears. */
export function maybeEmpty(help = ""): z.ZodMiniString<string> {
  return z.string().check(within(LIMITS.text), z.describe(help));
}

export function title(help: string): z.ZodMiniString<string> {
  return z.string().check(filled(), z.refine(fitsTitle, LIMITS.title.over), z.describe(help));
}

/** The name of a file that the command reads, or `-` for standard input. */
export function file(help: string): z.ZodMiniString<string> {
  return text(help).check(z.meta({ description: help, reads: "file" }));
}

/** A text, or `-` for standard input. With `orInput`, leaving it out means the same. */
export function piped(help: string, orInput = false): z.ZodMiniString<string> {
  return text(help).check(z.meta({ description: help, reads: orInput ? "input-by-default" : "input" }));
}

export function shell(help: string): z.ZodMiniString<string> {
  return shellOrEmpty(help).check(filled());
}

/** For a command that an empty value clears. */
export function shellOrEmpty(help: string): z.ZodMiniString<string> {
  return z.string().check(within(LIMITS.command), z.describe(help));
}

function matching(pattern: RegExp, expected: string, help: string): z.ZodMiniString<string> {
  return z.string().check(z.regex(pattern, `expected ${expected}`), z.describe(help));
}

/** A role or an instance. The rules check it against the roster. */
export function name(help: string): z.ZodMiniString<string> {
  return matching(/^[a-z][a-z\d-]{0,40}$/i, "a role or an instance, such as developer-1", help);
}

/** The name of a gate, an area or a provider. */
export function label(help: string): z.ZodMiniString<string> {
  // A pattern with Unicode classes takes a millisecond to compile, so it waits until there is a value.
  const isLabel = (value: string): boolean => /^[\p{L}\p{N}](?!.*\.\.)[\p{L}\p{N}_.:/ -]{0,63}$/u.test(value);
  return z
    .string()
    .check(
      z.refine(isLabel, "expected a short name of letters, digits and hyphens"),
      z.toLowerCase(),
      z.describe(help),
    );
}

export function id(prefix: string, help: string): z.ZodMiniString<string> {
  return matching(new RegExp(`^${prefix}-\\d{4,9}$`), `an id such as ${prefix}-0001`, help);
}

export function criterionId(help: string): z.ZodMiniString<string> {
  return matching(/^AC-[A-Za-z\d][A-Za-z\d.-]{0,30}$/, "an id such as AC-1", help);
}

/** A task's id, perhaps after a role or an instance. The command's handler gets the id alone. */
export function task(help = "the task"): z.ZodMiniString<string> {
  return matching(/^(?:[A-Za-z][A-Za-z\d-]*[: ])?T-\d{4,9}$/, "a task id such as T-0007", help);
}

/** A task that is filled in where it is left out, for a command that says `ownTask`. */
export function ownTask(): z.ZodMiniString<string> {
  return optional(
    task("the task (default: this worktree's, or the one in hand)"),
  ) as unknown as z.ZodMiniString<string>;
}

export function flag(help: string): z.ZodMiniOptional<z.ZodMiniBoolean<boolean>> {
  return optional(about(z.boolean(), help));
}

export function whole(help: string, least = 0, most = Number.MAX_SAFE_INTEGER): z.ZodMiniNumberFormat {
  return z.int().check(z.minimum(least), z.maximum(most), z.describe(help));
}

export function positive(help: string): z.ZodMiniNumber<number> {
  return z.number().check(z.positive(), z.describe(help));
}

/** Front ends match a choice in any letter case. */
export function choice<const T extends readonly string[]>(
  values: T,
  help: string,
): z.ZodMiniEnum<{ [V in T[number]]: V }> {
  return about(z.enum(values), help) as z.ZodMiniEnum<{ [V in T[number]]: V }>;
}

export const priority = (help: string) => choice(PRIORITIES, help);
export const layer = (help: string) => choice(LAYERS, help);

/** On the command line: repeatable, and each value may hold several with commas between. */
export function list<T extends z.ZodMiniType>(item: T, help: string, what?: string): z.ZodMiniArray<T> {
  const { most, over } = listLimit(what);
  return z.array(item).check(z.maxLength(most, over), z.meta({ description: help, commas: true }));
}

/** On the command line: repeatable, and commas are part of the value. */
export function repeated<T extends z.ZodMiniType>(item: T, help: string): z.ZodMiniArray<T> {
  const { most, over } = listLimit();
  return z.array(item).check(z.maxLength(most, over), z.describe(help));
}

export function glob(): z.ZodMiniString<string> {
  return matching(
    /^(?![!/])(?!(.*\/)?\.\.(\/|$))[^\0\n]{1,1000}$/,
    "a glob inside the project, such as src/api/**",
    "",
  );
}

/** Marks a `limit` whose default is too long for MCP, which uses a shorter one. */
export const LONG_PAGE = z.meta({ isLongPage: true });

export const limit = () => optional(whole("the most rows to show; 0 shows all (default 50)").check(LONG_PAGE));

export function paged<T>(rows: readonly T[], most = 50): T[] {
  return rows.slice(0, most === 0 ? undefined : most);
}

/** The options of every command that records a check run. */
export function runFields() {
  return {
    artifact: optional(repeated(file(""), "a file to hash and keep with the run")),
    baseline: optional(text("what the result is compared with")),
    replay: optional(text("how someone else can repeat it")),
    timeout: timeout(),
    fresh: fresh(),
  };
}

export const brief = (help: string) => optional(whole(help, 1));

export const script = () =>
  optional(file("a script of your own that the command runs; the team keeps it, and puts it in the checkout"));

export const unverified = () =>
  optional(repeated(text(""), "something that you could not check, and why; the report repeats it"));

export const timeout = () => optional(positive("seconds before a run is ended, in place of RunTimeoutMinutes"));

export const fresh = () => flag("run it even where it has passed on this tree");
