import * as z from "zod/mini";
import { readGiven } from "../../project/given-files.ts";
import type { Caller } from "../../project/session.ts";
import { parseJson } from "../../system/input.ts";
import type { Report } from "../../team/review/verdict.ts";
import { SEVERITIES } from "../../team/tasks/task.ts";
import { f } from "../core/command.ts";

const EXAMPLE =
  '{"acceptance": [{"point": 1, "met": true}], "findings": [{"id": "F1", "severity": "major", "text": "...", "status": "open"}]}';

function anyCase<const T extends readonly string[]>(values: T): z.ZodMiniType<T[number]> {
  return z.pipe(
    z.transform((value) => (typeof value === "string" ? value.trim().toLowerCase() : value)),
    z.enum(values),
  );
}

/** An optional field, where null also means left out. */
function omissible<T extends z.ZodMiniType>(schema: T) {
  return z.optional(
    z.pipe(
      z.nullable(schema),
      z.transform((value) => value ?? undefined),
    ),
  );
}

export function readReport(caller: Caller, file: string): Report & { summary?: string } {
  const numbered = z.pipe(z.string().check(z.regex(/^\d+$/)), z.transform(Number));
  const ruling = z.strictObject({
    point: z.union([z.int(), numbered, z.string()]),
    met: z.boolean(),
    note: omissible(f.maybeEmpty()),
  });
  const finding = z.strictObject({
    id: omissible(z.string().check(z.regex(/^[A-Za-z\d][\w-]{0,30}$/, "expected a short id such as F1"))),
    severity: omissible(anyCase(SEVERITIES)),
    text: omissible(f.text("")),
    status: omissible(anyCase(["open", "resolved"])),
  });
  const schema = z.strictObject({
    summary: omissible(f.maybeEmpty()),
    acceptance: omissible(f.repeated(ruling, "")),
    findings: omissible(f.repeated(finding, "")),
  });
  const text = readGiven(caller, file);
  const { summary, acceptance = [], findings = [] } = parseJson(text, schema, file, `A report looks like ${EXAMPLE}`);
  return { summary, acceptance, findings };
}
