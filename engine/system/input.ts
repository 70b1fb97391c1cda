import type * as z from "zod/mini";
import { badInput, errorMessage } from "../failure.ts";
import { oneLine, some } from "../text.ts";
import { repeatedKeyIn } from "./files/json.ts";

/** One validation issue in plain words, naming the field. Parse with `reportInput` so that it can quote the value. */
export function explainIssue(issue: z.core.$ZodIssue, name = issue.path.join(".")): string {
  if (issue.code === "unrecognized_keys") {
    return `unknown key ${some(issue.keys.map((key) => oneLine([...issue.path, key].join("."), 80)))}`;
  }
  const subject = oneLine(name, 100) || "the value";
  if (issue.input === undefined) return `${subject} is required`;
  return `${subject} is ${oneLine(sketch(issue.input), 60)}: ${expectation(issue)}`;
}

/** The start of a value as JSON. Input can be huge, nested without end, or not JSON at all. */
function sketch(value: unknown, depth = 0): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 100));
  if (typeof value !== "object" || value === null) return String(value);
  if (depth === 2) return "…";
  const inner = (part: unknown): string => sketch(part, depth + 1);
  if (Array.isArray(value)) return `[${value.slice(0, 30).map(inner)}]`;
  const entries = Object.entries(value).slice(0, 30);
  return `{${entries.map(([key, part]) => `${inner(key)}:${inner(part)}`)}}`;
}

/** The first few issues as one sentence, without its full stop. */
export function explainIssues(issues: readonly z.core.$ZodIssue[]): string {
  return issues
    .slice(0, 5)
    .map((issue) => explainIssue(issue))
    .join("; ");
}

function expectation(issue: z.core.$ZodIssue): string {
  // These are zod's own words. It has more of them once the MCP library, or a program that embeds this one, loads it whole.
  if (!/^(Invalid (input|option)|Too (big|small))\b/.test(issue.message)) return issue.message;
  switch (issue.code) {
    case "invalid_type":
      return `expected ${issue.expected === "int" ? "a whole number" : `a value of type ${issue.expected}`}`;
    case "invalid_value":
      return `expected one of ${issue.values.join(", ")}`;
    case "too_small":
      return `expected ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      return `expected at most ${issue.maximum}`;
    default:
      return "that is not valid here";
  }
}

/** Parses JSON that a person or an agent wrote. `source` says where: a file, or with `within` a file and line. */
export function parseJson<T>(text: string, schema: z.ZodMiniType<T>, source: string, hint: string, within?: "line"): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw badInput(`${source} is not valid JSON: ${oneLine(errorMessage(error), 200)}`, hint);
  }
  const repeated = repeatedKeyIn(text, within);
  if (repeated) throw badInput(`${source} ${repeated}.`, hint);
  const parsed = schema.safeParse(value, { reportInput: true });
  if (parsed.success) return parsed.data;
  throw badInput(`${source}: ${explainIssues(parsed.error.issues)}.`, hint);
}
