import * as z from "zod/mini";

/** The parts of SARIF 2.1.0 that bear on an alert. */

const maybe = z.nullish;
const list = <T extends z.ZodMiniType>(item: T) => maybe(z.array(item));
const text = maybe(z.string());
/** A word that is not known could be a blocking one, so it makes the log unreadable rather than clean. */
const oneOf = (...words: string[]) => maybe(z.pipe(z.string().check(z.trim(), z.toLowerCase()), z.enum(words)));
const level = oneOf("error", "warning", "note", "info", "none");
const index = maybe(z.number());
const wording = z.object({ text, markdown: text });
const wordings = maybe(z.record(z.string(), wording));
const message = maybe(z.extend(wording, { id: text, arguments: list(z.coerce.string()) }));
const properties = maybe(z.object({ "security-severity": maybe(z.union([z.string(), z.number()])) }));
const file = z.object({ uri: text, uriBaseId: text, index });
const descriptor = z.object({
  id: text,
  guid: text,
  shortDescription: maybe(wording),
  messageStrings: wordings,
  defaultConfiguration: maybe(z.object({ level })),
  properties,
});
const component = z.object({
  name: text,
  guid: text,
  rules: list(descriptor),
  notifications: list(descriptor),
  globalMessageStrings: wordings,
});
const reference = z.object({
  id: text,
  guid: text,
  index,
  toolComponent: maybe(z.object({ name: text, guid: text, index })),
});
const overrides = list(z.object({ descriptor: reference, configuration: z.object({ level }) }));
const notifications = list(z.object({ descriptor: maybe(reference), level, message }));
const region = maybe(z.object({ startLine: index, snippet: maybe(z.object({ text })) }));
const result = z.object({
  ruleId: text,
  ruleIndex: index,
  rule: maybe(reference),
  kind: oneOf("fail", "pass", "open", "review", "informational", "notapplicable"),
  level,
  baselineState: text,
  suppressions: list(z.object({ status: text })),
  provenance: maybe(z.object({ invocationIndex: index })),
  message,
  properties,
  analysisTarget: maybe(file),
  locations: list(z.object({ physicalLocation: maybe(z.object({ artifactLocation: maybe(file), region })) })),
});
const invocation = z.object({
  executionSuccessful: maybe(z.literal(true, "the scanner did not finish")),
  ruleConfigurationOverrides: overrides,
  notificationConfigurationOverrides: overrides,
  toolExecutionNotifications: notifications,
  toolConfigurationNotifications: notifications,
});
const ELSEWHERE = "it is kept in another file, which is not read";
const noFile = maybe(z.never(ELSEWHERE));
const noFiles = maybe(z.array(z.unknown()).check(z.maxLength(0, ELSEWHERE)));
/** A run with no `results`, or one that says it failed, is rejected: it must not pass for a clean scan. */
const run = z.object({
  tool: z.object({ driver: component, extensions: list(component) }),
  invocations: list(invocation),
  originalUriBaseIds: maybe(z.record(z.string(), file)),
  versionControlProvenance: list(z.object({ mappedTo: maybe(file) })),
  artifacts: list(z.object({ location: maybe(file), parentIndex: index })),
  externalPropertyFileReferences: maybe(
    z.object({ results: noFiles, invocations: noFiles, extensions: noFiles, driver: noFile }),
  ),
  results: z.array(result),
});

export const sarif = z.object({
  version: maybe(z.string().check(z.regex(/^2\.[1-9]/, "expected 2.1.0"))),
  runs: z.array(run).check(z.minLength(1)),
});

export type Run = z.infer<typeof run>;
export type Result = z.infer<typeof result>;
export type Component = z.infer<typeof component>;
export type Descriptor = z.infer<typeof descriptor>;
export type Reference = z.infer<typeof reference>;
export type Overrides = z.infer<typeof overrides>;
export type Message = z.infer<typeof message>;
export type ArtifactLocation = z.infer<typeof file>;

/** A log's own names may be those of an object's inherited properties. */
export function entryOf<T>(
  table: Record<string, T> | null | undefined,
  name: string | null | undefined,
): T | undefined {
  return table && name != null && Object.hasOwn(table, name) ? table[name] : undefined;
}
