import * as z from "zod/mini";
import type { JobResult } from "../../../team/remote/state.ts";
import type { ForgeAddress } from "./address.ts";
import { ForgeClient, mergeWhenReady, text, unlessHidden, yesOrNo } from "./client.ts";
import { type Forge, finding, matchesWildcard, SAMPLE_TAGS } from "./forge.ts";
import { giteaTracker } from "./gitea-tracker.ts";

const branchState = z.object({
  protected: z.boolean(),
  required_approvals: z.number(),
  enable_status_check: z.boolean(),
  effective_branch_protection_name: text,
});
const branchRule = z.object({ rule_name: z.string(), enable_force_push: yesOrNo });
const tagRule = z.object({ name_pattern: z.string() });
const repository = z.object({
  allow_squash_merge: z.boolean(),
  allow_merge_commits: z.boolean(),
  allow_rebase: z.boolean(),
  allow_rebase_explicit: z.boolean(),
  allow_fast_forward_only_merge: yesOrNo,
});
const commitStatus = z.object({
  id: z.number(),
  context: z.string(),
  status: z.string(),
  description: text,
  target_url: text,
});
const pull = z.object({
  number: z.number(),
  html_url: z.string(),
  head: z.object({ ref: z.string(), repo_id: z.number() }),
  base: z.object({ ref: z.string(), repo_id: z.number() }),
});

const RESULTS = new Map<string, JobResult>([
  ["success", "passed"],
  ["pending", "pending"],
  ["skipped", "skipped"],
]);

/** A pattern between slashes is a regular expression. One that only Go can read is taken to match nothing. */
function protectsTag(pattern: string, tag: string): boolean {
  try {
    return /^\/.+\/$/.test(pattern) ? new RegExp(pattern.slice(1, -1)).test(tag) : matchesWildcard(pattern, tag);
  } catch {
    return false;
  }
}

/** Forgejo keeps this part of Gitea's API. Neither has code scanning. */
export function gitea(address: ForgeAddress): Forge {
  const client = new ForgeClient("Gitea", address);
  const repo = `/repos/${address.repository}`;
  const stateOf = (branch: string) => client.get(`${repo}/branches/${encodeURIComponent(branch)}`, branchState);
  return {
    name: client.name,
    repository: address.repository,
    requireToken: () => client.requireToken(),
    tracker: giteaTracker(client, repo),
    isProtected: async (branch) => (await stateOf(branch)).protected,
    async policy(branch) {
      const { allow_squash_merge: squash, ...otherMerges } = await client.get(repo, repository);
      const state = await stateOf(branch);
      const rules = await unlessHidden(client.get(`${repo}/branch_protections`, z.array(branchRule)));
      const tags = await unlessHidden(client.get(`${repo}/tag_protections`, z.array(tagRule)));
      // They are listed by priority, and the first that matches holds.
      const rule =
        rules?.find(({ rule_name }) => rule_name === state.effective_branch_protection_name) ??
        rules?.find(({ rule_name }) => matchesWildcard(rule_name, branch));
      const unread = `${client.address.tokenAdvice}: this takes an administrator of the repository.`;
      const protect = `Add a rule for ${branch} under Settings > Branches.`;
      const inRule = (what: string): string => `In the rule for ${branch}, ${what}.`;
      return {
        "protected-base": finding(state.protected, protect),
        "no-force-push": finding(
          state.protected && rule && !rule.enable_force_push,
          inRule("disable force push"),
          unread,
        ),
        "no-deletion": finding(state.protected, protect),
        "required-checks": finding(state.enable_status_check, inRule("enable status checks")),
        approval: finding(state.required_approvals > 0, inRule("require 1 approval")),
        "squash-only": finding(
          squash && !Object.values(otherMerges).includes(true),
          "Under Settings > Repository, allow only the squash commit style.",
        ),
        "protected-tags": finding(
          tags && SAMPLE_TAGS.every((tag) => tags.some(({ name_pattern }) => protectsTag(name_pattern, tag))),
          "Protect v* under Settings > Tags.",
          unread,
        ),
      };
    },
    async jobs(commit) {
      // The combined status is paged with no sign of a next page, so the latest of each is taken from the full history.
      const history = await client.list(`${repo}/commits/${commit}/statuses?sort=leastindex`, commitStatus);
      const latest = new Map(history.sort((a, b) => a.id - b.id).map((status) => [status.context, status]));
      return [...latest.values()].map(({ context, status, description, target_url }) => ({
        name: context,
        result: RESULTS.get(status) ?? "failed",
        url: target_url
          ? URL.canParse(target_url)
            ? target_url
            : new URL(address.api).origin + target_url
          : undefined,
        log: async () => description ?? "",
      }));
    },
    async openPull(proposal) {
      const open = (await client.list(`${repo}/pulls?state=open`, pull)).find(
        ({ head, base }) => head.ref === proposal.head && base.ref === proposal.base && head.repo_id === base.repo_id,
      );
      const { number, html_url } = open ?? (await client.send("POST", `${repo}/pulls`, proposal, pull));
      return { number, url: html_url };
    },
    squashMerge({ number }, { commit: head_commit_id, subject, body, isWanted }) {
      const request = { Do: "squash", head_commit_id, MergeTitleField: subject, MergeMessageField: body };
      const merge = () => client.send("POST", `${repo}/pulls/${number}/merge`, request, z.unknown());
      return mergeWhenReady(isWanted, merge, ({ said }) => /try again later/i.test(said));
    },
  };
}
