import { describe, expect, test } from "vitest";
import { gitea } from "../../../engine/delivery/remote/forge/gitea.ts";
import { github } from "../../../engine/delivery/remote/forge/github.ts";
import { gitlab } from "../../../engine/delivery/remote/forge/gitlab.ts";
import { ciResultOf } from "../../../engine/team/remote/rules.ts";
import { reply, serve, TOKEN } from "./host.ts";

const REPO = "/repos/acme/shop";
const PROJECT = "/projects/acme%2Fshop";
const MERGE = { commit: "abc", isWanted: async () => true, subject: "feat: work", body: "Teamwork-Task: T-0001" };
const PROPOSAL = { head: "topic", base: "main", title: "T-0001: Work", body: "Done." };

async function on(adapter, routes) {
  const host = await serve(routes);
  return {
    ...host,
    forge: adapter({
      kind: adapter.name,
      api: host.url,
      repository: "acme/shop",
      token: TOKEN,
      tokenAdvice: "Check it",
    }),
  };
}

const statuses = (policy) => Object.fromEntries(Object.entries(policy).map(([rule, { status }]) => [rule, status]));
const kinds = (policy) => [...new Set(Object.values(statuses(policy)))];
const exclusively =
  (...answers) =>
  () =>
    answers.shift();

describe("any host", () => {
  const branch = `GET ${REPO}/branches/main`;

  test("a redirect to another origin is followed without the token, and never with a write", async () => {
    const other = await serve({ "GET /moved": { protected: true } });
    const moved = reply(307, "", { location: `${other.url}/moved` });
    const { forge, requests } = await on(github, { [branch]: moved, [`PUT ${REPO}/pulls/1/merge`]: moved });
    expect(await forge.isProtected("main")).toBe(true);
    await expect(forge.squashMerge({ number: 1 }, MERGE)).rejects.toThrow("answered 307");
    expect(requests[0].headers.authorization).toBe(`Bearer ${TOKEN}`);
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test("a paging link gives its query, and never its host", async () => {
    const other = await serve();
    const alert = (number) => ({ number, rule: { id: "js/xss", severity: "error" } });
    const { forge } = await on(github, {
      [`GET ${REPO}/code-scanning/analyses`]: [{ error: "" }],
      [`GET ${REPO}/code-scanning/alerts`]: ({ query }) =>
        query.after === "a"
          ? [alert(2)]
          : reply(200, [alert(1)], {
              link: `<${other.url}/x?page=0>; rel="prev", <${other.url}/x?after=a>; rel="next"`,
            }),
    });
    expect((await forge.scanning.alerts("main")).map(({ id }) => id)).toEqual(["host-1", "host-2"]);
    expect(other.requests).toEqual([]);
  });

  test("a short rate limit and a server's stumble are waited out", async () => {
    const { forge } = await on(github, {
      [branch]: exclusively(reply(429, "", { "retry-after": "0" }), reply(502), { protected: false }),
    });
    expect(await forge.isProtected("main")).toBe(false);
  });

  test.each([
    [reply(403, {}, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "99999999999" }), "rate limit is reached"],
    [reply(403, { message: "You have exceeded a secondary rate limit." }), "rate limit is reached"],
    [reply(401, { message: `Bad credentials: ${TOKEN}` }), "Bad credentials: [secret]"],
    [reply(200, "<html>Sign in</html>"), "not what its API describes"],
    [reply(204), "not what its API describes"],
  ])("a reply that answers nothing is unreadable (%#)", async (answer, words) => {
    const { forge } = await on(github, { [branch]: answer });
    await expect(forge.isProtected("main")).rejects.toMatchObject({
      exit: 2,
      code: "unreadable",
      message: expect.stringContaining(words),
    });
  });
});

describe("GitHub", () => {
  const ci = (check_runs, workflow_runs = [], statusList = []) => ({
    [`GET ${REPO}/actions/runs`]: { workflow_runs },
    [`GET ${REPO}/commits/abc/check-runs`]: { check_runs },
    [`GET ${REPO}/commits/abc/status`]: { state: "pending", statuses: statusList },
  });
  const check = (conclusion) => ({ id: 1, name: "test", status: "completed", conclusion, check_suite: { id: 5 } });
  const workflow = (status, conclusion) => ({ name: "CI", status, conclusion, check_suite_id: 5 });

  test.each([
    ["none", ci([])],
    ["none", ci([check("skipped")])],
    ["green", ci([check("success"), { ...check("neutral"), name: "lint" }], [workflow("completed", "success")])],
    ["pending", ci([check("success")], [workflow("in_progress", null)])],
    ["red", ci([check("cancelled")])],
    ["green", ci([{ ...check("success"), id: 2 }, check("cancelled")])],
    [
      "green",
      ci(
        [check("cancelled"), { ...check("success"), id: 2, check_suite: { id: 6 }, app: { slug: "github-actions" } }],
        [
          { ...workflow("completed", "success"), id: 2, check_suite_id: 6 },
          { ...workflow("completed", "cancelled"), id: 1 },
        ],
      ),
    ],
    [
      "none",
      ci(
        [check("failure")],
        [{ ...workflow("completed", "failure"), event: "dynamic", path: "dynamic/dependabot/dependabot-updates" }],
      ),
    ],
    [
      "red",
      {
        ...ci([], [{ ...workflow("completed", "success"), id: 9 }]),
        [`GET ${REPO}/commits/abc/check-runs`]: reply(403, {
          message: "Resource not accessible by personal access token",
        }),
        [`GET ${REPO}/actions/runs/9/jobs`]: { jobs: [check("failure")] },
      },
    ],
    ["red", ci([], [workflow("completed", "startup_failure")])],
    ["red", ci([check("success")], [], [{ context: "jenkins", state: "error" }])],
  ])("CI is %s (%#)", async (result, routes) => {
    expect(ciResultOf(await (await on(github, routes)).forge.jobs("abc", "main"))).toBe(result);
  });

  const squashOnly = { allow_squash_merge: true, allow_merge_commit: false, allow_rebase_merge: false };
  const tagRuleset = { id: 3, target: "tag", enforcement: "active" };
  const protectedMain = {
    [`GET ${REPO}`]: squashOnly,
    [`GET ${REPO}/branches/main`]: { protected: true },
    [`GET ${REPO}/rules/branches/main`]: [],
    [`GET ${REPO}/rulesets`]: [tagRuleset],
    [`GET ${REPO}/rulesets/3`]: {
      ...tagRuleset,
      conditions: { ref_name: { include: ["refs/tags/v*"], exclude: [] } },
      rules: [{ type: "deletion" }, { type: "update" }],
    },
  };

  test("classic protection meets the policy", async () => {
    const classic = {
      allow_force_pushes: { enabled: false },
      required_status_checks: { contexts: ["test"] },
      required_pull_request_reviews: { required_approving_review_count: 1 },
    };
    const { forge } = await on(github, { ...protectedMain, [`GET ${REPO}/branches/main/protection`]: classic });
    expect(kinds(await forge.policy("main"))).toEqual(["met"]);
  });

  test("rulesets meet it too; what they leave open is drift, or unknown where classic protection is hidden", async () => {
    const rules = [
      { type: "deletion" },
      { type: "pull_request", parameters: { required_approving_review_count: 1, allowed_merge_methods: ["squash"] } },
    ];
    const { forge, routes } = await on(github, {
      ...protectedMain,
      [`GET ${REPO}`]: { ...squashOnly, allow_merge_commit: true },
      [`GET ${REPO}/rules/branches/main`]: rules,
    });
    const met = { "no-deletion": "met", approval: "met", "squash-only": "met" };
    expect(statuses(await forge.policy("main"))).toMatchObject({
      ...met,
      "no-force-push": "unknown",
      "required-checks": "unknown",
    });
    routes[`GET ${REPO}/branches/main/protection`] = reply(404, { message: "Branch not protected" });
    routes[`GET ${REPO}/rulesets`] = [{ ...tagRuleset, enforcement: "evaluate" }];
    expect(statuses(await forge.policy("main"))).toMatchObject({
      ...met,
      "no-force-push": "drift",
      "required-checks": "drift",
      "protected-tags": "drift",
    });
  });

  test.each([[[]], [[{ error: "ran out of memory" }]], [reply(404, { message: "no analysis found" })]])(
    "no alert without an analysis is unreadable (%#)",
    async (analyses) => {
      const { forge } = await on(github, {
        [`GET ${REPO}/code-scanning/analyses`]: analyses,
        [`GET ${REPO}/code-scanning/alerts`]: [],
      });
      await expect(forge.scanning.alerts("main")).rejects.toThrow(/^unreadable: /);
    },
  );
});

describe("GitLab", () => {
  const job = (status, more) => ({ id: 7, name: "test", status, allow_failure: false, ...more });
  const ci = (status, jobs) => ({
    [`GET ${PROJECT}/pipelines`]: [{ id: 4, status }],
    [`GET ${PROJECT}/pipelines/4/jobs`]: jobs,
  });

  test.each([
    ["none", { [`GET ${PROJECT}/pipelines`]: [] }],
    [
      "green",
      ci("success", [job("success"), job("failed", { allow_failure: true }), job("manual", { allow_failure: true })]),
    ],
    ["manual", ci("manual", [job("success"), job("manual"), job("created")])],
    ["pending", ci("running", [job("success")])],
    ["red", ci("failed", [job("success")])],
    ["red", ci("failed", [])],
    [
      "red",
      {
        ...ci("failed", []),
        [`GET ${PROJECT}/pipelines`]: [
          { id: 5, status: "success", source: "schedule" },
          { id: 4, status: "failed", source: "push" },
        ],
      },
    ],
  ])("CI is %s (%#)", async (result, routes) => {
    expect(ciResultOf(await (await on(gitlab, routes)).forge.jobs("abc", "main"))).toBe(result);
  });

  test("a job's log comes without its section marks", async () => {
    const { forge } = await on(gitlab, {
      ...ci("failed", [job("failed")]),
      [`GET ${PROJECT}/jobs/7/trace`]: "section_start:1700000000:step_script\r1 failed\n",
    });
    expect(await (await forge.jobs("abc", "main"))[0].log()).toBe("1 failed\n");
  });

  test("the most permissive rule holds, and approvals are unknown on a tier without them", async () => {
    const { forge, routes } = await on(gitlab, {
      [`GET ${PROJECT}`]: { squash_option: "always", only_allow_merge_if_pipeline_succeeds: true },
      [`GET ${PROJECT}/repository/branches/main`]: { protected: true },
      [`GET ${PROJECT}/protected_branches`]: [
        { name: "main", allow_force_push: false },
        { name: "m*", allow_force_push: true },
      ],
      [`GET ${PROJECT}/protected_tags`]: [{ name: "v*" }],
    });
    expect(statuses(await forge.policy("main"))).toMatchObject({ "no-force-push": "drift", approval: "unknown" });
    routes[`GET ${PROJECT}/protected_branches`].pop();
    routes[`GET ${PROJECT}/approval_rules`] = [{ approvals_required: 1, protected_branches: [] }];
    routes[`GET ${PROJECT}/approvals`] = { merge_requests_author_approval: false };
    expect(kinds(await forge.policy("main"))).toEqual(["met"]);
    routes[`GET ${PROJECT}/approval_rules`][0].rule_type = "code_owner";
    expect(statuses(await forge.policy("main")).approval).toBe("drift");
    routes[`GET ${PROJECT}/approval_rules`][0].rule_type = "any_approver";
    routes[`GET ${PROJECT}/approvals`] = { merge_requests_author_approval: true };
    expect(statuses(await forge.policy("main")).approval).toBe("drift");
  });

  test("a merge request is opened, merged once the host has checked it, and refused with the host's reason", async () => {
    const request = `${PROJECT}/merge_requests/9`;
    const { forge, requests } = await on(gitlab, {
      [`GET ${PROJECT}`]: { merge_method: "merge" },
      [`GET ${PROJECT}/merge_requests`]: [],
      [`POST ${PROJECT}/merge_requests`]: reply(201, { iid: 9, web_url: "mr/9" }),
      [`PUT ${request}/merge`]: exclusively(reply(405), { state: "merged" }, reply(405)),
      [`GET ${request}`]: exclusively({ detailed_merge_status: "checking" }, { detailed_merge_status: "not_approved" }),
    });
    const pull = await forge.openPull(PROPOSAL);
    await forge.squashMerge(pull, MERGE);
    expect(requests.at(-1).body).toEqual({
      sha: "abc",
      squash: true,
      squash_commit_message: "feat: work",
      merge_commit_message: "feat: work\n\nTeamwork-Task: T-0001",
    });
    await expect(forge.squashMerge(pull, MERGE)).rejects.toThrow("(not_approved)");
  });

  test("vulnerabilities are alerts, and an empty list counts only where a pipeline has a security report", async () => {
    const raw_metadata = JSON.stringify({ location: { file: "a.rb", start_line: 3 } });
    const found = (id, state) => ({ id, state, title: "Injection", severity: "high", finding: { raw_metadata } });
    const { forge, routes } = await on(gitlab, {
      ...ci("success", [job("success")]),
      [`GET ${PROJECT}`]: { default_branch: "main" },
      [`GET ${PROJECT}/vulnerabilities`]: exclusively(
        [found(1, "detected"), found(2, "dismissed")],
        [],
        [],
        reply(403),
      ),
      "POST /vulnerabilities/1/dismiss": reply(304),
    });
    expect(await forge.scanning.alerts("main")).toMatchObject([
      { id: "host-1", severity: "high", path: "a.rb", line: 3 },
    ]);
    await forge.scanning.dismiss("1", "why");
    await expect(forge.scanning.alerts("main")).rejects.toThrow("has a security report");
    Object.assign(routes, ci("success", [job("success", { artifacts: [{ file_type: "sast" }] })]));
    expect(await forge.scanning.alerts("main")).toEqual([]);
    await expect(forge.scanning.alerts("main")).rejects.toThrow("only on Ultimate");
  });
});

test("Gitea: the latest status of each job counts, over pages that only a total announces", async () => {
  const status = (id, context, state) => ({ id, context, status: state });
  const pages = [[status(1, "test", "failure"), status(2, "lint", "success")], [status(3, "test", "success")]];
  const { forge } = await on(gitea, {
    [`GET ${REPO}/commits/abc/statuses`]: ({ query }) =>
      reply(200, pages[(query.page ?? 1) - 1], { "x-total-count": "3" }),
  });
  expect(await forge.jobs("abc")).toMatchObject([
    { name: "test", result: "passed" },
    { name: "lint", result: "passed" },
  ]);
});
