import * as z from "zod/mini";
import { type ForgeClient, ForgeFailure, maybe, unlessHidden, yesOrNo } from "./client.ts";
import { type Forge, finding, matchesWildcard, SAMPLE_TAGS } from "./forge.ts";

const names = maybe(z.array(z.string()));
const anyItems = maybe(z.array(z.unknown()));
const toggle = maybe(z.object({ enabled: yesOrNo }));
const approvals = { required_approving_review_count: maybe(z.number()) };

const repository = z.object({ allow_squash_merge: yesOrNo, allow_merge_commit: yesOrNo, allow_rebase_merge: yesOrNo });
const classicRule = z.object({
  allow_force_pushes: toggle,
  allow_deletions: toggle,
  required_status_checks: maybe(z.object({ contexts: anyItems, checks: anyItems })),
  required_pull_request_reviews: maybe(z.object(approvals)),
});
const rule = z.object({
  type: z.string(),
  parameters: maybe(z.object({ ...approvals, allowed_merge_methods: names, required_status_checks: anyItems })),
});
const ruleset = z.object({
  id: z.number(),
  target: maybe(z.string()),
  enforcement: z.string(),
  conditions: maybe(z.object({ ref_name: maybe(z.object({ include: names, exclude: names })) })),
  rules: maybe(z.array(rule)),
});

type ClassicRule = z.infer<typeof classicRule>;

/** `null` where the branch has no classic rule, and nothing where the token may not see it. */
async function classicRuleOf(client: ForgeClient, path: string): Promise<ClassicRule | null | undefined> {
  const reading = client.get(path, classicRule).catch((error) => {
    if (error instanceof ForgeFailure && /branch not protected/i.test(error.said)) return null;
    throw error;
  });
  return unlessHidden(reading);
}

async function areTagsProtected(client: ForgeClient, repo: string): Promise<boolean> {
  const listed = await client.list(`${repo}/rulesets?targets=tag`, ruleset);
  const enforced = new Set<string>();
  for (const { id } of listed.filter(({ target, enforcement }) => target === "tag" && enforcement === "active")) {
    const { conditions, rules } = await client.get(`${repo}/rulesets/${id}`, ruleset);
    const named = (patterns: string[] | null | undefined, tag: string): boolean =>
      !!patterns?.some((pattern) => pattern === "~ALL" || matchesWildcard(pattern, `refs/tags/${tag}`));
    if (
      SAMPLE_TAGS.every(
        (tag) => named(conditions?.ref_name?.include, tag) && !named(conditions?.ref_name?.exclude, tag),
      )
    )
      for (const { type } of rules ?? []) enforced.add(type);
  }
  return enforced.has("deletion") && enforced.has("update");
}

/** GitHub enforces classic branch protection and rulesets together, so either can meet a rule. */
export async function githubPolicy(
  client: ForgeClient,
  repo: string,
  branch: string,
  flagged: boolean,
): ReturnType<Forge["policy"]> {
  const name = encodeURIComponent(branch);
  const merging = await client.get(repo, repository);
  const classic = flagged ? await classicRuleOf(client, `${repo}/branches/${name}/protection`) : null;
  // A plan or a server without rulesets refuses the question, and has none.
  const rules = (await unlessHidden(client.list(`${repo}/rules/branches/${name}`, rule))) ?? [];
  const tags = await unlessHidden(areTagsProtected(client, repo));

  const of = (type: string) => rules.filter((each) => each.type === type).map(({ parameters }) => parameters ?? {});
  const either = (byRuleset: boolean, byClassic: unknown): boolean | undefined =>
    byRuleset || (classic === undefined ? undefined : !!classic && !!byClassic);
  const allows = (method: string, setting: boolean | null | undefined): boolean | undefined =>
    of("pull_request").every(({ allowed_merge_methods: methods }) => methods?.includes(method) ?? true)
      ? (setting ?? undefined)
      : false;
  const [squash, ...others] = [
    allows("squash", merging.allow_squash_merge),
    allows("merge", merging.allow_merge_commit),
    allows("rebase", merging.allow_rebase_merge),
  ];
  const checks = classic?.required_status_checks;
  const unread = `${client.address.tokenAdvice}: this takes read access to the repository's administration.`;
  const inRuleset = (what: string): string => `In a ruleset for ${branch}, turn on "${what}".`;
  return {
    "protected-base": finding(flagged || rules.length > 0, `Add a ruleset for ${branch} under Settings > Rules.`),
    "no-force-push": finding(
      either(of("non_fast_forward").length > 0, !classic?.allow_force_pushes?.enabled),
      inRuleset("Block force pushes"),
      unread,
    ),
    "no-deletion": finding(
      either(of("deletion").length > 0, !classic?.allow_deletions?.enabled),
      inRuleset("Restrict deletions"),
      unread,
    ),
    "required-checks": finding(
      either(
        of("required_status_checks").some((each) => each.required_status_checks?.length),
        checks?.contexts?.length || checks?.checks?.length,
      ),
      inRuleset("Require status checks to pass"),
      unread,
    ),
    approval: finding(
      either(
        of("pull_request").some((each) => each.required_approving_review_count),
        classic?.required_pull_request_reviews?.required_approving_review_count,
      ),
      `In a ruleset for ${branch}, require a pull request with 1 approval.`,
      unread,
    ),
    "squash-only":
      of("merge_queue").length > 0
        ? finding(
            false,
            `${branch} has a merge queue, through which teamwork cannot land a task. Give each brief a pull request with \`run --pr\`, and queue that yourself.`,
          )
        : finding(
            squash === false || others.includes(true) ? false : others.includes(undefined) ? undefined : true,
            "Under Settings > General, allow squash merging only.",
            `${client.address.tokenAdvice}: merge settings are shown only to those who can push.`,
          ),
    "protected-tags": finding(
      tags,
      "Add a tag ruleset for v* that restricts updates and deletions.",
      "Rulesets are hidden from this token, or are not in this plan.",
    ),
  };
}
