import { join } from "node:path";
import { expect, test } from "vitest";
import { loopReasons, pushFromElsewhere, reply, serve, shop, shopOnGithub, TOKEN } from "./host.ts";

const KEY = `ghp_${"Ab1".repeat(12)}`;
const REPO = "/repos/acme/shop";

test("ship pushes only what passes on exactly that commit, and never forces", async () => {
  const project = await shop();
  const refs = () => project.remoteGit("for-each-ref", "--format=%(refname) %(objectname)");
  expect((await project.refused("ship", "--by", "developer-1")).code).toBe("not-permitted");
  project.commit({ broken: "" });
  project.git("rm", "-q", "broken");
  expect((await project.refused("ship")).code).toBe("gate-failed");
  project.git("commit", "-qm", "mend");
  project.commit({ "README.md": "[guide](Guide.md)\n" });
  project.write("Guide.md", "# Guide\n");
  expect(await project.refused("ship")).toMatchObject({
    code: "links-broken",
    detail: expect.stringContaining("README.md:1"),
  });
  const commit = project.commit({ "Guide.md": "# Guide\n" });
  expect(await project.ok("ship", "--dry-run")).toMatchObject({ pushed: false, commits: 5 });
  expect(refs()).toBe("");

  project.git("config", "push.followTags", "true");
  project.git("tag", "-am", "mine", "v0.0.1");
  expect(await project.ok("ship")).toMatchObject({ pushed: true, commit });
  expect(refs()).toBe(`refs/heads/main ${commit}`);
  expect((await project.run("ship")).stdout).toContain("origin already has main");
  expect(project.events("base.shipped")).toMatchObject([{ commit }]);

  const theirs = pushFromElsewhere(project, { "theirs.txt": "" });
  project.commit({ "ours.txt": "" });
  const { code, hint } = await project.refused("ship");
  expect([code, refs()]).toEqual(["remote-ahead", `refs/heads/main ${theirs}`]);
  project.git(.../`git (.*)`/.exec(hint)[1].split(" "));
  await project.ok("ship");
});

test("the release engineer ships, and the CEO tags", async () => {
  const project = await shop({ agents: "ceo,release-engineer,developer,reviewer" });
  expect((await project.refused("ship")).hint).toContain("--by release-engineer");
  expect((await project.refused("ship", "--tag", "v1.0.0")).code).toBe("not-permitted");
  expect((await project.refused("ship", "--tag", "v1.0.0", "--by", "release-engineer")).code).toBe("not-permitted");
  const { commit } = await project.ok("ship", "--by", "release-engineer");
  await project.exits(2, "ship", "--tag", "a..b");
  await project.ok("ship", "--tag", "v1.0.0");
  expect(project.remoteGit("rev-parse", "v1.0.0^{commit}")).toBe(commit);
  project.commit({ "more.txt": "" });
  await project.ok("ship", "--by", "release-engineer");
  expect((await project.refused("ship", "--tag", "v1.0.0")).code).toBe("tag-taken");
});

test("a secret in an old commit or a message stops the push until the auditor dismisses it", async () => {
  const project = await shop({ agents: "ceo,security-auditor,developer,reviewer" });
  project.commit({
    "big.txt": `${"some words\n".repeat(150_000)}key = ${KEY}\n`,
    "wide.txt": Buffer.from(`\ufeffkey = ${KEY}`, "utf16le"),
  });
  project.commit({ "big.txt": "", "wide.txt": "" }, { message: `rotate ${KEY}` });
  const { error, alerts } = await project.exits(1, "ship");
  expect(alerts.map(({ path, line }) => [path, line]).sort()).toEqual([
    [undefined, undefined],
    ["big.txt", 150_001],
    ["wide.txt", 1],
  ]);
  expect(JSON.stringify([error, project.records()])).not.toContain(KEY);
  expect((await project.refused("scan", "dismiss", alerts[0].id, "--reason", "Revoked.")).code).toBe("not-permitted");
  for (const { id } of alerts)
    await project.ok("scan", "dismiss", id, "--by", "security-auditor", "--reason", "Revoked.");
  expect((await project.ok("ship")).pushed).toBe(true);
});

test("a placeholder in an address is no secret, and a password there is", async () => {
  const project = await shop();
  const addresses = (password) =>
    ["postgres", "https"].map((scheme) => [`${scheme}://team`, `${password}@db.shop.io/x`].join(":"));
  const text = (...passwords) => `${passwords.flatMap(addresses).join("\n")}\n`;
  project.commit({ "manual.txt": text("<password>", "password", "****") });
  await project.ok("ship", "--dry-run");
  project.commit({ "real.txt": text("Zq7pass9word") });
  const { alerts, error } = await project.exits(1, "ship", "--dry-run");
  expect(error.hint).toContain("`teamwork roster add security-auditor`, then `teamwork scan dismiss");
  expect(new Set(alerts.map(({ path }) => path))).toEqual(new Set(["real.txt"]));
});

