import type { Team } from "../../project/team.ts";
import { gitList } from "../../system/git/git.ts";
import { branchTip, findRevision } from "../../system/git/revisions.ts";
import { citationsIn } from "../../system/git/trailers.ts";
import { reportedUpTo } from "../../team/briefs/rules.ts";
import { branchOn, briefsOn, isAtRest, type Scope } from "../../team/briefs/scope.ts";
import type { LoweredBar } from "../../team/report/lowered.ts";
import { type BaseCommit, loweredOnBase } from "../../team/report/on-base.ts";

const MOST_COMMITS = 2000;

/** The base's commits since this one, oldest first, each with what it did to its files. */
async function commitsSince(team: Team, scope: Scope, start: string): Promise<BaseCommit[]> {
  const format = [
    "--format=%x01%H %P%n%B",
    "--raw",
    "--no-abbrev",
    "--no-renames",
    "--no-show-signature",
    "--first-parent",
    "-m",
  ];
  const range = [`--max-count=${MOST_COMMITS}`, "--reverse", `${start}..refs/heads/${scope.base}`, "--"];
  const fields = await gitList(team.project.root, ["log", "-z", ...format, ...range]);
  const commits: BaseCommit[] = [];
  for (let at = 0; at < fields.length; at++) {
    const field = fields[at] ?? "";
    const [, before, after] = /^\n?:\d+ \d+ (\w+) (\w+) /.exec(field) ?? [];
    if (before && after) commits.at(-1)?.files.push({ path: fields[++at] ?? "", before, after });
    else {
      const [, commit = "", parents = "", message = ""] = /(\w+) ([\w ]*)\n(.*)/s.exec(field) ?? [];
      commits.push({
        commit,
        message,
        isUpdate: parents.includes(" ") && branchOn(scope) !== undefined,
        cites: citationsIn(commit, message).map(({ hash }) => hash),
        files: [],
      });
    }
  }
  return commits;
}

/** What only git can tell: the landings that were reverted, and the tests that changed outside any task. */
export async function loweredInGit(team: Team, scope: Scope): Promise<LoweredBar[]> {
  const { state, base } = scope;
  if (isAtRest(scope)) return [];
  const since = branchOn(scope) ? 0 : reportedUpTo(scope);
  const first = briefsOn(scope).find(({ seq }) => seq > since)?.number ?? 1;
  const start = await findRevision(team.project.root, state.briefs.starts[first] ?? "");
  const isThere = start && (await branchTip(team.project.root, base));
  return isThere ? loweredOnBase(state, await commitsSince(team, scope, start.commit)) : [];
}
