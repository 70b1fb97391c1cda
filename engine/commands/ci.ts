import { Exit } from "../failure.ts";
import { isUnderHost } from "../system/process/under-host.ts";
import type { CiResult } from "../team/remote/state.ts";
import { lines, short, table } from "../text.ts";
import { command, f } from "./core/command.ts";
import { HOST_WAIT_SECONDS } from "./core/execute.ts";

const MOST_JOBS = 30;

const CI_WORDS: Record<CiResult, string> = {
  green: "is green",
  red: "is RED",
  pending: "is still running",
  manual: "waits for a person to start a job",
  none: "has run no job",
};

command({
  name: "ci",
  summary: "Record the git host's CI result for the shipped base, job by job; a red run files a task",
  access: { effect: "changes", who: "anyone", from: "box" },
  input: () => ({
    wait: f.flag("keep asking until every job has ended"),
    timeout: f.optional(f.positive("the most seconds to wait, in place of RunTimeoutMinutes")),
  }),
  async run({ wait, timeout }, session) {
    const usual = isUnderHost(session.caller.env) ? HOST_WAIT_SECONDS : session.settings.RunTimeoutMinutes * 60;
    return (await import("../delivery/remote/ci.ts")).readCi(session, (timeout ?? (wait ? usual : 0)) * 1000);
  },
  exit: ({ result }) =>
    ({ green: Exit.yes, red: Exit.no, none: Exit.unanswered, pending: Exit.running, manual: Exit.waiting })[result],
  text: ({ host, commit, result, jobs, task, unshipped }) => {
    const rank = (job: (typeof jobs)[number]): number =>
      ["failed", "manual", "pending", "passed", "skipped"].indexOf(job.result);
    const shown = jobs.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_JOBS);
    return lines(
      `CI on ${host} ${CI_WORDS[result]} for ${short(commit)}.`,
      table(
        shown.map(({ name, result: outcome, url = "" }) => [
          "",
          outcome,
          name,
          outcome === "failed" || outcome === "manual" ? url : "",
        ]),
      ),
      jobs.length > shown.length && `  ${jobs.length - shown.length} more; --json lists all.`,
      task && `${task} is open to mend it: \`teamwork task show ${task}\`.`,
      result === "pending" && "Run `teamwork ci --wait`.",
      result === "manual" && "Start it on the host, then run `teamwork ci --wait`.",
      result === "none" && "That is not a pass. If the host has CI, run `teamwork ci --wait`.",
      unshipped && "The base has moved on since; `teamwork ship` pushes the rest.",
    );
  },
});
