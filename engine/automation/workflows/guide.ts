import { readText } from "../../system/files/read.ts";
import { packageFile } from "../../system/package.ts";

export const GUIDE_HINT = "`teamwork workflow validate`, with no file, shows how to write one.";

/** One section of the manual, so that the two cannot differ. */
export function guide(): string {
  const manual = packageFile("references", "Workflows.md");
  const [, section = ""] = /^## Writing one\n(.*?)^## /ms.exec(readText(manual) ?? "") ?? [];
  return `${section.trim()}\n\nThe rest is in ${manual}, and whole examples are in ${packageFile("templates", "workflows")}.`;
}
