import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";
import { conversation, DENIED } from "./conversation.ts";

const running = (...ids) => ({ background_tasks: ids.map((id) => ({ id, type: "subagent", status: "running" })) });

/** A CEO in Claude Code with a plan of one task, and the subagent that it will start for it. */
async function led(env) {
  const project = await team({ agents: "ceo,developer,reviewer,reviewer" });
  await project.ok("gates", "add", "test", "--command", "test -e .git");
  await project.ok("criteria", "add", "It greets", "--owner", "developer", "--check", "cat a.txt");
  await project.ok("task", "add", "developer", "Greet");
  const [ceo, author] = [conversation(project, {}, env), conversation(project, { agent_id: "a1" }, env)];
  await ceo.join("ceo");
  return { project, ceo, author };
}

test("a subagent acts as its instance, and as no other, without naming it", async () => {
  const { project, ceo, author } = await led();
  await author.teamwork("task", "next", "developer-1", "--start");
  const who = async (caller) => (await caller.teamwork("whoami")).stdout.split(",")[0];

  expect([await who(author), await who(ceo)]).toEqual(["developer-1", "ceo"]);
  await author.teamwork("escalate", "It costs $5,\nor 'more'.");
  expect(project.records().at(-1).by).toBe("developer-1");
  for (const args of [
    ["task", "next", "reviewer-1", "--start"],
    ["log", "Done.", "--by", "ceo"],
  ])
    expect((await author.teamwork(...args)).stderr).toContain("You are developer-1, so you cannot act as");
  await author.teamwork("load", "ceo");
  expect(await author.teamwork("hook", "--leave")).toEqual(DENIED);
  expect(await who(author)).toBe("developer-1");

  const env = { CLAUDE_CODE_SESSION_ID: "s1" };
  await author.shell('teamwork log "$(date)"');
  await project.run("log", "tuesday", { env });
  expect(project.records().at(-1).by).toBe("developer-1");
  await Promise.all([author.shell("teamwork whoami"), ceo.shell("teamwork whoami")]);
  expect((await project.run("whoami", { env })).stderr).toContain("Give it again, with --by");
});

test("the CEO waits while its subagents live, is handed none of their commands, and leaves at STOP", async () => {
  const { project, ceo, author } = await led();
  const reviewer = conversation(project, { agent_id: "a2" });
  const hold = async (...ids) => (await ceo.stop(running(...ids)))?.reason;

  expect(await hold()).toContain("teamwork pulse --commit");
  await ceo.teamwork("pulse", "--commit");
  expect(await hold()).toContain("Start a subagent with: You are developer-1.");
  expect(await ceo.stop(running("a1")), "it has not claimed yet").toBeUndefined();
  await author.teamwork("task", "next", "developer-1", "--start");
  expect(await ceo.stop(running("a1"))).toBeUndefined();
  expect((await project.run("statusline")).stdout).toContain("1/4 lanes busy");

  project.commit({ "a.txt": "Hello\n" }, { cwd: (await project.ok("task", "show", "T-0001")).task.worktree });
  expect((await author.teamwork("selfcheck", "--note", "Done.", "--test", "cat a.txt")).exit).toBe(0);
  const pass = ["review", "T-0001", "--result", "pass", "--evidence", "cat a.txt"];
  expect(await author.teamwork(...pass, "--by", "reviewer-2")).toEqual(DENIED);
  await author.stop();
  await ceo.teamwork("pulse", "--commit");
  expect(await hold()).toMatch(/You are reviewer-1\.(?![\s\S]*--result)/);
  await reviewer.teamwork("task", "next", "reviewer-1", "--start");
  expect(await ceo.stop(running("a2"))).toBeUndefined();
  expect((await reviewer.teamwork(...pass)).exit).toBe(0);
  expect(await ceo.stop(running("a2")), "proofs come last").toBeUndefined();
  await reviewer.stop();
  expect(await hold()).toMatch(/teamwork verify(?![\s\S]*tests add)/);

  await project.run("verify");
  expect(await hold()).toMatch(/no acceptance test\.\n +Start a subagent/);
  await project.ok("tests", "add", "--layer", "acceptance", "--by", "reviewer-1", "--command", "grep Hello a.txt");
  await project.ok("verify");
  expect(await ceo.stop(running())).toBeUndefined();
  expect(await ceo.shell("git commit -am Unrelated")).toBeUndefined();
  project.commit({ "b.txt": "b\n" });
  expect(await ceo.stop(running())).toBeUndefined();
  await ceo.teamwork("task", "add", "developer", "More");
  expect(await hold()).toContain("teamwork pulse --commit");
});

const DEAD = { CLAUDE_PID: String(spawnSync("true").pid) };

