import { isUtf8 } from "node:buffer";
import { join } from "node:path";
import type { Team } from "../../project/team.ts";
import { readRange } from "../../system/files/read.ts";
import type { Artifact } from "../../team/checks/run.ts";
import { cutReport, MOST_REPORT_CHARS } from "../../team/tasks/reports.ts";

/** Enough for one character more than is kept, in any script. */
const MOST_BYTES = 4 * (MOST_REPORT_CHARS + 1);

/** What the kept copies say, leaving out any that is not text. */
export function textOfArtifacts({ paths }: Team, artifacts: readonly Artifact[]): string | undefined {
  const texts = artifacts.flatMap(({ path, keptAt, bytes }) => {
    const start = readRange(join(paths.tree, keptAt), 0, MOST_BYTES);
    if (start.includes(0) || (bytes <= MOST_BYTES && !isUtf8(start))) return [];
    const text = start.toString().replaceAll("\r\n", "\n").trim();
    return text && artifacts.length > 1 ? `${path}:\n${text}` : text || [];
  });
  return cutReport(texts.join("\n\n")) || undefined;
}
