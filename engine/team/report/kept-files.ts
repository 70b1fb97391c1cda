import { lines, oneLine, some } from "../../text.ts";
import type { EventOf } from "../events.ts";

export function keptFilesText({ paths, built = [], keptAt }: EventOf<"files.kept">): string {
  return lines(
    paths.length > 0 && `Git ignores ${oneLine(some(paths))}, which therefore did not land. A copy is in ${keptAt}`,
    built.length > 0 &&
      `Build output went with its worktree: ${oneLine(some(built))}. What was under 5 MiB is in ${keptAt}`,
  );
}
