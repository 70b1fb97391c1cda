import { badInput, refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { git, tryGit } from "../../system/git/git.ts";
import { branchTip, isBranchName } from "../../system/git/revisions.ts";
import { maskText } from "../../system/secrets/mask.ts";
import { findBrief } from "../../team/briefs/lookup.ts";
import {
  type BriefRequest,
  branchNameFor,
  briefRepeated,
  decideBrief,
  decideWantPull,
} from "../../team/briefs/rules.ts";
import { branchOn, briefsOn, hasOpenTasks } from "../../team/briefs/scope.ts";
import type { Brief, BriefTerms } from "../../team/briefs/state.ts";
import { oneLine, shownWord } from "../../text.ts";
import { branchOf } from "../branches/names.ts";
import type { Remote } from "../remote/remote.ts";
import { recordMerges } from "./close.ts";

export interface NewBrief extends Omit<BriefRequest, "from" | "commit" | "follows"> {
  branch?: string;
}

/** Records a brief, and cuts its branch if it is to have one. No checkout is touched. */
export async function addBrief(session: Session, { branch: named, ...request }: NewBrief): Promise<Brief> {
  await recordMerges(session);
  const { team } = session;
  const from = session.settings.Base;
  const known = branchOn({ state: session.state, base: named ?? from });
  const isNew = !known && (named === undefined ? request.wantsPull : named !== from);
  if (request.wantsPull && !known && !isNew)
    throw badInput(`A pull request cannot be from ${from} into itself.`, "Name another --branch, or leave it out.");
  // What is here and not on the remote is not the brief's to publish.
  const remote = request.wantsPull
    ? await (await import("../remote/upstream.ts")).openUpstream(session, known?.from ?? from)
    : undefined;
  if (!isNew) {
    const own = session.on(named);
    const commit = (await own.base.findTip())?.commit;
    return recorded(own, { ...request, commit, follows: await briefsAtStop(own) });
  }
  if (named !== undefined) await requireFreeName(session, named, remote?.remote);
  const name = named ?? (await freeNameFor(session, request, remote?.remote));
  const commit = remote?.tip ?? (await session.on(from).base.tip()).commit;
  const own = session.on(name);
  // A refusal comes before the branch is made.
  decideBrief(own.turn(), { ...request, from, commit });
  const ref = `refs/heads/${name}`;
  const cut = await tryGit(team.project.root, ["update-ref", "-m", "teamwork: cut for a brief", ref, commit, ""]);
  if (!cut.ok)
    throw refusal("branch-in-the-way", `git cannot make the branch ${name}.`, "Give another with --branch.").with({
      detail: cut.output,
    });
  const record = (): Promise<Brief> => recorded(own, { ...request, from, commit });
  const recording = team.isShared()
    ? import("../shared/share.ts").then(({ shareCut }) => shareCut(team, own.base, commit, record))
    : record();
  return recording.catch(async (error) => {
    if (!branchOn(own.turn())) await git(team.project.root, ["update-ref", "-d", ref, commit]);
    throw error;
  });
}

/** As `addBrief`, unless it only repeats a brief that is open. */
export async function addOrResume(session: Session, request: NewBrief): Promise<Brief> {
  await recordMerges(session);
  const named = request.branch === session.settings.Base ? undefined : request.branch;
  const same = briefRepeated(session.state, await maskText(request.text), named, request.wantsPull);
  if (!same) return addBrief(session, request);
  if (same.base && request.wantsPull) await session.on(same.base).commitIfAny(decideWantPull);
  return same;
}

/** In a conversation it is `loop` that says STOP, and that records nothing. */
async function briefsAtStop(session: Session): Promise<number[] | undefined> {
  const turn = session.turn();
  const open = briefsOn(turn).flatMap(({ number, finished }) => (finished ? [] : number));
  if (open.length === 0 || hasOpenTasks(turn)) return undefined;
  const { verdict } = await (await import("../loop/verdict.ts")).quickVerdict(session, { base: turn.base });
  return verdict === "STOP" ? open : undefined;
}

async function recorded(session: Session, request: BriefRequest): Promise<Brief> {
  const added = (await session.commit((turn) => decideBrief(turn, request))).find(({ type }) => type === "brief.added");
  return findBrief(session.state, added?.type === "brief.added" ? added.brief : 0);
}

async function isTaken({ team }: Session, name: string, remote?: Remote): Promise<boolean> {
  return (
    Boolean(await branchTip(team.project.root, name)) ||
    ((await remote?.read(`refs/heads/${name}`)) ?? []).some(Boolean)
  );
}

export async function freeNameFor(session: Session, brief: BriefTerms, remote?: Remote): Promise<string> {
  for (let number = 1; ; number++) {
    const name = `${branchNameFor(brief)}${number === 1 ? "" : `-${number}`}`;
    if (!session.state.briefs.list.some(({ base }) => base === name) && !(await isTaken(session, name, remote)))
      return name;
  }
}

export async function requireFreeName(session: Session, name: string, remote?: Remote): Promise<void> {
  const { team } = session;
  const tasks = branchOf(team, "");
  // Git would take these for other refs.
  const isMisleading = ["refs", "heads", "remotes", "tags", session.settings.Remote.Name].some((first) =>
    name.startsWith(`${first}/`),
  );
  if (
    !(await isBranchName(team.project.root, name)) ||
    isMisleading ||
    name.startsWith(tasks) ||
    tasks.startsWith(`${name}/`)
  )
    throw badInput(
      `"${oneLine(name, 80)}" cannot be the name of a brief's branch.`,
      "Give one such as --branch csv-export.",
    );
  if (!(await isTaken(session, name, remote))) return;
  const hint = `Give a new name. To have the team work on that branch itself, run \`teamwork init --base ${shownWord(name)}\`.`;
  throw refusal("branch-exists", `The branch ${name} exists already, and is no open brief's.`, hint);
}
