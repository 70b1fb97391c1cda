import * as z from "zod/mini";
import { type Alert, FORGE, type JobResult } from "../../../team/remote/state.ts";
import { lines, oneLine } from "../../../text.ts";
import type { ForgeAddress } from "./address.ts";
import { ForgeClient, ForgeFailure, maybe, mergeWhenReady, text, unless } from "./client.ts";
import type { Forge, ForgeCiJob } from "./forge.ts";
import { githubPolicy } from "./github-policy.ts";

const progress = { name: text, status: text, conclusion: text, html_url: text };
const checkRun = z.object({
  ...progress,
  id: z.number(),
  app: maybe(z.object({ slug: text })),
  check_suite: maybe(z.object({ id: z.number() })),
  output: maybe(z.object({ title: text, summary: text, text })),
});
const workflowRun = z.object({ ...progress, check_suite_id: maybe(z.number()) });
const commitStatus = z.object({ context: z.string(), state: z.string(), description: text, target_url: text });
const pull = z.object({ number: z.number(), html_url: z.string() });
const alert = z.object({
  number: z.int(),
  html_url: text,
  rule: z.object({ id: text, severity: text, security_severity_level: text, description: text }),
  most_recent_instance: maybe(
    z.object({
      message: maybe(z.object({ text })),
      location: maybe(z.object({ path: text, start_line: maybe(z.number()) })),
    }),
  ),
});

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

async function jobsOf(client: ForgeClient, repo: string, commit: string): Promise<ForgeCiJob[]> {
  // Workflows come first: one that has finished by then has all its jobs in the later reading.
  const workflows = await unless(
    [404],
    client.list(`${repo}/actions/runs?head_sha=${commit}`, workflowRun, "workflow_runs"),
  );
  const checks = await client.list(`${repo}/commits/${commit}/check-runs`, checkRun, "check_runs");
  const statuses = await client.list(`${repo}/commits/${commit}/status`, commitStatus, "statuses");
  // List a workflow itself if none of its jobs shows its result: it has yet to start the next, or could start none.
  const silent = (workflows ?? []).filter(
    (run) =>
      ["pending", "failed"].includes(resultOf(run)) &&
      !checks.some((check) => check.check_suite?.id === run.check_suite_id && resultOf(check) === resultOf(run)),
  );
  const jobOf = (run: z.infer<typeof checkRun | typeof workflowRun>): ForgeCiJob => ({
    name: run.name ?? "workflow",
    result: resultOf(run),
    url: run.html_url ?? undefined,
  });
  return [
    ...checks.map((check) => ({
      ...jobOf(check),
      log: async () =>
        check.app?.slug === "github-actions"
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

async function alertsOf(client: ForgeClient, repo: string, branch: string): Promise<Alert[]> {
  const ref = `ref=${encodeURIComponent(`refs/heads/${branch}`)}`;
  const [latest] = await client.get(
    `${repo}/code-scanning/analyses?${ref}&per_page=1`,
    z.array(z.object({ error: text })),
  );
  if (!latest || latest.error) {
    const message = latest
      ? `GitHub's last analysis of ${branch} failed: ${oneLine(latest.error ?? "", 200)}`
      : `GitHub has no analysis of ${branch}.`;
    throw new ForgeFailure(message, "Set up code scanning in the repository's security settings, and let it run.");
  }
  const found = await client.list(`${repo}/code-scanning/alerts?state=open&${ref}`, alert);
  return found.map(({ number, html_url, rule, most_recent_instance: at }) => ({
    id: `${FORGE}-${number}`,
    rule: rule.id ?? "an alert",
    // An alert blocks if either its security level or its plain severity is high enough.
    severity:
      [rule.security_severity_level, rule.severity].find((level) => /^(critical|high|error)$/.test(level ?? "")) ??
      "lesser",
    message: oneLine(at?.message?.text ?? rule.description ?? "", 500),
    path: at?.location?.path ?? undefined,
    line: at?.location?.start_line ?? undefined,
    url: html_url ?? undefined,
  }));
}

export function github(address: ForgeAddress): Forge {
  const client = new ForgeClient("GitHub", address, {
    accept: "application/vnd.github+json",
    "x-github-api-version": "2022-11-28",
  });
  const repo = `/repos/${address.repository}`;
  const isProtected = async (branch: string): Promise<boolean> =>
    (await client.get(`${repo}/branches/${encodeURIComponent(branch)}`, z.object({ protected: z.boolean() })))
      .protected;
  return {
    name: client.name,
    isProtected,
    policy: async (branch) => githubPolicy(client, repo, branch, await isProtected(branch)),
    jobs: (commit) => jobsOf(client, repo, commit),
    async openPull(proposal) {
      const query = new URLSearchParams({
        state: "open",
        head: `${address.repository.split("/")[0]}:${proposal.head}`,
        base: proposal.base,
      });
      const [open] = await client.list(`${repo}/pulls?${query}`, pull);
      const { number, html_url } = open ?? (await client.send("POST", `${repo}/pulls`, proposal, pull));
      return { number, url: html_url };
    },
    squashMerge({ number }, { commit: sha, subject, body, isWanted }) {
      const request = { merge_method: "squash", sha, commit_title: subject, commit_message: body };
      const merge = () => client.send("PUT", `${repo}/pulls/${number}/merge`, request, z.unknown());
      return mergeWhenReady(isWanted, merge, ({ said }) => /try the merge again/i.test(said));
    },
    scanning: {
      alerts: (branch) => alertsOf(client, repo, branch),
      async dismiss(number, reason) {
        const dismissed_reason = /false (positive|alarm)/i.test(reason) ? "false positive" : "won't fix";
        await client.send(
          "PATCH",
          `${repo}/code-scanning/alerts/${number}`,
          { state: "dismissed", dismissed_reason, dismissed_comment: oneLine(reason, 280) },
          z.object({ state: z.literal("dismissed") }),
        );
      },
    },
  };
}
