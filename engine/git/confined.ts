import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isProgram } from "../files/programs.ts";
import { listNames } from "../files/read.ts";
import { gitDirOf, type Project } from "../project/locate.ts";
import { shellWord } from "../text.ts";

interface Guard {
  /** The words to put before a command that runs in `folder`. */
  confine(folder: string, alsoWritable?: string[]): string[];
  /** A folder that nothing confined can write. */
  scratch: string;
}

let guard: Guard | undefined;

/** From now on git starts no code that a sandboxed lane wrote. It holds for the process, so that no caller can forget it. */
export function confineGit(given: Guard): void {
  guard = given;
}

/** To tell whether a nested repository is dirty, git runs in it under its own config, which can name programs. */
export function shunsNestedRepositories(): boolean {
  return guard !== undefined;
}

/** Lends a folder of hooks for a commit in the checkout. Hooks run the project's code, so where that is confined, so are they. */
export async function withConfinedHooks<T>(
  project: Project,
  checkout: string,
  users: string,
  use: (hooks: string) => Promise<T>,
): Promise<T> {
  if (!guard) return use(users);
  const own = gitDirOf(checkout) ?? project.gitDir;
  const prefix = guard.confine(checkout, [join(project.gitDir, "objects"), ...(own === project.gitDir ? [] : [own])]);
  const folder = mkdtempSync(join(guard.scratch, "Hooks"));
  try {
    for (const name of listNames(users).filter((each) => !each.includes(".") && isProgram(join(users, each)))) {
      const command = [...prefix, join(users, name)].map(shellWord).join(" ");
      writeFileSync(join(folder, name), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
    }
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
