import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chain, define, human } from "../../automation/workflows/support.ts";
import { repository, team } from "../../support/project.ts";
import { conversation, DENIED } from "./conversation.ts";

test("a conversation that is not part of the team is neither held nor guarded, until it joins", async () => {
  const project = await team();
  const [ceo, other] = [conversation(project), conversation(project, { session_id: "s2" })];
  await ceo.join("ceo");
  await other.shell("echo teamwork load ceo; teamwork task next developer-1 --peek; teamwork load nobody");

  expect(await other.send("SessionStart")).toBeUndefined();
  expect(await other.shell("git reset --hard")).toBeUndefined();
  expect(await other.stop()).toBeUndefined();
  expect(await ceo.shell("git reset --hard")).toEqual(DENIED);
  expect(await conversation(project, { agent_id: "helper" }).shell("git push")).toEqual(DENIED);
  expect(await conversation(project, { agent_id: "helper" }).stop()).toBeUndefined();
  const write = { tool_name: "write_file", tool_input: { file_path: project.tree("Ledger.jsonl") } };
  expect(await ceo.send("BeforeTool", write)).toMatchObject({ decision: "deny" });

  await ceo.shell("teamwork hook --leave");
  expect(await ceo.stop(), "the person may yet refuse the command").toMatchObject({ decision: "block" });
  await ceo.send("PostToolUse", { tool_name: "Bash", tool_input: { command: "teamwork hook --leave" } });
  expect(await ceo.stop()).toBeUndefined();
});

test("the host's session variable joins and leaves too, but never for a subagent", async () => {
  const project = await team();
  const env = { CLAUDE_CODE_SESSION_ID: "s1" };
  await project.ok("load", "ceo", { env });
  expect(await conversation(project).stop()).toMatchObject({ decision: "block" });
  await project.ok("hook", "--leave", { env });
  expect(await conversation(project).stop()).toBeUndefined();

  const subagent = conversation(project, { agent_id: "a1" });
  await subagent.send("PreToolUse", { tool_name: "mcp__teamwork__load", tool_input: { agent: "developer-1" } });
  expect(await subagent.shell("git push")).toEqual(DENIED);
  await project.ok("load", "developer-1", { env });
  expect(await conversation(project).shell("git push")).toBeUndefined();
});

test("garbage, no team and a broken ledger all let the host go on in silence", async () => {
  const project = await team();
  await conversation(project).join("ceo");
  project.write(project.tree("Ledger.jsonl"), "broken\n");
  const stop = '{"hook_event_name":"Stop","session_id":"s1"}';
  const odd = '{"hook_event_name":"PreToolUse","session_id":"s1","cwd":"/nowhere","tool_input":7}';
  const runs = ["", "{", "null", '{"hook_event_name":"constructor"}', odd, stop].map((input) =>
    project.run("hook", "--host", "claude", { input }),
  );
  runs.push(repository().run("hook", { input: stop }), project.run("--project", ".", "hook", { input: stop }));
  for (const result of await Promise.all(runs)) expect(result).toMatchObject({ exit: 0, stdout: "", stderr: "" });
});

test("after compaction, one brief restores the role, its claims and the next step", async () => {
  const project = await team();
  const task = await project.begin();
  const lane = conversation(project);
  await lane.join("Developer-1");
  const { additionalContext } = (await lane.send("SessionStart", { source: "compact" })).hookSpecificOutput;
  expect(`${additionalContext}\n`).toBe((await project.run("load", "developer-1")).stdout);
  expect(additionalContext).toContain(`teamwork selfcheck ${task.id}`);
});

test("a stop whose condition cannot be met is let go after three tries, says why, and holds again on progress", async () => {
  const project = await team();
  const ceo = conversation(project);
  await ceo.join("ceo");
  for (let tries = 0; tries < 3; tries++) expect((await ceo.stop()).reason).toContain("teamwork criteria add");
  expect(await ceo.stop()).toEqual({ systemMessage: expect.stringMatching(/3 tries without progress.*CONTINUE/) });
  await project.ok("task", "add", "developer", "New");
  expect((await ceo.stop()).reason).toContain("teamwork pulse --commit");
  expect(await conversation(project, {}, { TEAMWORK_AGENT: "ceo", TEAMWORK_WORK: "lead" }).stop()).toBeUndefined();
});

test("a lane is held until it submits, and the CEO only while there is something for it to do", async () => {
  const project = await team({ agents: "ceo,developer,reviewer" });
  await project.ok("gates", "add", "test", "--command", "test -e .git");
  await project.ok("criteria", "add", "--text", "It works", "--owner", "developer", "--check", "test -e .git");
  const task = await project.begin();
  const [ceo, lane] = [conversation(project), conversation(project, { agent_id: "a1" })];
  await Promise.all([ceo.join("ceo"), lane.join("developer")]);
  for (const { fix } of (await project.exits(1, "loop")).reasons.filter(({ code }) =>
    /role-untested|layer-missing/.test(code),
  ))
    await project.ok(
      ...fix
        .split(" ")
        .slice(1)
        .map((word) => word.replace('"<command>"', "test -e .git")),
    );

  expect(await ceo.stop()).toBeUndefined();
  expect((await lane.stop()).reason).toContain(`teamwork selfcheck ${task.id}`);
  const completed = { task_subject: `Build ${task.id}` };
  expect(await ceo.send("TaskCompleted", completed)).toEqual({
    exit: 2,
    stderr: expect.stringContaining("self-check"),
  });
  expect(await ceo.send("TaskCompleted", { task_subject: "Something else" })).toBeUndefined();

  project.commit({ "a.txt": "a" }, { cwd: task.worktree });
  await project.selfcheck(task);
  expect(await lane.stop()).toBeUndefined();
  expect(await ceo.send("TaskCompleted", completed)).toBeUndefined();
  expect((await ceo.stop()).reason).toContain("teamwork pulse --commit");
  expect(await lane.edit(join(task.worktree, "a.txt"))).toContain("passed before this edit");
});

