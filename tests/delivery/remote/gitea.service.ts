import { expect, test } from "vitest";
import { team } from "../../support/project.ts";
import { PASSWORD, REPO, startGitea } from "./gitea.ts";
import { loopReasons } from "./host.ts";

test("on a real Gitea: ship, CI, the policy, and a landing through a protected base", {
  timeout: 240_000,
}, async () => {
  const { url, token, api } = await startGitea();
  await api("POST", "/user/repos", { name: "shop", private: true, default_branch: "main" });
  await api("PUT", `${REPO}/collaborators/peer`, { permission: "write" });
  const project = await team();
  project.git("remote", "add", "origin", `${url.replace("//", `//acme:${PASSWORD}@`)}/acme/shop.git`);
  project.env.GITEA_HOST = url;
  await project.ok("gates", "add", "test", "--command", "test -e .git");
  const { commit } = await project.ok("ship");
  expect((await project.exits(2, "remote", "check")).error.hint).toContain("Set GITEA_TOKEN");
  project.env.GITEA_TOKEN = token;

  const report = (sha, context, state) =>
    api("POST", `${REPO}/statuses/${sha}`, { context, state, description: `It is ${state}.` });
  expect((await project.exits(2, "ci")).result).toBe("none");
  for (const name of ["a", "b", "c", "d", "test"]) await report(commit, name, name === "test" ? "pending" : "success");
  expect((await project.exits(5, "ci")).jobs).toHaveLength(5);
  await report(commit, "test", "failure");
  await project.exits(1, "ci");
  expect(project.events("task.added")[0].body).toContain("It is failure.");
  await report(commit, "test", "success");
  await project.ok("ci");

  expect((await project.exits(1, "remote", "check")).drift).toHaveLength(7);
  await api("POST", `${REPO}/branch_protections`, {
    rule_name: "main",
    required_approvals: 1,
    enable_status_check: true,
    status_check_contexts: ["test"],
  });
  await api("POST", `${REPO}/tag_protections`, { name_pattern: "v*", whitelist_usernames: ["acme"] });
  const styles = ["merge_commits", "rebase", "rebase_explicit", "fast_forward_only_merge"].map((style) => [
    `allow_${style}`,
    false,
  ]);
  await api("PATCH", REPO, { has_pull_requests: true, default_merge_style: "squash", ...Object.fromEntries(styles) });
  expect(await project.ok("remote", "check")).toMatchObject({ landsOnForge: true });
  expect((await project.exits(2, "code-scanning")).error.message).toBe("unreadable: Gitea has no code scanning.");

  const tasks = [
    await project.submit({ "a.txt": "a" }),
    await project.submit({ "b.txt": "b" }, { lane: "developer-2" }),
  ];
  for (const task of tasks) {
    const { number } = (await project.ok("pr", "open", task.id, "--push")).hosted;
    expect((await project.pass(task, { exit: 1 })).error.code).toBe("landing-waits");
    await report(project.git("rev-parse", task.branch), "test", "success");
    await api("POST", `${REPO}/pulls/${number}/reviews`, { event: "APPROVED" }, "peer");
    if (task === tasks[1]) {
      const blockOutdated = (on) => api("PATCH", `${REPO}/branch_protections/main`, { block_on_outdated_branch: on });
      await blockOutdated(true);
      expect((await project.refused("pr", "merge", "--task", task.id)).detail).toContain("teamwork branch sync");
      await blockOutdated(false);
    }
    const { mergeCommit } = (await project.ok("pr", "merge", "--task", task.id)).task;
    expect(await api("GET", `${REPO}/pulls/${number}`)).toMatchObject({ merged: true, merge_commit_sha: mergeCommit });
    expect(project.git("log", "-1", "--format=%H %(trailers:key=Teamwork-Task)", "main")).toBe(
      `${mergeCommit} Teamwork-Task: ${task.id}`,
    );
  }
  expect((await project.ok("ledger", "verify")).intact).toBe(true);
  expect(await loopReasons(project, "ci")).toMatchObject([{ code: "ci-unread" }]);
  await project.ok("ship", "--tag", "v1.0.0");

  project.commit({ "direct.txt": "" });
  expect((await project.refused("ship")).code).toBe("push-refused");
  expect(JSON.stringify(project.records())).not.toMatch(new RegExp(`${token}|${PASSWORD}`));
});
