import * as z from "zod/mini";
import { type Alert, FORGE } from "../../../team/remote/state.ts";
import { oneLine } from "../../../text.ts";
import type { ForgeAddress } from "./address.ts";
import { ForgeClient, ForgeFailure, maybe, mergeWhenReady, text } from "./client.ts";
import type { Forge } from "./forge.ts";
import { githubJobs } from "./github-ci.ts";
import { githubPolicy } from "./github-policy.ts";
import { githubTracker } from "./github-tracker.ts";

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
    repository: address.repository,
    requireToken: () => client.requireToken(),
    tracker: githubTracker(client, repo),
    isProtected,
    policy: async (branch) => githubPolicy(client, repo, branch, await isProtected(branch)),
    jobs: (commit) => githubJobs(client, repo, commit),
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
