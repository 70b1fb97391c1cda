import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isProgram } from "../files/programs.ts";
import { listNames } from "../files/read.ts";
import { hooksFolder } from "../git/commit.ts";
import { gitDirOf } from "../project/locate.ts";
import type { Session } from "../project/session.ts";
import { shellWord } from "../text.ts";

/** Lends the folder of commit hooks for a checkout. Hooks run the project's code, so where that must be confined, so are they. */
export async function withHooks<T>(
  { team, caller }: Session,
  checkout: string,
  use: (hooks: string) => Promise<T>,
): Promise<T> {
  const users = await hooksFolder(team.project);
  const prefix = caller.confine?.(checkout, [gitDirOf(checkout) ?? checkout, join(team.project.gitDir, "objects")]);
  if (!prefix) return use(users);
  const folder = mkdtempSync(join(team.paths.supervisor, "Hooks"));
  try {
    for (const name of listNames(users).filter((each) => !each.includes(".") && isProgram(join(users, each)))) {
      writeFileSync(
        join(folder, name),
        `#!/bin/sh\nexec ${[...prefix, join(users, name)].map(shellWord).join(" ")} "$@"\n`,
        { mode: 0o755 },
      );
    }
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
