import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { refusal } from "../../failure.ts";
import { realPath } from "../files/read.ts";
import { removeTree, withAccessTo } from "../files/write.ts";
import { git, tryGit } from "./git.ts";
import { gitDirOf, isInside } from "./locate.ts";

/** A submodule that is there already is left as it is, moved to the commit named for it, or also wiped of changes. */
export type Filling = "leave" | "follow" | "wipe";

/**
 * Checks out the submodules that the user has, cloning each from the user's copy so that no network is needed.
 * The URL is given for this one command, which leaves the repository's config as it was.
 */
export async function fillSubmodules(source: string, checkout: string, filling: Filling): Promise<void> {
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
    const [users, own] = [join(source, path), join(checkout, path)];
    if (!existsSync(join(users, ".git")) || !existsSync(own)) continue;
    if (filling === "leave" && existsSync(join(own, ".git"))) continue;
    if (realPath(own) !== join(realPath(checkout), path) || !isInside(checkout, own)) continue;
    // A run may have put a repository of its own there, whose config would choose the programs that git starts.
    if (filling === "wipe" && !isInside(gitDirOf(checkout) ?? "", realPath(gitDirOf(own) ?? own))) {
      await removeTree(own);
      mkdirSync(own);
    }
    // A box can read the repository of the user's copy, and not its files.
    const repository = gitDirOf(users) ?? users;
    const local = [
      "protocol.file.allow=always",
      `${key}.url=${users}`,
      `${key}.active=true`,
      `url.${repository}.insteadOf=${users}`,
      "remote.origin.uploadpack=git --work-tree=. upload-pack",
    ].flatMap((each) => ["-c", each]);
    const update = ["submodule", "--quiet", "update", "--checkout", ...(filling === "wipe" ? ["--force"] : [])];
    const updated = await tryGit(checkout, [...local, ...update, "--", path], { readable: [repository] });
    if (!updated.ok) {
      const message = `The submodule ${path} could not be checked out from your copy, which must have the commit that it names.`;
      throw refusal("submodule-commit-missing", message, `Fetch that commit into ${users}, then run this again.`).with({
        detail: updated.output,
      });
    }
    if (filling === "wipe") await withAccessTo(own, () => git(own, ["clean", "-ffdxq"]));
    await fillSubmodules(users, own, filling);
  }
}
