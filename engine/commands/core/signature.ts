import * as z from "zod/mini";
import { type Access, EFFECTS } from "../../team/access.ts";
import type { Command, Shape } from "./command.ts";
import { limited, optional, text } from "./fields.ts";

/** One input field, as a front end needs to see it. */
export interface Field {
  key: string;
  help: string;
  required: boolean;
  kind: "text" | "number" | "flag";
  many: boolean;
  /** Several values may be given as one, with commas between. */
  commas: boolean;
  choices?: string[];
  /** Its value can name a file, or standard input. */
  reads?: "file" | "input" | "input-by-default";
  access?: Partial<Access>;
  isLongPage?: boolean;
  items?: "tasks" | "roles";
}

export function shapeOf(command: Command): Shape {
  const force = command.forcible && {
    force: limited(
      { who: "person" },
      optional(text("override a rule, for this reason; holds off STOP until the CEO clears it")),
    ),
  };
  return { ...command.input?.(), ...force };
}

export function fieldsOf(shape: Shape): Field[] {
  return Object.entries(shape).map(([key, declared]) => {
    const given = declared instanceof z.ZodMiniOptional ? (declared.def.innerType as z.ZodMiniType) : declared;
    const item = given instanceof z.ZodMiniArray ? (given.def.element as z.ZodMiniType) : given;
    const meta = z.globalRegistry.get(given);
    return {
      key,
      help: meta?.description ?? "",
      required: given === declared,
      kind: item.type === "boolean" ? "flag" : item.type === "number" ? "number" : "text",
      many: item !== given,
      commas: meta?.commas === true,
      reads: z.globalRegistry.get(item)?.reads as Field["reads"],
      access: z.globalRegistry.get(declared)?.access as Field["access"],
      isLongPage: meta?.isLongPage === true,
      items: meta?.items as Field["items"],
      choices: item instanceof z.ZodMiniEnum ? item.options.map(String) : undefined,
    };
  });
}

/** The fields that have a value in this input. */
export function fieldsGiven(command: Command, input: Record<string, unknown>): Field[] {
  return fieldsOf(shapeOf(command)).filter(({ key }) => input[key] !== undefined && input[key] !== false);
}

/** The most that a command does on this input. A file that it reads may lie outside its caller's sandbox. */
export function effectOf(command: Command, input: Record<string, unknown>): Access["effect"] {
  const ofFields = fieldsGiven(command, input).map(({ access, reads }) =>
    reads === "file" ? "probes" : access?.effect,
  );
  const effects = [command.onlyRecords?.(input) ? "records" : command.access.effect, ...ofFields];
  return EFFECTS.findLast((effect) => effects.includes(effect)) ?? "runs";
}

/** The files that a command will read on this input, with `-` for standard input. */
export function filesNamed(command: Command, input: Record<string, unknown>): string[] {
  const names = fieldsOf(shapeOf(command)).flatMap(({ key, reads }) => {
    const values = [input[key] ?? (reads === "input-by-default" ? "-" : [])].flat();
    return values.flatMap((value) =>
      typeof value === "string" && (reads === "file" || (reads && value === "-")) ? value : [],
    );
  });
  return [...new Set(names)];
}

/** Splits at the commas that are not inside a glob's braces. */
export function splitCommas(value: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const piece of value.split(/([{},])/)) {
    if (piece === "{" || piece === "}") depth = Math.max(0, depth + (piece === "{" ? 1 : -1));
    if (piece === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += piece;
  }
  return parts.map((part) => part.trim()).filter((part) => part !== "");
}

/** Takes the forms that people type for a value: digits for a number, any case for a choice, commas for a list. */
export function coerce(field: Field, value: unknown): unknown {
  const one = (item: unknown): unknown => {
    if (typeof item !== "string") return item;
    if (field.kind === "number") return /^-?[\d.]+$/.test(item) && !Number.isNaN(Number(item)) ? Number(item) : item;
    return field.choices?.find((each) => each.toLowerCase() === item.toLowerCase()) ?? item;
  };
  if (value === undefined || value === null) return undefined;
  if (!field.many) return one(value);
  return [value]
    .flat()
    .flatMap((item) => (typeof item === "string" && (field.commas || item === "") ? splitCommas(item) : item))
    .map(one);
}

/** Coerces the fields that the shape has, and leaves any other for validation to name. */
export function coerceAll(fields: readonly Field[], given: Record<string, unknown>): Record<string, unknown> {
  const values = { ...given };
  for (const field of fields) if (field.key in values) values[field.key] = coerce(field, values[field.key]);
  return values;
}

/** Whether it takes `--wait`. */
export function mayBeSlow({ access, slow }: Command): boolean {
  return access.effect === "runs" || slow !== undefined;
}
