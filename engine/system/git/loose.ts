import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { inflateSync } from "node:zlib";
import { readText } from "../files/read.ts";
import { gitDirOf } from "./locate.ts";
import type { Revision } from "./revisions.ts";

/**
 * The team's branches and commits are new, so git holds them as plain files, and reading those is far quicker than
 * starting git. These functions give undefined for anything packed or stored otherwise; the caller then asks git.
 */

const OBJECT_ID = /^[\da-f]{40,64}$/;
const PLAIN_BRANCH = /^refs\/heads(\/[^./\s~^:@\\]+)+$/;

function headOf(gitDir: string): string | undefined {
  return readText(join(gitDir, "HEAD"))
    ?.trim()
    .replace(/^ref: /, "");
}

export function looseBranch(checkout: string): string | undefined {
  const own = gitDirOf(checkout);
  const head = own && headOf(own);
  return head && PLAIN_BRANCH.test(head) ? head.slice("refs/heads/".length) : undefined;
}

/** For `HEAD`, a branch's full name or a commit's full id. */
export function looseRevision(checkout: string, name: string): Revision | undefined {
  try {
    const own = gitDirOf(checkout);
    if (own === undefined) return undefined;
    const common = resolve(own, readText(join(own, "commondir"))?.trim() ?? ".");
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
