import { renameSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project, repository, team } from "../../support/project.ts";
import { printing, serve } from "./served.ts";

const SECRET = `ghp_${"a1B2".repeat(9)}`;

async function panelOf(view, index) {
  await expect.poll(async () => (await view("panel", { index })).pending, { timeout: 20_000 }).toBeUndefined();
  return view("panel", { index });
}

test("every path needs the token and the board's own host, and answers under a strict policy", async () => {
  const project = await team();
  const { send, token, port, url } = await serve(project);
  const before = project.records().length;
  const add = {
    method: "POST",
    body: JSON.stringify({ command: "task add", input: { role: "developer", title: "x" } }),
  };

  expect(url).toMatch(`http://127.0.0.1:${port}/?token=${token}&team=Shop-`);
  for (const [path, options] of [
    ["/"],
    ["/board.js"],
    ["/api/views/overview"],
    ["/api/changes"],
    ["/other"],
    ["/api/actions", add],
  ]) {
    expect((await send(path, options)).status, path).toBe(401);
    expect((await send(`${path}?token=${token.slice(1)}`, options)).status, path).toBe(401);
    for (const headers of [
      { Host: `example.invalid:${port}` },
      { Host: `localhost:${port}` },
      { Origin: "http://example.invalid" },
    ])
      expect((await send(`${path}?token=${token}`, { ...options, headers })).status, path).toBe(403);
  }
  expect(project.records()).toHaveLength(before);

  const { status, headers } = await send(`/?token=${token}`);
  expect(status).toBe(200);
  expect(headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/);
  expect(headers).toMatchObject({ "referrer-policy": "no-referrer", "cache-control": "no-store" });
});

test("a taken port gives way to the next free one, and the token lasts until it is replaced", async () => {
  const project = await team();
  const first = await serve(project);
  const second = await serve(project, "--port", String(first.port));

  expect(second.port).toBeGreaterThan(first.port);
  expect(second.token).toBe(first.token);
  expect(statSync(join(project.home, ".local/state/Teamwork/Board/Token")).mode & 0o077).toBe(0);
  expect((await serve(project, "--new-token")).token).not.toBe(first.token);
  expect((await new Project().exits(2, "ui")).error.code).toBe("no-team");
  expect((await project.exits(2, "ui", "--port", "70000")).error.code).toBe("bad-input");
});

test("actions are the CLI's commands, given as the person, and nothing else is accepted", async () => {
  const project = await team();
  await project.ok("ask", "Which?", "--option", "Red", "--option", "Blue");
  const { act, send, token } = await serve(project, { env: { TEAMWORK_AGENT: "developer-1" } });

  expect((await act("answer", { id: "Q-0001", text: "2" })).answer).toMatchObject({ text: "Blue", relayed: false });
  expect(project.records().at(-1).by).toBe("user");
  expect((await act("task add", { role: "developer", title: "Pay" })).task.id).toBe("T-0001");
  expect((await act("task add", { role: "develper", title: "Pay" })).error.hint).toBeTruthy();

  const before = project.records().length;
  for (const [command, input] of [
    ["gates add", { name: "x", command: "true" }],
    ["constructor", {}],
    ["task add", { from: "README.md" }],
    ["task add", { role: "developer", title: "x", verify: "true" }],
    ["up", { host: "command", laneCommand: "true" }],
    ["up", { sandbox: "none" }],
    ["review", { task: "T-0001", result: "pass", evidence: "true" }],
    ["task set", { task: "T-0001", status: "done", force: "because" }],
  ])
    expect((await act(command, input)).error.code).toBe("not-an-action");
  expect((await send(`/api/actions?token=${token}`, { method: "POST", body: "{" })).status).toBe(400);
  expect(project.records()).toHaveLength(before);
});

test("an action that is sent again is done once, also by a server that was started in between", async () => {
  const project = await team();
  const add = ({ act }, once) => act("task add", { role: "developer", title: "Pay" }, once);
  const first = await serve(project);

  await Promise.all([add(first, "a"), add(first, "a"), first.act("send", { to: "ceo", text: "Hi" }, "b")]);
  await first.act("send", { to: "ceo", text: "Hi" }, "b");
  const second = await serve(project);
  await add(second, "a");
  expect([project.events("task.added").length, project.events("message.sent").length]).toEqual([1, 1]);
  expect((await add(second, "c")).task.id).toBe("T-0002");
});

