import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { team } from "../../support/project.ts";
import { loopReasons } from "./host.ts";

const NOBODY = 65534;
const PASSWORD = "made-up-password";
const REPO = "/repos/acme/shop";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A real Gitea on loopback, with the users `acme` and `peer`. It does not run as root. */
async function startGitea() {
  const program = process.env.GITEA_BIN;
  expect(program, "GITEA_BIN names the gitea program, such as conda-forge's").toBeTruthy();
  const home = mkdtempSync(join(tmpdir(), "teamwork-gitea-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(home, "app.ini");
  const sections = {
    server: [
      `HTTP_ADDR = 127.0.0.1`,
      `HTTP_PORT = ${port}`,
      `ROOT_URL = ${url}`,
      "DISABLE_SSH = true",
      "OFFLINE_MODE = true",
    ],
    database: ["DB_TYPE = sqlite3"],
    security: ["INSTALL_LOCK = true"],
    cron: ["ENABLED = false"],
    "cron.update_checker": ["ENABLED = false"],
    api: ["MAX_RESPONSE_ITEMS = 2"],
  };
  writeFileSync(
    config,
    Object.entries(sections)
      .flatMap(([name, keys]) => [`[${name}]`, ...keys])
      .join("\n"),
  );
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) for (const path of [home, config]) chownSync(path, NOBODY, NOBODY);
  const options = {
    ...user,
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, USER: "gitea", GITEA_WORK_DIR: home },
  };
  const run = (...args) => execFileSync(program, [...args, "--config", config], { ...options, encoding: "utf8" });
  run("migrate");
  const tokenOf = (name) =>
    /[\da-f]{40}/.exec(
      run(
        "admin",
        "user",
        "create",
        "--username",
        name,
        "--password",
        PASSWORD,
        "--email",
        `${name}@example.invalid`,
        "--must-change-password=false",
        "--access-token",
      ),
    )[0];
  const tokens = { acme: tokenOf("acme"), peer: tokenOf("peer") };
  const server = spawn(program, ["web", "--config", config], { ...options, stdio: "ignore" });
  onTestFinished(async () => {
    if (server.kill("SIGKILL")) await once(server, "exit");
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  });
  await expect.poll(async () => (await fetch(`${url}/api/healthz`)).ok, { timeout: 60_000 }).toBe(true);
  const api = async (method, path, body, by = "acme") => {
    const headers = { authorization: `token ${tokens[by]}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    expect(response.ok, `${path}: ${text}`).toBe(true);
    return text && JSON.parse(text);
  };
  return { url, token: tokens.acme, api };
}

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
