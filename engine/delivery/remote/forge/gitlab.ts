import * as z from "zod/mini";
import { type Alert, FORGE, type JobResult } from "../../../team/remote/state.ts";
import { oneLine } from "../../../text.ts";
import type { ForgeAddress } from "./address.ts";
import { ForgeClient, ForgeFailure, maybe, mergeWhenReady, text, unless, unlessHidden, yesOrNo } from "./client.ts";
import { type Forge, type ForgeCiJob, finding, matchesWildcard, SAMPLE_TAGS } from "./forge.ts";
import { gitlabTracker } from "./gitlab-tracker.ts";

const named = z.object({ name: z.string() });
const settings = z.object({ merge_method: text, squash_option: text, only_allow_merge_if_pipeline_succeeds: yesOrNo });
const branchRule = z.extend(named, { allow_force_push: z.boolean() });
const approvalSettings = z.object({ merge_requests_author_approval: yesOrNo });
const approvalRule = z.object({
  rule_type: text,
  applies_to_all_protected_branches: yesOrNo,
  approvals_required: z.number(),
  protected_branches: maybe(z.array(named)),
});
const pipeline = z.object({ id: z.number(), status: z.string(), web_url: text, source: text, sha: text, ref: text });
const job = z.extend(pipeline, {
  name: z.string(),
  allow_failure: yesOrNo,
  artifacts: maybe(z.array(z.object({ file_type: text }))),
});
const mergeRequest = z.object({ iid: z.number(), web_url: z.string() });
const located = z.object({ location: maybe(z.object({ file: text, start_line: maybe(z.number()) })) });
const vulnerability = z.object({
  id: z.int(),
  title: z.string(),
  state: z.string(),
  severity: z.string(),
  resolved_on_default_branch: yesOrNo,
  finding: maybe(
    z.object({
      raw_metadata: maybe(
        z.pipe(
          z.transform((json: unknown): unknown => (json ? JSON.parse(String(json)) : {})),
          located,
        ),
      ),
    }),
  ),
});

const SECURITY_REPORT =
  /^(sast|dast|secret_detection|dependency_scanning|container_scanning|(api|coverage)_fuzzing|cyclonedx|sarif)$/;
/** These ask for an approval only where an owned file changes or a report objects. */
const CONDITIONAL_RULES = ["code_owner", "report_approver"];
const UNSETTLED = ["unchecked", "checking", "preparing", "approvals_syncing"];

function resultOf({ status, allow_failure }: { status: string; allow_failure?: boolean | null }): JobResult {
  if (status === "success") return "passed";
  if (status === "failed" || status === "canceled") return allow_failure ? "skipped" : "failed";
  if (status === "manual") return allow_failure ? "skipped" : "manual";
  return status === "skipped" ? "skipped" : "pending";
}

/** A pipeline from a schedule or a trigger may run other jobs altogether, so one that the commit set off counts first. */
async function pipelineOf(client: ForgeClient, project: string, commit: string, branch: string, pull?: number) {
  const request =
    pull && (await client.get(`${project}/merge_requests/${pull}`, z.object({ head_pipeline: maybe(pipeline) })));
  const own = request ? request.head_pipeline : undefined;
  if (own?.sha === commit) return own;
  // One for merged results runs on a merge of the commit.
  const merge = own?.ref?.endsWith("/merge")
    ? await client.get(`${project}/repository/commits/${own.sha}`, z.object({ parent_ids: z.array(z.string()) }))
    : undefined;
  if (merge?.parent_ids.includes(commit)) return own;
  const all = await client.list(`${project}/pipelines?${new URLSearchParams({ sha: commit, ref: branch })}`, pipeline);
  return (
    all.find(({ source }) => /^(push|merge_request_event|external)$/.test(source ?? "")) ??
    all.find(({ source }) => source !== "schedule")
  );
}

