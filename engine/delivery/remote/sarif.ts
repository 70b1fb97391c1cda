import { isAbsolute, posix, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import * as z from "zod/mini";
import { parseJson } from "../../system/input.ts";
import { alertId } from "../../team/remote/alerts.ts";
import type { Alert } from "../../team/remote/state.ts";
import { oneLine } from "../../text.ts";

const maybe = z.nullish;
const text = maybe(z.string());
/** A word that is not known could be a blocking one, so it makes the log unreadable rather than clean. */
const oneOf = (...words: string[]) => maybe(z.pipe(z.string().check(z.trim(), z.toLowerCase()), z.enum(words)));
const level = oneOf("error", "warning", "note", "info", "none");
const index = maybe(z.number());
const message = maybe(z.object({ text }));
const properties = maybe(z.object({ "security-severity": maybe(z.union([z.string(), z.number()])) }));
const artifact = maybe(z.object({ uri: text, index }));
const rule = z.object({
  id: text,
  shortDescription: message,
  defaultConfiguration: maybe(z.object({ level })),
  properties,
});
const component = z.object({ rules: maybe(z.array(rule)) });
const result = z.object({
  ruleId: text,
  ruleIndex: index,
  rule: maybe(z.object({ id: text, index, toolComponent: maybe(z.object({ index })) })),
  kind: oneOf("fail", "pass", "open", "review", "informational", "notapplicable"),
  level,
  baselineState: text,
  message,
  properties,
  locations: maybe(
    z.array(
      z.object({
        physicalLocation: maybe(
          z.object({ artifactLocation: artifact, region: maybe(z.object({ startLine: index, snippet: message })) }),
        ),
      }),
    ),
  ),
});
/** A run with no `results`, or one that says it failed, is rejected: it must not pass for a clean scan. */
const run = z.object({
  tool: z.object({ driver: component, extensions: maybe(z.array(component)) }),
  invocations: maybe(z.array(z.object({ executionSuccessful: maybe(z.literal(true, "the scanner did not finish")) }))),
  artifacts: maybe(z.array(z.object({ location: artifact }))),
  results: z.array(result),
});
const sarif = z.object({ runs: z.array(run).check(z.minLength(1)) });

function pathOf(uri: string, checkout: string): string {
  try {
    const path = relative(checkout, fileURLToPath(new URL(uri, pathToFileURL(`${checkout}/`))));
    return path.startsWith("../") || isAbsolute(path) ? uri : posix.normalize(path);
  } catch {
    return uri;
  }
}

/** The score is on the CVSS scale. Either a high score or the level `error` makes an alert block. */
function severityOf(score: number, level: string): string {
  if (score >= 7) return score >= 9 ? "critical" : "high";
  return level === "error" ? level : "lesser";
}

/** The findings in a SARIF 2.1.0 log. An id leaves out the line and the checkout, so that it lasts as code moves. */
export function alertsInSarif(json: string, source: string, checkout: string, hint: string): Alert[] {
  const { runs } = parseJson(json, sarif, `unreadable: the SARIF of ${source}`, hint);
  const seen = new Map<string, number>();
  return runs.flatMap(({ tool, artifacts, results }) => {
    const byId = new Map(
      [tool.driver, ...(tool.extensions ?? [])].flatMap(({ rules }) => rules ?? []).map((each) => [each.id, each]),
    );
    return results.flatMap((found): Alert | [] => {
      if ((found.kind ?? "fail") !== "fail" || found.baselineState === "absent") return [];
      const owner = tool.extensions?.[found.rule?.toolComponent?.index ?? -1] ?? tool.driver;
      const named = found.ruleId ?? found.rule?.id;
      const described = owner.rules?.[found.ruleIndex ?? found.rule?.index ?? -1] ?? byId.get(named);
      const { artifactLocation: file, region } = found.locations?.[0]?.physicalLocation ?? {};
      const uri = file?.uri ?? artifacts?.[file?.index ?? -1]?.location?.uri;
      const path = uri ? pathOf(uri, checkout) : undefined;
      const rule = oneLine(named ?? described?.id ?? source, 200);
      const message = oneLine(
        (found.message?.text ?? described?.shortDescription?.text ?? rule).replaceAll(`${checkout}/`, ""),
        500,
      );
      const score = Number(found.properties?.["security-severity"] ?? described?.properties?.["security-severity"]);
      const severity = severityOf(score, found.level ?? described?.defaultConfiguration?.level ?? "warning");
      const identity = JSON.stringify([rule, path, oneLine(region?.snippet?.text ?? message)]);
      seen.set(identity, (seen.get(identity) ?? 0) + 1);
      return {
        id: alertId(source, identity, seen.get(identity)),
        rule,
        severity,
        message,
        path,
        line: region?.startLine ?? undefined,
      };
    });
  });
}
