import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Cluster, PASSWORD } from "../../support/cluster.ts";
import { repository, team } from "../../support/project.ts";
import { cloneOf, joined, sharedTeam, withRemote } from "./clones.ts";
import { relayTo } from "./relay.ts";

let cluster: Cluster;
beforeAll(async () => {
  cluster = await Cluster.create();
});
afterAll(() => cluster.remove());

const add = (project, title) => project.ok("task", "add", "developer", title);
const titles = async (project) => (await project.ok("task", "list")).tasks.map(({ title }) => title);
const ledger = (project) => project.read(project.tree("Ledger.jsonl"));
const failure = async (project, ...args) => (await project.exits(2, ...args)).error;

async function relayed() {
  const relay = await relayTo(cluster.database());
  onTestFinished(relay.close);
  return relay;
}

test("a team moves to one database, on to another and back to files, and each store closes behind it", async () => {
  const [url, next] = [cluster.database(), cluster.database()];
  const first = withRemote(await team());
  await add(first, "On files");
  const before = ledger(first);
  await first.ok("store", "migrate", "--to", url);
  first.env.PGPASSWORD = PASSWORD;
  expect(cluster.sql(url, "SELECT convert_from(string_agg(line, '' ORDER BY seq), 'UTF8') FROM teamwork.records")).toBe(
    ledger(first).trim(),
  );
  await first.exits(3, "store", "migrate", "--to", url);

  const second = await joined(first, url);
  await add(second, "Shared");
  expect(second.read(second.tree("Roles/Developer/TaskQueue.md"))).toContain("On files");
  await first.ok("store", "migrate", "--to", next);
  expect((await second.refused("task", "add", "developer", "Fork")).hint).toContain("teamwork join");
  await second.ok("join", next);
  second.env.TEAMWORK_STORE = next;

  await first.ok("store", "migrate", "--to", "file");
  await add(first, "Back");
  expect((await second.refused("task", "add", "developer", "Fork")).code).toBe("store-closed");
  expect((await second.refused("store", "migrate", "--to", "file")).code).toBe("store-closed");
  rmSync(join(second.root, ".git/Teamwork/Teams/Shop/Store.json"));
  delete second.env.TEAMWORK_STORE;
  expect((await second.refused("task", "add", "developer", "Fork")).code).toBe("store-closed");

  await first.ok("store", "migrate", "--to", url);
  expect(await titles(first)).toEqual(["On files", "Shared", "Back"]);
  expect(ledger(first).startsWith(before)).toBe(true);
  expect((await first.ok("ledger", "verify")).intact).toBe(true);
});

test("a move that is cut short leaves no store open, and is finished by running it again", async () => {
  const relay = await relayed();
  const project = withRemote(await team());
  relay.loseAnswer = { to: /SET open = true/, leaving: "cut" };
  await failure(project, "store", "migrate", "--to", relay.url);
  expect((await project.refused("task", "add", "developer", "Fork")).code).toBe("store-closed");
  expect((await project.refused("store", "migrate", "--to", cluster.database())).code).toBe("move-unfinished");
  relay.set("open");
  await project.ok("store", "migrate", "--to", relay.url);

  project.env.TEAMWORK_STORE = relay.url;
  relay.loseAnswer = { to: /SET open = false/, leaving: "cut" };
  await failure(project, "store", "migrate", "--to", "file");
  relay.set("open");
  await project.ok("store", "migrate", "--to", "file");
  delete project.env.TEAMWORK_STORE;
  await add(project, "After");
  expect(project.events("store.moved")).toHaveLength(2);
});

test("TEAMWORK_STORE founds teams in the database, keeps them apart, and never moves one unasked", async () => {
  const url = cluster.database();
  const [shop, other] = [withRemote(repository()), repository({ files: { "other.md": "x" } })];
  for (const project of [shop, other]) {
    project.env.TEAMWORK_STORE = url;
    await project.ok("init");
    await add(project, project.root);
  }
  const clone = cloneOf(shop);
  expect((await failure(clone, "task", "list")).hint).toContain("teamwork join <address>");
  clone.env.TEAMWORK_STORE = url;
  expect((await clone.refused("init")).code).toBe("team-exists");
  expect((await failure(clone, "task", "list")).hint).toContain("teamwork join");
  await clone.ok("join");
  expect(await titles(clone)).toEqual([shop.root]);

  const onFiles = await team();
  expect((await onFiles.refused("task", "list", { env: { TEAMWORK_STORE: url } })).code).toBe("store-differs");
});

test("of claims from two machines one wins, and `git clean` loses nothing", async () => {
  const first = await sharedTeam(cluster.database());
  const second = await joined(first);
  await add(first, "Wanted");
  const claims = await Promise.all([
    first.run("task", "next", "developer-1"),
    second.run("task", "next", "developer-2"),
  ]);
  expect(claims.map(({ exit }) => exit).sort()).toEqual([0, 3]);

  second.git("clean", "-fdxq");
  await add(second, "More");
  await titles(first);
  expect(ledger(second)).toBe(ledger(first));
  expect(second.git("status", "--porcelain")).toBe("");
});

