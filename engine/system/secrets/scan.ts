import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

// Its profiler is always on, and keeps and searches every mark, so each scan would be slower than the last.
secretLintProfiler.mark = () => {};

export type Range = readonly [start: number, end: number];

/** Text that is being masked is data, so a `secretlint-disable` comment in it must not switch the rules off. */
const config = {
  rules: rules
    .filter((rule) => rule.meta.type === "scanner")
    .map((rule) => ({
      id: rule.meta.id,
      rule,
      options: rule.meta.id.endsWith("-aws") ? { enableIDScanRule: true } : {},
    })),
};

/** Where secretlint's recommended rules find a secret. */
export async function scanForSecrets(content: string): Promise<Range[]> {
  const { messages } = await lintSource({
    source: { content, filePath: "text", contentType: "text" },
    options: { config, noPhysicFilePath: true } as Parameters<typeof lintSource>[0]["options"],
  });
  return messages.map(({ range }) => range);
}