async function jobsOf(
  client: ForgeClient,
  project: string,
  commit: string,
  branch: string,
  pull?: number,
): Promise<ForgeCiJob[]> {
  const newest = await pipelineOf(client, project, commit, branch, pull);
  if (!newest) return [];
  const found = await client.list(`${project}/pipelines/${newest.id}/jobs`, job);
  const jobs = found.map(
    (each): ForgeCiJob => ({
      name: each.name,
      // What follows a blocking manual job is not running either.
      result: newest.status === "manual" && each.status === "created" ? "skipped" : resultOf(each),
      url: each.web_url ?? undefined,
      log: async () =>
        (await client.tail(`${project}/jobs/${each.id}/trace`)).replace(/section_(start|end):\d+:\S{1,500}\r/g, ""),
    }),
  );
  // The pipeline's own status also covers downstream pipelines, external checks and a broken configuration.
  const whole = resultOf(newest);
  return jobs.some(({ result }) => result === whole)
    ? jobs
    : [...jobs, { name: "pipeline", result: whole, url: newest.web_url ?? undefined }];
}

async function policyOf(client: ForgeClient, project: string, branch: string): ReturnType<Forge["policy"]> {
  const { squash_option, only_allow_merge_if_pipeline_succeeds: checked } = await client.get(project, settings);
  const isProtected = await isBranchProtected(client, project, branch);
  const rules = await unlessHidden(client.list(`${project}/protected_branches`, branchRule));
  const tags = await unlessHidden(client.list(`${project}/protected_tags`, named));
  const approvalRules = await unlessHidden(client.list(`${project}/approval_rules`, approvalRule));
  const approvals = await unlessHidden(client.get(`${project}/approvals`, approvalSettings));

  const covers = ({ name }: { name: string }): boolean => matchesWildcard(name, branch);
  const needsApproval = approvalRules?.some(
    ({ rule_type, approvals_required, applies_to_all_protected_branches: ifProtected, protected_branches: on }) =>
      approvals_required > 0 &&
      !CONDITIONAL_RULES.includes(rule_type ?? "") &&
      (ifProtected ? isProtected : !on?.length || on.some(covers)),
  );
  const unread = `${client.address.tokenAdvice}: this takes the Maintainer role.`;
  const protect = `Protect ${branch} under Settings > Repository > Branch rules.`;
  return {
    "protected-base": finding(isProtected, protect),
    // Where several rules match, the most permissive one holds.
    "no-force-push": finding(
      isProtected && rules?.filter(covers).every((rule) => !rule.allow_force_push),
      `Turn off "Allowed to force push" in every rule that matches ${branch}.`,
      unread,
    ),
    "no-deletion": finding(isProtected, protect),
    "required-checks": finding(
      checked ?? undefined,
      'Under Settings > Merge requests, turn on "Pipelines must succeed".',
      unread,
    ),
    approval: finding(
      needsApproval && approvals && !approvals.merge_requests_author_approval,
      "Under Settings > Merge requests, require 1 approval and prevent approval by the author.",
      "GitLab Free has no required approvals; on Premium and Ultimate, reading them takes the Maintainer role.",
    ),
    "squash-only": finding(
      squash_option ? squash_option === "always" : undefined,
      'Under Settings > Merge requests, set squashing to "Require".',
      unread,
    ),
    "protected-tags": finding(
      tags && SAMPLE_TAGS.every((tag) => tags.some(({ name }) => matchesWildcard(name, tag))),
      "Protect v* under Settings > Repository > Protected tags.",
      unread,
    ),
  };
}

async function isBranchProtected(client: ForgeClient, project: string, branch: string): Promise<boolean> {
  const path = `${project}/repository/branches/${encodeURIComponent(branch)}`;
  return (await client.get(path, z.object({ protected: z.boolean() }))).protected;
}

