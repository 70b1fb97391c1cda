import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { cannotAnswer } from "../../failure.ts";
import { BYTECODE } from "../../system/package.ts";
import { lines, shellWord } from "../../text.ts";
import { engineFolder, programOf } from "./place.ts";

/** Contents by absolute path. */
export type Files = Map<string, string | Uint8Array>;

const WORDS = ["SKILL.md", "LICENSE", "roles/**", "references/**", "!references/contributing/**"];
const ENGINE = ["package.json", "dist/**", `!dist/${BYTECODE}/**`, "roles/**", "templates/**"];

/** Hooks call this and not Node, so that the settings, and a host's approval of them, outlast an upgrade of Node. */
function launcher(skill: string): string {
  return lines(
    "#!/bin/sh",
    `node=${shellWord(process.execPath)}`,
    '[ -x "$node" ] || node=node',
    `exec "$node" ${shellWord(join(engineFolder(skill), "dist", "teamwork.cjs"))} "$@"`,
    "",
  );
}

/** What every copy of the skill holds, whichever hosts use it. */
export function skillFiles(source: string, skill: string): Files {
  for (const needed of ["SKILL.md", "dist/teamwork.cjs"].filter((path) => !existsSync(join(source, path)))) {
    throw cannotAnswer(
      "no-source",
      `There is nothing to install from: ${source} has no ${needed}.`,
      "Run this with a full copy of teamwork. A git checkout needs `npm ci` first.",
    );
  }
  const copies = (patterns: string[], folder: string) =>
    glob
      .sync(patterns, { cwd: source, dot: true })
      .sort()
      .map((path) => [join(folder, path), readFileSync(join(source, path))] as const);
  return new Map<string, string | Uint8Array>([
    // The copy names this machine's paths, and `teamwork repo` would otherwise commit it with the team's skills.
    [join(skill, ".gitignore"), "*\n"],
    ...copies(WORDS, skill),
    ...copies(ENGINE, engineFolder(skill)),
    [programOf(skill), launcher(skill)],
  ]);
}
