import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { readText } from "../files/read.ts";
import { commonDirOf, gitDirOf } from "./locate.ts";
import type { Revision } from "./revisions.ts";

/**
 * The team's branches and commits are new, so git holds them as plain files, and reading those is far quicker than
 * starting git. These functions give undefined for anything packed or stored otherwise; the caller then asks git.
 */

const OBJECT_ID = /^[\da-f]{40,64}$/;
const PLAIN_BRANCH = /^refs\/heads(\/[^./\s~^:@\\]+)+$/;

function headOf(gitDir: string): string | undefined {
  const path = join(gitDir, "HEAD");
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  return readText(path)
    ?.trim()
    .replace(/^ref: /, "");
}

/** What a checkout's own directory says of its branch: its name, or null where it is detached. */
export function looseBranch(own: string): string | null | undefined {
  const head = headOf(own) ?? "";
  if (OBJECT_ID.test(head)) return null;
  // A branch may itself be only another name for one.
  const isPlain = PLAIN_BRANCH.test(head) && !readText(join(commonDirOf(own), head))?.startsWith("ref:");
  return isPlain ? head.slice("refs/heads/".length) : undefined;
}

/** For `HEAD`, a branch's full name or a commit's full id. */
export function looseRevision(checkout: string, name: string): Revision | undefined {
  try {
    const own = gitDirOf(checkout);
    if (own === undefined) return undefined;
    const common = commonDirOf(own);
    const target = (name === "HEAD" ? headOf(own) : name) ?? "";
    const commit = PLAIN_BRANCH.test(target) ? readText(join(common, target))?.trim() : target;
    if (commit === undefined || !OBJECT_ID.test(commit)) return undefined;
    const packed = readFileSync(join(common, "objects", commit.slice(0, 2), commit.slice(2)));
    const tree = /^commit \d+\0tree ([\da-f]+)\n/.exec(inflateSync(packed).toString("latin1", 0, 128))?.[1];
    return tree === undefined ? undefined : { commit, tree };
  } catch {
    return undefined;
  }
}