test("an idle teammate is handed the next ready task, and rests when there is none", async () => {
  const project = await team();
  await conversation(project).join("ceo");
  const idle = (teammate_name) =>
    conversation(project, { agent_id: teammate_name }).send("TeammateIdle", { teammate_name });
  await project.ok("task", "add", "developer", "Next up");
  expect(await idle("researcher")).toBeUndefined();
  expect(await idle("developer-2")).toEqual({ exit: 2, stderr: expect.stringContaining("Next up") });
  expect((await project.ok("task", "show", "T-0001")).task.owner).toBe("developer-2");
  expect(await idle("developer-1")).toBeUndefined();
});

test("a lane that has no worktree yet is warned of a file outside its task's paths", async () => {
  const project = await team();
  await project.ok("task", "add", "developer", "Tips", "--paths", "src/**");
  await project.ok("task", "next", "developer-1");
  const lane = conversation(project, {}, { TEAMWORK_AGENT: "developer-1" });
  expect(await lane.edit("src/a.js")).toBeUndefined();
  expect(await lane.edit("README.md")).toContain("outside the paths of T-0001");
});

test("an edit warns of a stray file, renews only an old lease, and leaves no path on record", async () => {
  const project = await team();
  const task = await project.begin({ flags: ["--paths", "src/**"] });
  const lane = conversation(project, {}, { TEAMWORK_AGENT: "developer-1" });
  expect(await lane.edit(join(task.worktree, "src/a.js"))).toBeUndefined();
  expect(await lane.edit(join(task.worktree, "lib/secret-name.js"))).toContain(`outside the paths of ${task.id}`);
  expect(await lane.edit("src/a.js")).toContain(`make it in ${task.worktree}`);
  const patch = { tool_name: "apply_patch", tool_input: { command: "*** Add File: b.js\n+x" }, cwd: task.worktree };
  expect(JSON.stringify(await lane.send("PostToolUse", patch))).toContain("b.js is outside");
  expect(project.events("lease.renewed")).toEqual([]);

  project.write("../later.cjs", "const now = Date.now; Date.now = () => now() + 30 * 60_000;");
  const later = { TEAMWORK_AGENT: "developer-1", NODE_OPTIONS: `--require ${join(project.folder, "later.cjs")}` };
  await conversation(project, {}, later).edit(join(task.worktree, "src/a.js"));
  expect(project.events("lease.renewed")).toEqual([{ type: "lease.renewed", instance: "developer-1" }]);
  const notes = project.tree("Runtime/Conversations");
  for (const name of readdirSync(notes)) expect(project.read(join(notes, name))).not.toMatch(/\/|\.js/);
});

test("an edit warns of a file that a passed run depended on", async () => {
  const project = await team({ files: { "check.sh": "true\n" } });
  await project.ok(
    "criteria",
    "add",
    "--text",
    "It works",
    "--owner",
    "developer",
    "--check",
    "sh ./check.sh",
    "--holds",
  );
  await project.ok("criteria", "verify", "AC-1", "--by", "tester", "--evidence", "test -e .git");
  const task = await project.begin();
  const as = (TEAMWORK_AGENT) => conversation(project, {}, { TEAMWORK_AGENT });
  expect(await as("developer-1").edit(join(task.worktree, "check.sh"))).toContain("AC-1 depended on check.sh");
  expect(await as("developer-1").edit(join(task.worktree, "other.js"))).toBeUndefined();
  expect(await as("ceo").edit("README.md")).toContain("AC-1 passed before this edit");
});

test("the status line shows lanes, queue, verdict and a permission prompt, and nothing without a team", async () => {
  const project = await team();
  await project.begin();
  await project.ok("task", "add", "developer", "Later");
  const lane = conversation(project);
  await lane.join("developer-1");
  await lane.send("Notification", { notification_type: "idle_prompt" });
  const line = async () => (await project.run("statusline")).stdout;
  expect(await line()).toMatch(/^Shop: 1\/7 lanes busy \| 1 todo, 0 in review \| CONTINUE \(\d+ reasons\)\n$/);
  await lane.send("PermissionRequest");
  expect(await line()).toContain("developer-1 at a permission prompt");
  expect((await project.run("status")).stdout).toMatch(/developer-1 +waiting .*at a permission prompt/);
  await lane.send("PostToolUse", { tool_name: "Bash", tool_input: { command: "ls" } });
  expect(await line()).not.toContain("prompt");
  expect(await repository().run("statusline")).toMatchObject({ exit: 0, stdout: "", stderr: "" });
});

test("the status line shows the workflow runs that its conversation watches", async () => {
  const project = await team();
  define(project, chain([human("Go?")]));
  await project.run("workflow", "run", "chain", "--label", "release", { env: { TEAMWORK_OWNER: "other" } });
  const host = { cwd: project.folder, input: JSON.stringify({ session_id: "s1", cwd: project.root }) };
  expect((await project.run("statusline", host)).stdout).toMatch(/reasons\)\n$/);
  await project.ok("watch", "release", "--for", "s1");
  expect((await project.run("statusline", host)).stdout).toMatch(/\| release waiting \(s0\)\n$/);
});