test("a push that is refused, does not stick or cannot be made is not recorded", async () => {
  const project = await shop();
  project.write(".git/hooks/pre-push", "#!/bin/sh\necho not today; exit 1\n", { mode: 0o755 });
  expect(await project.refused("ship")).toMatchObject({
    code: "push-refused",
    detail: expect.stringContaining("not today"),
  });
  project.write(".git/hooks/pre-push", "#!/bin/sh\n");
  project.write(join(project.bare, "hooks/post-receive"), "#!/bin/sh\ngit update-ref -d refs/heads/main\n", {
    mode: 0o755,
  });
  expect((await project.refused("ship")).code).toBe("push-unproved");
  project.git("remote", "set-url", "origin", `${(await serve()).url.replace("//", "//me:hunter2@")}/shop.git`);
  const { exit, stdout, stderr } = await project.run("ship");
  expect([exit, stdout + stderr]).toEqual([2, expect.not.stringContaining("hunter2")]);
  expect(project.events("base.shipped")).toEqual([]);
});

test("required CI holds off STOP until it is read green, and a red run files one task with its log", async () => {
  const logs = await serve({
    "GET /log": `2030-01-01T00:00:00.1Z \x1b[31mexpected 2 with ${TOKEN}\n##[error]Exit code 1\nPost job cleanup.\n`,
  });
  const { project, host } = await shopOnGithub({
    [`GET ${REPO}/actions/jobs/1/logs`]: reply(302, "", { location: `${logs.url}/log` }),
  });
  project.configure({ Remote: { ...project.remote, RequireCi: true } });
  await project.land({ "a.txt": "a" }, { lane: "tester-1" });
  expect(await loopReasons(project, "ci")).toMatchObject([{ code: "ci-unread", fix: "teamwork ship --by ceo" }]);
  const { commit } = await project.ok("ship");
  expect(await loopReasons(project, "ci")).toMatchObject([{ code: "ci-unread", fix: "teamwork ci --wait" }]);

  const jobsAre = (...readings) => {
    const job = (conclusion) => ({
      id: 1,
      name: "unit",
      status: conclusion ? "completed" : "queued",
      conclusion,
      app: { slug: "github-actions" },
    });
    host.routes[`GET ${REPO}/commits/${commit}/check-runs`] = () => ({ check_runs: readings.shift().map(job) });
    host.routes[`GET ${REPO}/commits/${commit}/status`] = { statuses: [] };
  };
  jobsAre([], [null], ["failure"], ["failure"], [null], ["success"]);
  expect((await project.exits(2, "ci")).result).toBe("none");
  await project.exits(5, "ci");
  const { task: id } = await project.exits(1, "ci");
  await project.exits(1, "ci");
  const [, ...filed] = project.events("task.added");
  expect(filed).toMatchObject([{ task: id, role: "tester", priority: "P0", title: expect.stringContaining("unit") }]);
  expect(filed[0].body).toMatch(/\n {4}expected 2 with \[secret\]\n {4}##\[error\]Exit code 1$/);
  expect(logs.requests[0].headers.authorization).toBeUndefined();

  const asked = host.requests.length;
  expect(await loopReasons(project, "ci")).toMatchObject([{ code: "ci-red", fix: `teamwork task show ${id}` }]);
  expect(host.requests.length).toBe(asked);
  expect((await project.ok("ci", "--wait")).jobs).toEqual([{ name: "unit", result: "passed" }]);
  expect(await loopReasons(project, "ci")).toEqual([]);
});

test("`ship` and `audit` judge what the team changed, and not what it found", async () => {
  const project = await shop({ files: { "README.md": "[old](gone.md) [guide](guide.md)\n", "guide.md": "" } });
  await project.land({ "README.md": "Hello. [old](gone.md) [guide](guide.md#intro)\n", "guide.md": "# Intro\n" });
  await project.ok("audit");
  await project.ok("ship");

  await project.land({ "guide.md": "# Start\n" });

  expect((await project.exits(1, "ship")).problems).toMatchObject([{ url: "guide.md#intro" }]);
  expect((await project.exits(1, "audit")).faults).toHaveLength(1);
});

test("doctor says what a pull request would lack, with a team or without", async () => {
  const project = await shop();
  project.git("remote", "set-url", "origin", "https://git.example.invalid/acme/shop.git");
  const seen = async (env) =>
    (await project.ok("doctor", "--quick", { env })).checks.find(({ name }) => name === "git host");
  const GITEA_HOST = "git.example.invalid";

  expect(await seen({})).toMatchObject({ status: "warn", hint: expect.stringContaining(`to ${GITEA_HOST}, and`) });
  expect(await seen({ GITEA_HOST })).toMatchObject({ status: "warn", hint: "Set GITEA_TOKEN." });
  await project.ok("remove", "--yes");
  expect(await seen({ GITEA_HOST, GITEA_TOKEN: "made-up" })).toMatchObject({ status: "ok" });
});