test("settings are the team's, but for the few that are a machine's own", async () => {
  const first = await sharedTeam(cluster.database());
  const second = await joined(first);
  const settings = (project) => JSON.parse(project.read(project.tree("Settings.json")));
  first.configure({ LaneWip: 5, MaxParallelRuns: 9 });
  second.configure({ PulseMinutes: 7 });
  for (const project of [first, second, first, second]) await add(project, "Write");
  expect(settings(first)).toMatchObject({ LaneWip: 5, PulseMinutes: 7, MaxParallelRuns: 9 });
  expect(settings(second)).toMatchObject({ LaneWip: 5, PulseMinutes: 7, MaxParallelRuns: 5 });

  second.configure({ LaneWip: 2 });
  for (const project of [second, first]) await add(project, "Write");
  expect(settings(first).LaneWip).toBe(2);
  first.configure({ Worktree: { Setup: `${first.home}/bin/setup` } });
  expect((await first.refused("log", "x")).code).toBe("settings-private");
});

test("a hand edit on one machine reaches the other", async () => {
  const first = await sharedTeam(cluster.database());
  const second = await joined(first);
  await add(first, "Old title");
  const queue = first.tree("Roles/Developer/TaskQueue.md");
  first.write(queue, first.read(queue).replace("Old title", "New title"));
  await first.ok("sync");
  expect(await titles(second)).toEqual(["New title"]);
});

test("with the database away a command says so and changes nothing; one whose answer was lost is not repeated", async () => {
  const relay = await relayed();
  const project = await sharedTeam(relay.url);
  const before = ledger(project);
  for (const line of ["cut", "silent"]) {
    relay.set(line);
    expect((await failure(project, "task", "add", "developer", "Away")).code).toBe("store-away");
  }
  expect(ledger(project)).toBe(before);

  relay.set("open");
  relay.loseAnswer = { to: /INSERT INTO teamwork.records/, leaving: "cut" };
  expect((await failure(project, "task", "add", "developer", "Once")).code).toBe("store-unsure");
  relay.set("open");
  await project.exits(3, "task", "add", "developer", "Once");
  expect(await titles(project)).toEqual(["Once"]);
});

test("a database that has lost records is noticed, and gets them back from a machine's copy", async () => {
  const url = cluster.database();
  const project = await sharedTeam(url);
  await add(project, "Kept");
  for (const loss of ["DELETE FROM teamwork.records WHERE seq > 1", "DROP SCHEMA teamwork CASCADE"]) {
    cluster.sql(url, loss);
    expect((await failure(project, "task", "list")).hint).toContain("ledger restore");
    await project.ok("ledger", "restore");
    expect(await titles(project)).toEqual(["Kept"]);
  }
  cluster.sql(url, "UPDATE teamwork.records SET line = overlay(line PLACING 'X' FROM 60) WHERE seq = 2");
  expect((await project.exits(1, "ledger", "verify")).problems[0]).toContain("line 2");
  cluster.sql(url, "INSERT INTO teamwork.versions VALUES (99)");
  expect((await failure(project, "task", "list")).code).toBe("store-newer");
});

test("the first version of the tables is brought up to date by any command, with every record kept", async () => {
  const url = cluster.database();
  const project = await sharedTeam(url);
  await add(project, "Kept");
  cluster.sql(url, "DROP TABLE teamwork.drivers; DELETE FROM teamwork.versions WHERE version > 1");

  expect(await titles(await joined(project))).toEqual(["Kept"]);

  expect(cluster.sql(url, "SELECT count(*) FROM teamwork.drivers")).toBe("0");
  expect((await project.ok("ledger", "verify")).intact).toBe(true);
});

test("a move from a clone with no git remote says that other machines need one", async () => {
  const project = await team();
  const { unshared } = await project.ok("store", "migrate", { env: { TEAMWORK_STORE: cluster.database() } });
  expect(unshared).toContain("git remote add origin");
});

test("the password is in no output and no file", async () => {
  const url = cluster.database();
  const project = withRemote(await team());
  const clone = cloneOf(project);
  const results = [
    await project.run("store", "migrate", "--to", url.replace("postgres:", "mysql:")),
    await project.run("store", "migrate", "--to", `${url}missing`),
    await project.run("store", "migrate", "--to", url),
    await project.run("task", "list"),
    await clone.run("join", url.replace(PASSWORD, `${PASSWORD}x`)),
    await clone.run("join", `${url.replace(`:${PASSWORD}`, "")}?password=${PASSWORD}`),
  ];
  expect(results.map(({ exit }) => exit)).toEqual([2, 2, 0, 2, 2, 0]);
  expect(results[3].stderr + results[3].stdout).toContain("PGPASSWORD");
  const files = [project, clone].flatMap(({ folder }) => glob.sync("**", { cwd: folder, dot: true, absolute: true }));
  expect(JSON.stringify(results) + files.map((file) => readFileSync(file))).not.toContain(PASSWORD);
});

test("TLS is used and checked as `sslmode` says", async () => {
  const subject = ["-subj", "/CN=database", "-addext", "subjectAltName=IP:127.0.0.1"];
  const files = ["-keyout", "data/server.key", "-out", "data/server.crt"];
  cluster.run("/usr/bin/openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, ...files);
  const url = cluster.database();
  const project = withRemote(await team());
  const plain = await failure(project, "store", "migrate", "--to", `${url}?sslmode=verify-full`);
  expect(plain.hint).toContain("sslmode=disable");
  cluster.configure("ssl = on");
  cluster.stop();
  cluster.start();
  const authority = join(project.folder, "authority.crt");
  cpSync(join(cluster.folder, "data/server.crt"), authority);

  const unknown = await failure(project, "store", "migrate", "--to", `${url}?sslmode=verify-full`);
  expect(unknown.message).toContain("certificate");
  expect(unknown.hint).toContain("sslrootcert");
  await project.ok("store", "migrate", "--to", `${url}?sslmode=verify-full&sslrootcert=${authority}`);
  await project.ok("task", "list", { env: { TEAMWORK_STORE: `${url}?sslmode=require` } });
});
