import { existsSync } from "node:fs";
import { join } from "node:path";
import { git, tryGit } from "./git.ts";

/**
 * Checks out the submodules that the user has, cloning each from the user's copy so that no network is needed.
 * The URL is given for this one command, which leaves the repository's config as it was.
 */
export async function fillSubmodules(source: string, checkout: string): Promise<void> {
  if (!existsSync(join(checkout, ".gitmodules"))) return;
  const { stdout } = await tryGit(checkout, [
    "config",
    "-z",
    "--file",
    ".gitmodules",
    "--get-regexp",
    "^submodule\\..*\\.path$",
  ]);
  for (const [, key = "", path = ""] of stdout.matchAll(/(submodule\.[^\n]*)\.path\n([^\0]*)\0/g)) {
    const users = join(source, path);
    if (!existsSync(join(users, ".git")) || !existsSync(join(checkout, path))) continue;
    const local = ["-c", "protocol.file.allow=always", "-c", `${key}.url=${users}`, "-c", `${key}.active=true`];
    await git(checkout, [...local, "submodule", "--quiet", "update", "--checkout", "--", path]);
    await fillSubmodules(users, join(checkout, path));
  }
}
