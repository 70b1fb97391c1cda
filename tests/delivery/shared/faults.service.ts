import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Cluster } from "../../support/cluster.ts";
import { repository } from "../../support/project.ts";
import { joined, sharedTeam, withRemote } from "./clones.ts";
import { relayTo } from "./relay.ts";

const LANE = `${process.execPath} ${join(import.meta.dirname, "lane.mjs")}`;
const logOf = (project) => project.tree("Runtime/Logs/Supervisor.log");
/** `up` answers before its supervisor has said anything. */
const said = (project) => (existsSync(logOf(project)) ? project.read(logOf(project)) : "");
const until = (isSo) => vi.waitUntil(isSo, { timeout: 240_000, interval: 200 });

test("three clones take a brief to STOP while one is killed, one is cut off, and the database restarts", async () => {
  const cluster = await Cluster.create();
  onTestFinished(() => cluster.remove());
  const url = cluster.database();
  const relay = await relayTo(url);
  onTestFinished(relay.close);
  const steady = await sharedTeam(url, { agents: "ceo,developer,developer,developer,tester,reviewer,reviewer" });
  await steady.ok("gates", "add", "test", "--command", "test -f README.md");
  const [killed, cutOff] = [await joined(steady), await joined(steady, relay.url)];
  const all = [steady, killed, cutOff];
  onTestFinished(({ task }) => {
    if (task.result.state === "fail") console.log(all.map(said).join("\n"));
  });
  const supervise = async (project, agents) => {
    project.write(join(project.home, "hold"), "");
    const supervisor = project.start("run", "--stay", "--agents", agents, "--lane-command", LANE);
    onTestFinished(() => supervisor.child.kill("SIGKILL") && supervisor.done);
    await until(() => existsSync(logOf(project)));
    return supervisor;
  };
  const release = (project) => rmSync(join(project.home, "hold"));
  const lost = () => steady.events("lane.ended").filter(({ ending }) => ending === "lost");

  // The first to start leads, so that the lead is what is lost.
  steady.configure({ Export: true });
  await steady.ok("log", "Our records are to be exported.");
  const victim = await supervise(killed, "developer-2");
  await supervise(cutOff, "developer-3,reviewer-2");
  await supervise(steady, "ceo,developer-1,tester,reviewer-1");
  await steady.ok("brief", "add", "Write six files.");
  await until(() => all.every(({ home }) => existsSync(join(home, "holding"))));

  expect(
    (await (await joined(steady)).ok("status")).lanes.filter(
      ({ status, work }) => status === "running" && work === "work",
    ),
  ).toHaveLength(3);

  victim.child.kill("SIGKILL");
  relay.set("cut");
  release(steady);
  await until(() => lost().length >= 2 && steady.events("task.closed").length > 0);
  relay.set("open");
  release(cutOff);
  await until(() => said(cutOff).includes("The database is back."));

  await steady.ok("log", "Acknowledged just before the crash.");
  cluster.stop();
  expect((await steady.exits(2, "task", "list")).error.code).toBe("store-away");
  cluster.start();
  await until(() => [steady, cutOff].every((project) => said(project).includes("STOP. The report")));
  for (const project of [steady, cutOff]) await project.ok("down");

  // Every machine's copy holds what it was ever told, so each must be the start of what the database has now.
  const witness = await joined(steady);
  const ledger = (project) => project.read(project.tree("Ledger.jsonl"));
  for (const project of all) expect(ledger(witness).startsWith(ledger(project))).toBe(true);
  expect(ledger(witness)).toContain("Acknowledged just before the crash.");
  expect((await witness.ok("loop")).verdict).toBe("STOP");
  expect(await witness.ok("ledger", "verify")).toMatchObject({ intact: true, trailers: 6 });

  const ids = [1, 2, 3, 4, 5, 6].map((number) => `T-000${number}`);
  expect(
    witness
      .git("log", "--format=%B")
      .match(/(?<=^Teamwork-Task: ).*/gm)
      .sort(),
  ).toEqual(ids);
  expect(
    witness
      .events("task.closed")
      .map(({ task }) => task)
      .sort(),
  ).toEqual(ids);
  const holders = new Map();
  const running = new Map();
  for (const { type, task, lane, instance, machine } of witness.records().flatMap(({ events }) => events)) {
    if (type === "task.claimed") expect(holders.get(task) ?? lane).toBe(lane);
    if (type === "task.claimed") holders.set(task, lane);
    if (type === "task.released") holders.delete(task);
    if (type === "lane.started") expect(running.has(instance)).toBe(false);
    if (type === "lane.started") running.set(instance, machine);
    if (type === "lane.ended") running.delete(instance);
  }
  expect(new Set(witness.events("lane.started").map(({ machine }) => machine)).size).toBe(3);
  expect(witness.git("ls-files", "docs/Team")).toContain("AuditManifest.json");
}, 600_000);

test("`run` founds a team in the database, and ends at STOP with everything on the remote", async () => {
  const cluster = await Cluster.create();
  onTestFinished(() => cluster.remove());
  const project = withRemote(repository({ files: { "package.json": '{"scripts":{"test":"node -e 0"}}' } }));
  project.env.TEAMWORK_STORE = cluster.database();

  expect((await project.ok("run", "Write six files.", "--lane-command", LANE)).verdict).toBe("STOP");

  expect(project.git("ls-remote", "--heads", "origin")).toBe(`${project.git("rev-parse", "HEAD")}\trefs/heads/main`);
}, 600_000);

test("`up` lists only this machine's lanes, and `down` does not wait for a database that is away", async () => {
  const cluster = await Cluster.create();
  onTestFinished(() => cluster.remove());
  const relay = await relayTo(cluster.database());
  onTestFinished(relay.close);
  const project = await sharedTeam(relay.url);
  onTestFinished(() => project.run("down"));

  const { lanes } = await project.ok("up", "--agents", "developer-2", "--lane-command", LANE);
  expect(lanes.map(({ agent }) => agent)).toEqual(["developer-2"]);
  relay.set("cut");
  await until(() => said(project).includes("Waiting for it."));

  expect((await project.ok("down")).stopped).toBe(true);
});
