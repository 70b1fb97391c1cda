import * as z from "zod/mini";
import type { JobResult } from "../../../team/remote/state.ts";
import { lines } from "../../../text.ts";
import { type ForgeClient, ForgeFailure, maybe, text, unless } from "./client.ts";
import type { ForgeCiJob } from "./forge.ts";

const progress = z.object({ id: z.number(), name: text, status: text, conclusion: text, html_url: text });
const checkRun = z.extend(progress, {
  app: maybe(z.object({ slug: text })),
  check_suite: maybe(z.object({ id: z.number() })),
  output: maybe(z.object({ title: text, summary: text, text })),
});
const workflowRun = z.extend(progress, {
  id: maybe(z.number()),
  check_suite_id: maybe(z.number()),
  event: text,
  path: text,
});
const commitStatus = z.object({ context: z.string(), state: z.string(), description: text, target_url: text });

type CheckRun = z.infer<typeof checkRun>;
type WorkflowRun = z.infer<typeof workflowRun>;

const ACTIONS = "github-actions";

function resultOf({ status, conclusion }: { status?: string | null; conclusion?: string | null }): JobResult {
  if (status !== "completed") return "pending";
  if (conclusion === "success") return "passed";
  return conclusion === "skipped" || conclusion === "neutral" ? "skipped" : "failed";
}

/** A job's log goes on with its clean-up steps, after the error that matters. */
function upToLastError(log: string): string {
  const end = log.indexOf("\n", log.lastIndexOf("##[error]"));
  return (log.includes("##[error]") && end >= 0 ? log.slice(0, end) : log).replace(
    /^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z /gm,
    "",
  );
}

/** The newest under each name, where the order of the list is not promised. */
function newestOf<T extends { id?: number | null }>(all: readonly T[], nameOf: (each: T) => unknown[]): T[] {
  const newest = new Map(
    all.toSorted((a, b) => (a.id ?? 0) - (b.id ?? 0)).map((each) => [JSON.stringify(nameOf(each)), each]),
  );
  return all.filter((each) => newest.get(JSON.stringify(nameOf(each))) === each);
}

/** These run on whatever commit the branch is at, and say nothing of it. */
function isBystander({ event, path }: WorkflowRun): boolean {
  return (
    event === "schedule" ||
    /^(issues|issue_comment|discussion)/.test(event ?? "") ||
    Boolean(path?.startsWith("dynamic/dependabot/"))
  );
}

/** A fine-grained token cannot call the Checks API, and is shown each workflow's jobs instead. */
async function checksOf(
  client: ForgeClient,
  repo: string,
  commit: string,
  workflows?: readonly WorkflowRun[],
): Promise<CheckRun[]> {
  try {
    return await client.list(`${repo}/commits/${commit}/check-runs`, checkRun, "check_runs");
  } catch (error) {
    if (!(error instanceof ForgeFailure) || error.status !== 403 || !workflows) throw error;
    const checks: CheckRun[] = [];
    for (const { id, check_suite_id } of workflows) {
      const jobs = await client.list(`${repo}/actions/runs/${id}/jobs`, progress, "jobs");
      checks.push(...jobs.map((job) => ({ ...job, app: { slug: ACTIONS }, check_suite: { id: check_suite_id ?? 0 } })));
    }
    return checks;
  }
}

export async function githubJobs(client: ForgeClient, repo: string, commit: string): Promise<ForgeCiJob[]> {
  // Workflows come first: one that has finished by then has all its jobs in the later reading.
  const all = await unless([404], client.list(`${repo}/actions/runs?head_sha=${commit}`, workflowRun, "workflow_runs"));
  const workflows =
    all && newestOf(all, ({ path, name, event }) => [path, name, event]).filter((run) => !isBystander(run));
  const passedOver = (all ?? []).filter((run) => !workflows?.includes(run)).map((run) => run.check_suite_id);
  const found = await checksOf(client, repo, commit, workflows);
  const checks = newestOf(
    found.filter(({ check_suite }) => !check_suite || !passedOver.includes(check_suite.id)),
    ({ name, app, check_suite }) => [name, app?.slug === ACTIONS ? check_suite?.id : app?.slug],
  );
  const statuses = await client.list(`${repo}/commits/${commit}/status`, commitStatus, "statuses");
  // List a workflow itself if none of its jobs shows its result: it has yet to start the next, or could start none.
  const silent = (workflows ?? []).filter(
    (run) =>
      ["pending", "failed"].includes(resultOf(run)) &&
      !checks.some((check) => check.check_suite?.id === run.check_suite_id && resultOf(check) === resultOf(run)),
  );
  const jobOf = (run: CheckRun | WorkflowRun): ForgeCiJob => ({
    name: run.name ?? "workflow",
    result: resultOf(run),
    url: run.html_url ?? undefined,
  });
  return [
    ...checks.map((check) => ({
      ...jobOf(check),
      log: async () =>
        check.app?.slug === ACTIONS
          ? upToLastError(await client.tail(`${repo}/actions/jobs/${check.id}/logs`))
          : lines(check.output?.title, check.output?.summary, check.output?.text),
    })),
    ...silent.map(jobOf),
    ...statuses.map(
      ({ context, state, description, target_url }): ForgeCiJob => ({
        name: context,
        result: state === "success" ? "passed" : state === "pending" ? "pending" : "failed",
        url: target_url ?? undefined,
        log: async () => description ?? "",
      }),
    ),
  ];
}