test.each([
  ["it exits", {}, (ceo) => ceo.send("SessionEnd").then(() => ceo)],
  ["it is started again", {}, (ceo) => ceo.send("SessionStart", { source: "resume" }).then(() => ceo)],
  ["it stops the subagent", {}, (ceo) => ceo.stop(running()).then(() => ceo)],
  [
    "it is killed, and another conversation begins",
    DEAD,
    async (_, project) => {
      const next = conversation(project, { session_id: "s2" });
      await next.join("ceo");
      await next.stop();
      return next;
    },
  ],
])("a subagent's task is given out again when %s", async (_, env, end) => {
  const { project, ceo, author } = await led(env);
  await author.teamwork("task", "next", "developer-1", "--start");
  await ceo.send("SessionStart", { source: "compact" });
  await project.exits(3, "pulse", "--commit");

  const lead = await end(ceo, project);

  expect((await project.ok("pulse", "--commit")).assignments).toMatchObject([{ agent: "developer-1", task: "T-0001" }]);
  expect((await lead.stop(running())).reason).toContain("T-0001 is with developer-1, and nobody is at work on it.");
});

test("a lane that is let go tells the CEO, and a CEO that may stop tells the person what is theirs", async () => {
  const { project, ceo, author } = await led();
  await author.teamwork("task", "next", "developer-1", "--start");
  for (let tries = 0; tries < 4; tries++) await author.stop();
  expect((await project.run("inbox", "ceo")).stdout).toContain("although developer-1 has not submitted T-0001");
  expect((await project.ok("pulse")).assignments).toMatchObject([{ agent: "developer-1", resumed: true }]);

  await ceo.teamwork("ask", "Which language?", "--task", "T-0001");
  expect((await ceo.stop(running())).systemMessage).toMatch(/Which language\?.*teamwork answer Q-0001/);
});

test("a lane may not move or remove what the team shares", async () => {
  const project = await team({ files: { "src/a.js": "a\n" } });
  const { branch, worktree } = await project.begin();
  const [ceo, lane] = [conversation(project), conversation(project, { agent_id: "a1" })];
  await Promise.all([ceo.join("ceo"), lane.join("developer-1")]);
  const refused = async (caller, commands) =>
    (await Promise.all(commands.map(async (command) => ((await caller.shell(command)) ? command : [])))).flat();
  const harmful = [
    `git merge ${branch}`,
    "git commit --amend -m Mine",
    "git reset HEAD~1",
    "git switch -c mine",
    "git stash",
    "rm -rf src",
    `cd ${worktree} && git worktree remove --force .`,
    `cd ${worktree} && git branch -f main`,
    `cd ${worktree} && git -C ${project.root} rebase ${branch}`,
  ];
  const harmless = [
    "git log --merges; git branch -a; git reset src/a.js; git stash list; git commit -m 'Do not --amend' src/a.js",
    "rm -rf build",
    `cd ${worktree} && git merge main && git commit --amend && git reset HEAD~1 && rm -rf src`,
  ];

  expect(await refused(lane, [...harmful, ...harmless])).toEqual(harmful);
  expect(await refused(ceo, harmful.slice(0, 3))).toEqual([`git merge ${branch}`]);
});

test("a reviewer accepts a brief in a checkout that it is given, and its test takes the team to STOP", async () => {
  const project = await team({ agents: "ceo,developer,reviewer,reviewer" });
  await project.ok("gates", "add", "test", "--command", "test -e README.md");
  await project.ok("brief", "add", "Two files");
  await project.ok("criteria", "add", "Both are there", "--check", "cat a.txt b.txt");
  const second = await project.submit({ "b.txt": "b\n" });
  await project.land({ "a.txt": "a\n" });
  await project.pass(second);
  const [ceo, reviewer] = [conversation(project), conversation(project, { agent_id: "a2" })];
  await ceo.join("ceo");
  expect(await ceo.stop(running("a2")), "it is starting").toBeUndefined();

  const { stdout: packet } = await reviewer.teamwork("task", "next", "reviewer-1", "--start");
  const [, cwd] = /Work in (\S+), and give/.exec(packet);
  project.write(`${cwd}/accept.sh`, "grep a a.txt\n");
  const there = conversation(project, { agent_id: "a2", cwd });
  const { stdout } = await there.teamwork(
    "tests",
    "add",
    "--layer",
    "acceptance",
    "--script",
    "accept.sh",
    "--command",
    "sh accept.sh",
  );

  expect(stdout).toMatch(/Brief 1 is accepted.*STOP/s);
});

test("a CEO that runs only a workflow is not held for what STOP would need", async () => {
  const project = await team();
  const ceo = conversation(project);
  await ceo.join("ceo");
  await project.exits(4, "workflow", "run", "review");
  expect((await ceo.stop(running())).reason).toMatch(/^(?!.*criteri).*You are reviewer-1/s);
  await project.ok("workflow", "cancel", "W-0001");
  expect(await ceo.stop(running())).toBeUndefined();
});
