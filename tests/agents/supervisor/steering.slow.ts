import { expect, test } from "vitest";
import { repository } from "../../support/project.ts";
import { script, scripted, until } from "./scripted.ts";

test("`up` takes a brief on a new team, and the next one under the same supervisor", async () => {
  const project = script(repository());

  expect(await project.up("Build a shop", "--branch", "shop")).toMatchObject({ started: true, brief: 1 });
  await until(() => project.events("stop.reported").length === 1);
  expect(project.git("ls-tree", "--name-only", "shop")).toContain("T-0001.txt");
  expect(await project.ok("up", "And a till", "--plan")).toMatchObject({ started: false, brief: 2 });
  expect((await project.exits(2, "up", "--plan")).error.message).toContain("is about a brief");
});

test("a paused team finishes its runs, starts and lands nothing, and goes on with `up`", async () => {
  const project = await scripted({ review: 'touch "$notes/reviewing"; await go; pass' });
  await project.ok("task", "add", "developer", "First");
  await project.ok("task", "add", "developer", "Second", "--deps", "T-0001");
  await project.up();
  await until(() => project.noted("reviewing"));

  expect(await project.ok("down", "--pause")).toMatchObject({ paused: true });
  await project.ok("task", "add", "developer", "Third");
  project.note("go");
  await until(() => project.events("lane.ended").length === 2);
  expect(await project.ok("status")).toMatchObject({ supervisor: true, paused: true });
  expect([project.runs().length, project.events("task.closed")]).toEqual([2, []]);

  expect(await project.ok("up")).toMatchObject({ resumed: true });
  await until(() => project.events("task.closed").length === 3);
});

test("the person's message is announced at a lane's next shell command, and holds its delivery until it is read", async () => {
  const project = await scripted({
    work: `touch "$notes/began"; until bash -c 'bash -c true' 2>"$notes/told"; test -s "$notes/told"; do sleep 0.05; done
      deliver > "$notes/refused" 2>&1; deliver`,
    review: 'touch "$notes/reviewing"; await sent; pass > "$notes/held" 2>&1; pass',
  });
  await project.ok("task", "add", "developer", "First");
  await project.up();
  await until(() => project.noted("began"));
  await project.ok("send", "developer-1", "Use tabs.", "--by", "user");
  await until(() => project.noted("reviewing"));
  await project.ok("send", "reviewer-1", "Mind the tabs.", "--by", "user");
  project.note("sent");
  await until(() => project.events("task.closed").length === 1);

  expect(project.read(`${project.notes}/told`)).toMatch(/^teamwork: The person .* teamwork inbox developer-1 --ack\n$/);
  expect(project.read(`${project.notes}/refused`)).toContain("Use tabs.");
  expect(project.read(`${project.notes}/held`)).toContain("Mind the tabs.");
  expect(project.runs().slice(0, 2)).toEqual(["developer-1 work T-0001", "reviewer-1 review T-0001"]);
});

test("with RequireApproval a run waits for the person, who is told, and their comment is reworked", async () => {
  const project = await scripted({ work: 'printf "%s\\n" "$packet" >> "$task.txt"; submit' });
  project.configure({ RequireApproval: true, NotifyCommand: `cat >> '${project.notes}/notified'` });

  expect((await project.supervise(4, "Build a shop")).report).toContain("teamwork answer T-0001.1");
  expect(project.read(`${project.notes}/notified`)).toContain("May it land?");
  await project.ok("review", "T-0001", "--comment", "T-0001.txt:1: Say more.", "--by", "user");
  await project.supervise(4);
  expect(project.git("ls-files")).toBe("README.md");
  await project.ok("answer", "T-0001", "yes");
  await project.supervise(0);
  expect(project.read("T-0001.txt")).toContain("F1 (major, user, round 1): T-0001.txt:1: Say more.");
});

test("`logs` shows times in the reader's zone", async () => {
  const project = await scripted();
  await project.supervise(0, "Build a shop");
  const { at } = project.records().find(({ events }) => events.some(({ type }) => type === "task.closed"));
  const inTokyo = new Date(Date.parse(at) + 9 * 3_600_000).toISOString().slice(0, 19).replace("T", " ");

  const logs = async (...args) => (await project.ok("logs", ...args, { env: { TZ: "Asia/Tokyo" } })).log;
  expect(await logs()).toContain(`${inTokyo} T-0001 lands`);
  expect(await logs("developer-1")).toMatch(/^== \d{4}-\d\d-\d\d \d\d:\d\d:\d\d L-0002 command work T-0001$/m);
});
