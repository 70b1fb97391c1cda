import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { isAncestor } from "../../system/git/revisions.ts";
import type { TeamEvent } from "../../team/events.ts";
import { requireNoRedLine } from "../../team/person/stops.ts";
import { decideProtection, shipCommand } from "../../team/remote/rules.ts";
import type { Pull } from "../../team/remote/state.ts";
import { findOpenTask, findTask } from "../../team/tasks/lookup.ts";
import { nextStep } from "../../team/tasks/next-step.ts";
import type { Task } from "../../team/tasks/task.ts";
import { pullOfTask } from "../../team/tracker/feedback.ts";
import { indent, oneLine, short } from "../../text.ts";
import type { Remote } from "./remote.ts";
import { requireNoSecrets, secretsInCommits } from "./secret-scan.ts";
import { answerTaskThreads } from "./threads.ts";
import { type Host, openHost } from "./upstream.ts";

export interface ForgeAccess extends Host {
  tip: string;
}

export async function openForge(session: Session): Promise<ForgeAccess> {
  const { base } = session;
  const { remote, forge } = await openHost(session);
  const tip = await remote.fetch(base.name);
  if (tip) return { remote, forge, tip };
  throw refusal("not-shipped", `${remote.name} does not have ${base.name} yet.`, `Run \`${shipCommand(session)}\`.`);
}

/** A task's branch may be rewritten between rounds, so the engine's own last push is replaced, and nobody else's. */
async function pushBranch(
  session: Session,
  { remote, tip }: ForgeAccess,
  task: string,
  branch: string,
  commit: string,
): Promise<void> {
  const { root } = session.team.project;
  const ref = `refs/heads/${branch}`;
  const [theirs] = await remote.read(ref);
  const ours = session.state.shipping.branches[task]?.commit;
  if (theirs === commit) return;
  if (theirs && theirs !== ours && !(await isAncestor(root, theirs, commit))) {
    const hint = `Merge them into the task's branch and submit it again, or drop them: \`git push ${remote.name} --delete ${branch}\`.`;
    throw refusal("branch-moved", `${branch} on ${remote.name} has commits that were not submitted here.`, hint);
  }
  await requireNoSecrets(
    session,
    await secretsInCommits(root, commit, [tip]),
    `Take each out of the commits of ${branch}, and submit it again.`,
  );
  await remote.push(commit, ref, { replacing: theirs });
}

/** Puts a task's submitted commit on the forge, under an open pull request. */
export async function propose(session: Session, forgeAccess: ForgeAccess, task: Task): Promise<Pull> {
  const { id, branch, submission } = task;
  if (!branch || !submission?.commit)
    throw refusal(
      "not-submitted",
      `${id} has no submitted commit to push.`,
      `Run \`${nextStep(session.state.roster, task).command}\`.`,
    );
  const earlier = pullOfTask(session.state, id);
  if (earlier && (await forgeAccess.forge.tracker.pull(earlier.number)).state !== "open") {
    const message = `${oneLine(earlier.url, 200)} is no longer open, and is not opened again.`;
    throw refusal(
      "pull-closed",
      message,
      `Run \`teamwork pr merge --task ${id}\`, or \`teamwork run\`, to take that in.`,
    );
  }
  const { commit } = submission;
  // As a code block, the note cannot mention people, close issues or run one of GitLab's slash commands.
  const note = indent(submission.note.slice(0, 20_000).replaceAll("\r", ""), "    ");
  const body = `${task.pr} by ${task.owner}, at ${short(commit)}. Land it with \`teamwork pr merge --pr ${task.pr}\`.\n\n${note}\n`;
  await pushBranch(session, forgeAccess, id, branch, commit);
  if (session.state.shipping.branches[id]?.commit !== commit) {
    // Before the push is on record, so that a failure here is made good by the next try.
    if (earlier) await forgeAccess.forge.tracker.describe(earlier.number, body);
    await session.commit(() => [{ type: "pr.pushed", task: id, branch, commit }]);
  }
  const pull = await forgeAccess.forge.openPull({
    head: branch,
    base: session.base.name,
    title: oneLine(`${id}: ${task.title}`, 200),
    body,
  });
  await session.commit(({ state }): TeamEvent[] =>
    state.past(id).some(({ event }) => event.type === "pr.hosted" && event.number === pull.number)
      ? []
      : [{ type: "pr.hosted", task: id, ...pull }],
  );
  return pull;
}

export async function openOnForge(session: Session, id: string): Promise<Pull & { host: string }> {
  const task = { ...findOpenTask(session.state, id) };
  requireNoRedLine(session.state, session.by, id);
  const forgeAccess = await openForge(session);
  const isProtected = await forgeAccess.forge.isProtected(session.base.name);
  const pull = await propose(session, forgeAccess, task);
  await answerTaskThreads(session, forgeAccess.forge, id);
  await session.commit((turn) => decideProtection(turn, isProtected));
  return { host: forgeAccess.forge.name, ...pull };
}

/** Deletes the pushed branches of the tasks that the remote's base now holds. Forges close a pull request with its branch. */
export async function retirePushedBranches(session: Session, remote: Remote, shipped: string): Promise<void> {
  for (const [task, { branch, commit }] of Object.entries(session.state.shipping.branches)) {
    const { mergeCommit } = findTask(session.state, task);
    if (!mergeCommit || !(await isAncestor(session.team.project.root, mergeCommit, shipped))) continue;
    await remote.remove(`refs/heads/${branch}`, commit);
    await session.commit(() => [{ type: "pr.retired", task }]);
  }
}
