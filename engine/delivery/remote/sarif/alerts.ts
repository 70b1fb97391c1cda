import { badInput } from "../../../failure.ts";
import { parseJson } from "../../../system/input.ts";
import { alertId } from "../../../team/remote/alerts.ts";
import type { Alert } from "../../../team/remote/state.ts";
import { oneLine } from "../../../text.ts";
import { Descriptors, filled, templateOf } from "./descriptors.ts";
import { pathOf } from "./paths.ts";
import { type Result, type Run, sarif } from "./schema.ts";

/** The score is on the CVSS scale. Either a high score or the level `error` makes an alert block. */
function severityOf(score: number, level: string): string {
  if (score >= 7) return score >= 9 ? "critical" : "high";
  return level === "error" ? level : "lesser";
}

function isSuppressed({ suppressions }: Result): boolean {
  return !!suppressions?.length && suppressions.every(({ status }) => (status ?? "accepted") === "accepted");
}

/** A notification at the level `error` means that the run failed, whatever its invocation says. */
function failureIn({ tool, invocations }: Run): string | undefined {
  const kinds = new Descriptors(tool, "notifications");
  for (const each of invocations ?? []) {
    const all = [each.toolExecutionNotifications, each.toolConfigurationNotifications].flatMap((some) => some ?? []);
    for (const { descriptor, level, message } of all) {
      const kind = kinds.find(descriptor ?? {});
      if ((level ?? kinds.levelOf(kind, each.notificationConfigurationOverrides)) === "error")
        return filled(templateOf(message, kind) ?? "it reports an error", message);
    }
  }
  return undefined;
}

/** The findings in a SARIF 2.1.0 log. An id leaves out the line and the checkout, so that it lasts as code moves. */
export function alertsInSarif(json: string, source: string, checkout: string, hint: string): Alert[] {
  const subject = `unreadable: the SARIF of ${source}`;
  const shown = (text: string): string => oneLine(text.replaceAll(`${checkout}/`, ""), 500);
  const seen = new Map<string, number>();
  return parseJson(json, sarif, subject, hint).runs.flatMap((run) => {
    const failure = failureIn(run);
    if (failure !== undefined)
      throw badInput(`${subject} says that the scanner did not finish: ${shown(failure)}`, hint);
    const rules = new Descriptors(run.tool, "rules");
    return run.results.flatMap((found): Alert | [] => {
      if ((found.kind ?? "fail") !== "fail" || found.baselineState === "absent") return [];
      const id = found.ruleId ?? found.rule?.id;
      const described = rules.find({
        ...found.rule,
        id,
        index: Math.max(found.ruleIndex ?? -1, found.rule?.index ?? -1),
      });
      const invocation =
        run.invocations?.[run.invocations.length === 1 ? 0 : (found.provenance?.invocationIndex ?? -1)];
      const level = found.level ?? rules.levelOf(described, invocation?.ruleConfigurationOverrides);
      const score = found.properties?.["security-severity"] ?? described.descriptor?.properties?.["security-severity"];
      const { artifactLocation, region } =
        found.locations?.find((each) => each.physicalLocation)?.physicalLocation ?? {};
      const path = pathOf(run, artifactLocation ?? found.analysisTarget, checkout);
      const rule = oneLine(id ?? described.descriptor?.id ?? source, 200);
      const template = templateOf(found.message, described) ?? rule;
      const message = shown(filled(template, found.message));
      // Dismissals are on record by id, so a message without arguments counts as it was written.
      const wording = found.message?.arguments?.length ? message : shown(template);
      const identity = JSON.stringify([rule, path, oneLine(region?.snippet?.text ?? wording)]);
      seen.set(identity, (seen.get(identity) ?? 0) + 1);
      return {
        id: alertId(source, identity, seen.get(identity)),
        rule,
        severity: severityOf(Number(score ?? 0), level),
        message,
        path,
        line: region?.startLine ?? undefined,
        ...(isSuppressed(found) && { suppressed: true }),
      };
    });
  });
}
