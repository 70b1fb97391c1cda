import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { isInside, locateProject } from "../../system/git/locate.ts";
import { lines } from "../../text.ts";
import { readUserFile } from "./user-file.ts";

/**
 * What an install makes in a project names this machine's paths, so git is told to pass over it. The block comes first in
 * the file, so that taking it out restores every byte.
 */
export function excluding(
  root: string,
  skill: string,
  made: readonly string[],
): { path: string; content: string } | undefined {
  const project = existsSync(root) ? locateProject(root) : undefined;
  if (project?.root !== root) return undefined;
  const path = join(project.gitDir, "info", "exclude");
  const before = readUserFile(path) ?? "";
  const [first, last] = [`# Made by \`teamwork install\` for ${relative(root, skill)}\n`, "# End of teamwork's\n"];
  const [from, to] = [before.indexOf(first), before.indexOf(last, before.indexOf(first))];
  const [head, tail] = from < 0 || to < 0 ? ["", before] : [before.slice(0, from), before.slice(to + last.length)];
  const names = made.filter((each) => !isInside(skill, each)).map((each) => `/${relative(root, each)}`);
  const content = head + (names.length > 0 ? `${first}${lines(names.sort())}\n${last}` : "") + tail;
  return content === before ? undefined : { path, content };
}
