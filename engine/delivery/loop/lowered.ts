import type { Session } from "../../project/session.ts";
import { gitList } from "../../system/git/git.ts";
import { findRevision } from "../../system/git/revisions.ts";
import { citationsIn } from "../../system/git/trailers.ts";
import type { LoweredBar } from "../../team/report/lowered.ts";
import { type BaseCommit, loweredOnBase } from "../../team/report/on-base.ts";

const MOST_COMMITS = 2000;

/** The base's commits since this one, oldest first, each with what it did to its files. */
async function commitsSince({ team, base }: Session, start: string): Promise<BaseCommit[]> {
  const format = [
    "--format=%x01%H %B",
    "--raw",
    "--no-abbrev",
    "--no-renames",
    "--no-show-signature",
    "--first-parent",
    "-m",
  ];
  const range = [`--max-count=${MOST_COMMITS}`, "--reverse", `${start}..refs/heads/${base.name}`, "--"];
  const fields = await gitList(team.project.root, ["log", "-z", ...format, ...range]);
  const commits: BaseCommit[] = [];
  for (let at = 0; at < fields.length; at++) {
    const field = fields[at] ?? "";
    const [, before, after] = /^\n?:\d+ \d+ (\w+) (\w+) /.exec(field) ?? [];
    if (before && after) commits.at(-1)?.files.push({ path: fields[++at] ?? "", before, after });
    else {
      const [, commit = "", message = ""] = /(\w+) (.*)/s.exec(field) ?? [];
      commits.push({ commit, message, cites: citationsIn(commit, message).map(({ hash }) => hash), files: [] });
    }
  }
  return commits;
}

/** What only git can tell: the landings that were reverted, and the tests that changed outside any task. */
export async function loweredInGit(session: Session): Promise<LoweredBar[]> {
  const { starts, list, reportedUpTo } = session.state.briefs;
  const first = list.find(({ seq }) => seq > reportedUpTo)?.number ?? 1;
  const start = await findRevision(session.team.project.root, starts[first] ?? "");
  return start ? loweredOnBase(session.state, await commitsSince(session, start.commit)) : [];
}