async function alertsOf(client: ForgeClient, project: string, branch: string): Promise<Alert[]> {
  const all = await unless([403], client.list(`${project}/vulnerabilities`, vulnerability));
  if (!all) {
    const hint = `${client.address.tokenAdvice}; on another tier, add Scanners to Settings.json and run \`teamwork scan\`.`;
    throw new ForgeFailure(
      "GitLab shows vulnerabilities only on Ultimate, to those who may see its security dashboard.",
      hint,
    );
  }
  const { default_branch } = await client.get(project, z.object({ default_branch: text }));
  if (default_branch !== branch)
    throw new ForgeFailure(
      `GitLab tracks vulnerabilities on its default branch, which is not ${branch}.`,
      "Add Scanners to Settings.json, and run `teamwork scan`.",
    );
  const open = all.filter(
    ({ state, resolved_on_default_branch: gone }) => !gone && state !== "dismissed" && state !== "resolved",
  );
  if (open.length === 0) await requireScanned(client, project, branch);
  return open.map(({ id, title, severity, finding: found }) => ({
    id: `${FORGE}-${id}`,
    rule: oneLine(title, 100),
    severity: severity.toLowerCase(),
    message: oneLine(title, 500),
    path: found?.raw_metadata?.location?.file ?? undefined,
    line: found?.raw_metadata?.location?.start_line ?? undefined,
  }));
}

/** The list is just as empty for a project that nothing scans. */
async function requireScanned(client: ForgeClient, project: string, branch: string): Promise<void> {
  const query = new URLSearchParams({ ref: branch, scope: "finished", per_page: "5" });
  for (const { id } of await client.get(`${project}/pipelines?${query}`, z.array(pipeline))) {
    const jobs = await client.list(`${project}/pipelines/${id}/jobs`, job);
    if (jobs.some(({ artifacts }) => artifacts?.some(({ file_type }) => SECURITY_REPORT.test(file_type ?? "")))) return;
  }
  throw new ForgeFailure(
    `no recent pipeline of ${branch} on GitLab has a security report.`,
    "Add a scanner to .gitlab-ci.yml, and let it run.",
  );
}

export function gitlab(address: ForgeAddress): Forge {
  const client = new ForgeClient("GitLab", address);
  const project = `/projects/${encodeURIComponent(address.repository)}`;
  return {
    name: client.name,
    repository: address.repository,
    requireToken: () => client.requireToken(),
    tracker: gitlabTracker(client, project),
    isProtected: (branch) => isBranchProtected(client, project, branch),
    policy: (branch) => policyOf(client, project, branch),
    jobs: (commit, branch, pull) => jobsOf(client, project, commit, branch, pull),
    async openPull({ head, base, title, body }) {
      const branches = { source_branch: head, target_branch: base };
      const path = `${project}/merge_requests`;
      const [open] = await client.list(
        `${path}?${new URLSearchParams({ state: "opened", ...branches })}`,
        mergeRequest,
      );
      const wanted = { ...branches, title, description: body, squash: true };
      const { iid, web_url } = open ?? (await client.send("POST", path, wanted, mergeRequest));
      return { number: iid, url: web_url };
    },
    async squashMerge({ number }, { commit: sha, subject, body, isWanted }) {
      const request = `${project}/merge_requests/${number}`;
      const message = `${subject}\n\n${body}`;
      // Unless it fast-forwards, GitLab puts a merge commit over the squash, and that is the one with the merged tree.
      const { merge_method } = await client.get(project, settings);
      const messages =
        merge_method === "ff"
          ? { squash_commit_message: message }
          : { squash_commit_message: subject, merge_commit_message: message };
      await mergeWhenReady(
        isWanted,
        () => client.send("PUT", `${request}/merge`, { sha, squash: true, ...messages }, z.unknown()),
        async (failure) => {
          if (![405, 406, 409, 422].includes(failure.status)) return false;
          const why =
            (await client.get(request, z.object({ detailed_merge_status: text }))).detailed_merge_status ?? "";
          // The refusal itself never says why.
          failure.message += ` (${oneLine(why, 40)})`;
          return UNSETTLED.includes(why) || (why === "mergeable" && failure.status !== 422);
        },
      );
    },
    scanning: {
      alerts: (branch) => alertsOf(client, project, branch),
      async dismiss(number) {
        await unless([304], client.send("POST", `/vulnerabilities/${number}/dismiss`, {}, z.unknown()));
      },
    },
  };
}
