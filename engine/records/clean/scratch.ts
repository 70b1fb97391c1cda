import { existsSync, lstatSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { EMPTY } from "../../ledger/record.ts";
import { agentFolder } from "../../project/paths.ts";
import type { Team } from "../../project/team.ts";
import { gitList, tryGit } from "../../system/git/git.ts";

/** Something that `clean` looked at. It is kept if it has a `reason`. */
export interface Leftover {
  kind: "scratch" | "worktree" | "checkout" | "snapshot";
  path: string;
  reason?: string;
}

const MENTION = /Scratch\/(?=([^"\\\n]{1,400}))/g;

/** A name may hold spaces, so each place where a mention could end gives a name. */
function addMentions(text: string, names: Set<string>): void {
  for (const [, rest = ""] of text.matchAll(MENTION))
    for (const end of rest.matchAll(/\/?(?:[\s,;:)\]'`#>]|\.(?![\p{L}\p{N}])|$)/gu))
      names.add(rest.slice(0, end.index));
}

/** The paths under any scratch folder that the ledger or a tracked file names. */
async function citedNames({ store, project }: Team): Promise<Set<string>> {
  const names = new Set<string>();
  for await (const { records } of store.read(EMPTY)) addMentions(JSON.stringify(records), names);
  addMentions((await tryGit(project.root, ["grep", "-h", "-I", "-F", "Scratch/"])).stdout, names);
  return names;
}

/** The scratch files of an instance. A folder is listed whole unless only part of it stays. Links are not followed. */
export async function scratchOf(team: Team, instance: string, inUse: Set<string>): Promise<Leftover[]> {
  const { root } = team.project;
  const top = join(team.paths.tree, agentFolder(instance), "Scratch");
  if (!lstatSync(top, { throwIfNoEntry: false })?.isDirectory() || readdirSync(top).length === 0) return [];
  const cited = await citedNames(team);
  const tracked = new Set(await gitList(root, ["ls-files", "-z", "--", `:(literal)${top}`]));
  const reasonToKeep = (path: string, isFolder: boolean): string | undefined => {
    if (cited.has(relative(top, path))) return "it is cited";
    if (tracked.has(relative(root, path))) return "git tracks it";
    return isFolder && existsSync(join(path, ".git")) ? "it is a git checkout" : undefined;
  };
  const within = (folder: string): Leftover[] =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      const reason = reasonToKeep(path, entry.isDirectory());
      const inner = entry.isDirectory() && !reason ? within(path) : [];
      if (inner.some((each) => each.reason)) return inner;
      return { kind: "scratch", path, reason: reason ?? (inUse.has(path) ? "a process is using it" : undefined) };
    });
  return within(top);
}
