import type * as z from "zod/mini";
import type { Yaml, YamlProblem } from "../../system/files/yaml.ts";
import { explainIssue } from "../../system/input.ts";
import type { Path, WorkflowFault } from "../../team/workflows/check.ts";
import { oneLine } from "../../text.ts";

/** Each way that a document misses its schema, at the key that is wrong. */
export function shapeFaults(issues: readonly z.core.$ZodIssue[] = [], within: Path = []): WorkflowFault[] {
  return issues.flatMap((issue) => {
    const path = [...within, ...issue.path];
    if (issue.code === "unrecognized_keys")
      return issue.keys.map((key) => ({ path: [...path, key], message: `unknown key ${[...path, key].join(".")}` }));
    if (issue.code === "invalid_key") return shapeFaults(issue.issues, path);
    // Where a value may be a word or a map, only the form that was written says anything of use.
    if (issue.code === "invalid_union" && issue.errors.length === 2)
      return shapeFaults(issue.errors[typeof issue.input === "string" ? 0 : 1], path);
    const tagged = issue.code === "invalid_union" && issue.discriminator;
    const input: unknown = tagged ? Reflect.get(Object(issue.input), tagged) : issue.input;
    return { path, message: explainIssue({ ...issue, input } as z.core.$ZodIssue, path.join(".")) };
  });
}

export function problemsOf(yaml: Yaml, faults: readonly WorkflowFault[]): YamlProblem[] {
  return faults
    .map(({ path, message }) => ({ line: yaml.lineOf(path), message: oneLine(message, 300) }))
    .sort((a, b) => a.line - b.line);
}

export function problemLine({ file, line, message }: YamlProblem & { file: string }): string {
  return `${oneLine(file)}:${line}: ${message}`;
}
