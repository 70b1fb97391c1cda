import { refusal } from "../../failure.ts";
import { type CommitDraft, commitDetached, commitStyleOf } from "../../project/commit-style.ts";
import { runEnvironment } from "../../project/environment.ts";
import type { Session } from "../../project/session.ts";
import { changesBetween } from "../../system/git/changes.ts";
import { hasCommitHooks } from "../../system/git/commit.ts";
import { git, gitList } from "../../system/git/git.ts";
import { findRevision } from "../../system/git/revisions.ts";
import { type Approved, firstSubmission } from "../../team/landing/rules.ts";
import { selfcheckCommand } from "../../team/tasks/next-step.ts";
import type { Submission, Task } from "../../team/tasks/task.ts";
import { some } from "../../text.ts";
import { withCleanCheckout } from "../checks/clean-checkout.ts";
import { landingMessage, wordsAbout } from "./message.ts";

function logOf(root: string, format: string, { from, commit }: Submission): Promise<string[]> {
  const own = ["--reverse", "--no-merges", "--ignore-missing", `${commit}`, `^${from}`];
  return gitList(root, ["log", "-z", "--no-show-signature", `--format=${format}`, ...own]);
}

export async function draftLanding({ team, state, settings, base }: Session, task: Approved): Promise<CommitDraft> {
  const { project } = team;
  const { from = "", commit = "" } = task.submission;
  const first = firstSubmission(state, task);
  const [style, subjects, messages, changes] = await Promise.all([
    commitStyleOf(project, settings),
    logOf(project.root, "%s", first),
    logOf(project.root, "%B", task.submission),
    changesBetween(project.root, from, commit),
  ]);
  const [paths, about] = [changes.map(({ path }) => path), wordsAbout(state, task, base.name)];
  return landingMessage(task, {
    style,
    subjects,
    messages,
    paths,
    about,
    note: first.note,
    ledgerId: state.origin.ledgerId,
  });
}

/**
 * Shows the project's hooks the commit that a submission would land as, while its author can still mend what they
 * refuse. Gives the subject that they took.
 */
export async function tryHooks(
  session: Session,
  task: Task,
  submission: Submission,
  isGiven: boolean,
): Promise<string | undefined> {
  const { team } = session;
  const from = await findRevision(team.project.root, submission.from ?? "");
  if (!from || task.merges || !(await hasCommitHooks(team.project, /^(pre|commit)/))) return submission.subject;
  const approval = { seq: team.head.seq, hash: "0".repeat(64) };
  const draft = await draftLanding(session, {
    ...task,
    submission: { ...submission, at: "" },
    approval,
    passes: ["reviewer"],
  });
  const subjects = isGiven ? draft.subjects.slice(0, 1) : draft.subjects;
  return withCleanCheckout(session, from, async (checkout) => {
    const { path } = checkout;
    await git(path, ["read-tree", "--reset", "-u", submission.tree]);
    checkout.assume({ commit: from.commit, tree: submission.tree });
    await checkout.requirePrepared(task.id);
    const options = { env: runEnvironment(team, path), isTrial: true };
    const { ok, output, subject } = await commitDetached(team.project, path, task, { ...draft, subjects }, options);
    const again = selfcheckCommand(task);
    if (!ok)
      throw refusal(
        "commit-refused",
        `A commit hook refuses ${task.id} as it would land ("${subject}"), so it is back in doing.`,
        `Mend what it reports, and run \`${again}\`. For another subject add --subject "<subject>". A trailer comes from your commits: \`git commit --amend --no-edit --signoff\`.`,
      ).with({ detail: output });
    const changed = await changesBetween(path, submission.tree, (await findRevision(path, "HEAD"))?.tree ?? "");
    if (changed.length === 0) return subject;
    throw refusal(
      "commit-refused",
      `A commit hook changes ${some(changed.map((each) => each.path))}, and only what was reviewed may land, so ${task.id} is back in doing.`,
      `Run that hook's tool on them, and run \`${again}\`.`,
    );
  });
}
