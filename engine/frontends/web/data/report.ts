import { statSync } from "node:fs";
import type { Root } from "mdast";
import { loopVerdict, quickVerdict } from "../../../delivery/loop/verdict.ts";
import { readText } from "../../../system/files/read.ts";
import { findBrief } from "../../../team/briefs/lookup.ts";
import { statusOf } from "../../../team/briefs/rules.ts";
import { baseOfBrief, briefsOn } from "../../../team/briefs/scope.ts";
import { printable } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import { Recent } from "../recent.ts";
import type { Query } from "./paging.ts";

const drafts = new Recent<Promise<string | undefined>>(4);

async function treeOf(markdown: string): Promise<Root> {
  const [{ remark }, { visit }] = await Promise.all([import("remark"), import("unist-util-visit")]);
  const tree = remark().parse(printable(markdown));
  visit(tree, (node) => void delete node.position);
  return tree;
}

/** The report that a supervisor saved. One that reached STOP in a conversation, or on another machine, is made here. */
export async function report(
  { session }: LiveTeam,
  { id }: Query,
): Promise<{ tree?: Root; at?: string; isOutdated?: boolean }> {
  const brief = findBrief(session.state, Number(id) || 0);
  const { draftReport, reportPath } = await import("../../../records/report/report.ts");
  const own = session.on(baseOfBrief(session, brief.number));
  const last = brief.closed || brief.finished ? brief : (briefsOn(own.turn()).at(-1) ?? brief);
  const path = reportPath(session, last.number);
  const saved = readText(path);
  const { verdict, commit } = brief.closed
    ? { verdict: "", commit: "" }
    : await quickVerdict(own, { base: own.base.name });
  if (saved !== undefined && (verdict !== "STOP" || brief.finished)) {
    const isOutdated = !brief.closed && statusOf(session.state, brief) !== "finished";
    return { tree: await treeOf(saved), at: statSync(path).mtime.toISOString(), isOutdated };
  }
  const draft = async (): Promise<string | undefined> =>
    (await loopVerdict(own, { base: own.base.name })).verdict === "STOP"
      ? (await draftReport(own, [])).report
      : undefined;
  const made = verdict === "STOP" ? await drafts.get(`${session.team.head.hash} ${commit}`, draft) : undefined;
  return made === undefined ? {} : { tree: await treeOf(made) };
}
