import { resolve } from "node:path";
import * as z from "zod/mini";
import { readInput } from "../files/read.ts";
import { parseJson } from "../input.ts";
import type { Report } from "../team/review/verdict.ts";
import { SEVERITIES } from "../team/tasks/task.ts";
import * as f from "./fields.ts";

const EXAMPLE =
  '{"acceptance": [{"point": 1, "met": true}], "findings": [{"id": "F1", "severity": "major", "text": "...", "status": "open"}]}';

function anyCase<const T extends readonly string[]>(values: T): z.ZodMiniType<T[number]> {
  return z.pipe(
    z.transform((value) => (typeof value === "string" ? value.trim().toLowerCase() : value)),
    z.enum(values),
  );
}

export function readReport(cwd: string, file: string): Report & { summary?: string } {
  const schema = z.strictObject({
    summary: z.optional(f.maybeEmpty()),
    acceptance: z._default(
      f.repeated(
        z.strictObject({ point: z.union([z.int(), z.string()]), met: z.boolean(), note: z.optional(f.maybeEmpty()) }),
        "",
      ),
      [],
    ),
    findings: z._default(
      f.repeated(
        z.strictObject({
          id: z.optional(z.string().check(z.regex(/^[A-Za-z\d][\w-]{0,30}$/, "expected a short id such as F1"))),
          severity: z.optional(anyCase(SEVERITIES)),
          text: z.optional(f.text("")),
          status: z.optional(anyCase(["open", "resolved"])),
        }),
        "",
      ),
      [],
    ),
  });
  return parseJson(readInput(file === "-" ? file : resolve(cwd, file)), schema, file, `A report looks like ${EXAMPLE}`);
}
