import { LIST_MARK, pointsIn } from "./values.ts";

const MARKER = /^\s*<!-- (?:SECTION:\w+|AC|DOD|COMMENTS?):(?:BEGIN|END) -->\s*$/;
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
/** How a fence, a marker or a heading starts. Most lines are none of them. */
const MAY_BE_SYNTAX = /^\s*[`~<#]/;
const HEADING = /^(#{1,6})\s+(\S.*)/;

/**
 * Splits a Backlog.md task into its acceptance points and the rest of its text, without the tool's section markers. It
 * reads line by line, since a Markdown parser takes milliseconds a file and no inline syntax matters here.
 */
export function splitTaskText(content: string): { text: string; accept: string[]; heading?: string } {
  const kept: string[] = [];
  const points: string[] = [];
  let heading: string | undefined;
  let fence: string | undefined;
  /** The level of the heading above the acceptance points, while they last. */
  let level = 0;
  let inPoint = false;
  for (const line of content.split("\n")) {
    if (level === 0 && line !== "" && !MAY_BE_SYNTAX.test(line)) {
      kept.push(line);
      continue;
    }
    const ticks = FENCE.exec(line)?.[1];
    if (fence !== undefined || ticks !== undefined) {
      fence = fence !== undefined && ticks?.startsWith(fence) ? undefined : (fence ?? ticks);
      kept.push(line);
    } else if (MARKER.test(line)) {
      if (line.includes("AC:")) level = line.includes("BEGIN") ? level || 2 : 0;
    } else {
      const [, marks, words = ""] = HEADING.exec(line) ?? [];
      if (marks === "#") heading ??= words.trim();
      if (marks && /^acceptance criteria\b/i.test(words)) {
        level = marks.length;
        continue;
      }
      if (marks && marks.length <= level) level = 0;
      inPoint = level > 0 && !marks && (LIST_MARK.test(line) || (inPoint && line.trim() !== ""));
      if (inPoint) points.push(line);
      else if (line !== "" || kept.at(-1) !== "") kept.push(line);
    }
  }
  const text = kept.join("\n").trim();
  return {
    text: text.replace(/^## Description[ \t]*(?:\n\s*\n|\n|$)/, ""),
    accept: pointsIn(points.join("\n")),
    heading,
  };
}