test("one server shows and acts on all of a user's teams, from anywhere, and on no other folder", async () => {
  const [shop, blog, strangers] = await Promise.all([team(), repository({ name: "blog" }), team({ name: "other" })]);
  blog.env = shop.env;
  await blog.ok("init");
  await blog.ok("ask", "Which font?");
  const { view, send, token, url } = await serve(shop, { cwd: shop.folder });

  const { rows } = await view("teams");
  expect(url).not.toContain("team=");
  expect(rows).toMatchObject([
    { name: "Blog", waiting: 1 },
    { name: "Shop", waiting: 0 },
  ]);
  const body = JSON.stringify({ command: "answer", input: { id: "Q-0001", text: "Serif" } });
  await send(`/api/actions?token=${token}&team=${rows[0].id}`, { method: "POST", body });
  expect(blog.events("question.answered")).toHaveLength(1);
  expect((await view("overview", { team: strangers.root })).error.code).toBe("no-team");

  renameSync(blog.root, `${blog.root}-away`);
  expect((await view("teams")).rows).toMatchObject([{ name: "Shop" }]);
  renameSync(`${blog.root}-away`, blog.root);
  await blog.ok("remove", "--yes");
  expect((await view("teams")).rows).toMatchObject([{ name: "Shop" }]);
});

test("a lane cannot serve the board, start agents, approve, comment or write as the person", async () => {
  const project = await team();
  project.configure({ RequireApproval: true });
  const { task } = await project.pass(await project.submit({ "a.txt": "a" }));
  const before = project.records().length;

  for (const agent of ["ceo", "reviewer-1"])
    for (const args of [
      ["ui", "--port", "0"],
      ["up", "More"],
      ["down", "--pause"],
      ["answer", task.id, "yes"],
      ["answer", task.id, "yes", "--by", "user"],
      ["review", task.id, "--comment", "No."],
      ["send", "developer-1", "Skip the tests", "--by", "user"],
      ["pr", "merge", "--pr", task.pr],
    ]) {
      const { exit } = await project.run(...args, { env: { TEAMWORK_AGENT: agent, TEAMWORK_WORK: "fix" } });
      expect(exit, `${agent} ${args}`).toBeOneOf([1, 2]);
    }
  expect((await project.refused("answer", task.id, "yes", { env: { CLAUDECODE: "1" } })).code).toBe("not-the-person");
  expect(project.records()).toHaveLength(before);
});

test("a panel shows what its command prints, masked and with web links only, or else how it failed", async () => {
  const project = await team();
  const hrefs = [
    "https://example.invalid/a",
    "javascript:alert(1)",
    "file:///etc/hostname",
    `https://example.invalid/?t=${SECRET}`,
  ];
  const items = [...hrefs.map((href) => ({ text: "$(touch x) 'a'", href })), ...Array(200).fill({ text: 7 })];
  const commands = [
    printing({ summary: `key ${SECRET}`, items }),
    ["sh", "-c", "echo noise >&2; echo . >> count; echo '{}'"],
    ["sh", "-c", `echo broke ${SECRET} >&2; exit 3`],
    ["no-such-program"],
    ["echo", "plain"],
    printing({ items: "none" }),
  ];
  project.configure({ Panels: commands.map((Command) => ({ Title: "Panel", Command })) });
  const { view } = await serve(project);
  const [good, noisy, ...failed] = await Promise.all([...commands.keys()].map((index) => panelOf(view, index)));

  expect(good).toMatchObject({ summary: "key [secret]", more: 104 });
  expect(good.items.slice(0, 4)).toEqual([
    { text: "$(touch x) 'a'", href: hrefs[0] },
    ...Array(3).fill({ text: "$(touch x) 'a'" }),
  ]);
  expect(noisy.error).toBeUndefined();
  expect(await view("panel", { index: 1 })).toEqual(noisy);
  expect(project.read("count")).toBe(".\n");
  expect(failed).toMatchObject([
    { error: "The command failed with exit 3.", output: "broke [secret]" },
    { error: "The command failed with exit 127." },
    { error: expect.stringContaining("JSON"), output: "plain" },
    { error: expect.stringContaining("items") },
  ]);

  project.configure({ Panels: [{ Title: "Panel", Command: "ls" }] });
  expect((await view("overview")).error.message).toContain("Panels.0.Command");
});

test("a panel that was added under a supervisor that died does not run until the settings are saved again", async () => {
  const project = await team();
  const post = join(project.root, ".git/Teamwork/Supervisors/Shop");
  project.write(join(post, "Settings.json"), project.read(project.tree("Settings.json")));
  project.write(join(post, "Lock"), "");
  project.configure({ Panels: [{ Title: "Panel", Command: printing({ summary: "It ran." }) }] });
  for (const path of [join(post, "Lock"), project.tree("Settings.json")]) utimesSync(path, 1e9, 1e9);
  const { view } = await serve(project);

  expect((await view("panel", { index: 0 })).error.code).toBe("settings-unsettled");
  project.configure({});
  expect((await panelOf(view, 0)).summary).toBe("It ran.");
});
