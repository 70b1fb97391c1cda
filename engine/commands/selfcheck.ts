import { noteSubmitted } from "../agents/hosts/signs.ts";
import { commitChanges } from "../delivery/branches/commit.ts";
import { parseEvidence } from "../delivery/checks/evidence.ts";
import { tipAbout } from "../delivery/checks/text.ts";
import { selfcheck } from "../delivery/review/selfcheck.ts";
import { artifactPaths } from "../delivery/review/work.ts";
import { refusal } from "../failure.ts";
import { loweringsText } from "../team/bar/rules.ts";
import { decideCheckFailed } from "../team/review/submit.ts";
import { findTask } from "../team/tasks/lookup.ts";
import { oneLine, some } from "../text.ts";
import { command, f } from "./core/command.ts";
import { subjectFields } from "./parts/commit-fields.ts";
import { deliver, deliveredText, landIfApproved } from "./parts/landing.ts";

command({
  name: "selfcheck",
  summary: "Run a task's test, its verify command and the gates; if all pass, pin its commit and submit it",
  access: { effect: "runs", who: "anyone", from: "box" },
  forcible: true,
  args: ["task"],
  ownTask: true,
  input: () => ({
    task: f.ownTask(),
    commit: f.flag("first commit every change in its worktree; for a bug, also see --test fail before the fix"),
    ...subjectFields(),
    note: f.text("what you did and checked; it becomes the landing's body"),
    test: f.optional(
      f.shell(
        "a command that shows the work is right (default: the last that passed, or the task's --verify; a report needs none)",
      ),
    ),
    result: f.optional(f.choice(["pass", "fail"], "fail records that the work is not ready, and runs nothing")),
    outdates: f.optional(
      f.list(f.text(""), "for a quick brief: the earlier briefs' criteria and tests that it is meant to break"),
    ),
    unverified: f.unverified(),
    ...f.runFields(),
  }),
  prepare: async ({ commit, task, type, deliverable, subject, artifact }, session) =>
    // Once its job has begun, what is new in the worktree is that job's own doing.
    commit &&
    session.state.tasks.get(task)?.status === "doing" &&
    !session.state.tasks.get(task)?.report &&
    commitChanges(session, { task, type, deliverable, subject }, artifactPaths(session, artifact)),
  // A task that needs no review lands at once and loses its branch, so its job is not tied to the branch's tip.
  about: (input, session) =>
    session.state.tasks.get(input.task)?.exempt === undefined ? tipAbout(input, session) : Promise.resolve(undefined),
  run: ({ test, result, commit, type, deliverable, ...request }, session) =>
    deliver(session, request.task, async () => {
      const { task, note, fresh, subject } = request;
      if (result === "fail") {
        await session.commit((turn) => decideCheckFailed(turn, task, note));
        throw refusal(
          "selfcheck-failed",
          `Recorded that ${task} fails its self-check; it stays in doing.`,
          "Fix it, commit, and run the self-check again.",
        );
      }
      if (commit && !session.state.tasks.get(task)?.report)
        await commitChanges(session, { task, type, deliverable, subject }, artifactPaths(session, request.artifact));
      const runs = await selfcheck(session, {
        ...request,
        reproduces: commit,
        test: test === undefined ? undefined : parseEvidence(test),
      });
      noteSubmitted(session, task);
      const submitted = findTask(session.state, task);
      const { ignored } = submitted.submission ?? {};
      const landing = await landIfApproved(session, task, runs, { fresh });
      const notes = [
        ...loweringsText(submitted).map((text) => `It lowers the bar, and lands only if that is accepted. ${text}`),
        ...(ignored
          ? [
              `Git ignores ${oneLine(some(ignored))}, so that will not land. If the work needs it, commit it and submit again.`,
            ]
          : []),
      ];
      return { ...landing, notes: [...notes, ...landing.notes] };
    }),
  text: deliveredText,
});
