import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

const PASS = ["--by", "reviewer-1", "--result", "pass", "--evidence", "test -e a.txt"];

test("an author cannot pass its work under another name, from its worktree or its conversation, and is not shown how", async () => {
  const project = await team();
  const task = await project.begin();
  project.commit({ "a.txt": "" }, { cwd: task.worktree });
  const env = { CODEX_THREAD_ID: "author" };
  const submitted = await project.run(
    "selfcheck",
    task.id,
    "--by",
    task.owner,
    "--note",
    "Done.",
    "--test",
    "test -e a.txt",
    { env },
  );

  const refusals = [
    await project.refused("review", task.id, ...PASS, { cwd: task.worktree }),
    await project.refused("review", task.id, ...PASS, { env }),
    await project.refused("review", task.id, ...PASS.slice(2), "--by", task.owner),
  ];

  expect(refusals.map(({ code }) => code)).toEqual(["own-work", "own-work", "not-permitted"]);
  expect(submitted.stdout + JSON.stringify(refusals)).not.toContain("reviewer-1 --result");
  await project.ok("review", task.id, ...PASS, { env: { CODEX_THREAD_ID: "another" } });
});

test("a subagent that worked on a task is stopped by the hook, and its sibling is not", async () => {
  const project = await team();
  const task = await project.submit({ "a.txt": "" });
  const hook = async (agent_id, command) => {
    const event = {
      hook_event_name: "PreToolUse",
      session_id: "s",
      agent_id,
      cwd: project.root,
      tool_name: "Bash",
      tool_input: { command },
    };
    const { stdout, stderr } = await project.run("hook", { input: JSON.stringify(event) });
    return stdout + stderr;
  };
  await hook("one", "teamwork load developer-1");
  await hook("two", "teamwork load reviewer-1");
  const pass = `teamwork review ${task.id} --by reviewer-1 --result=pass --evidence 'npm test'`;

  expect(await hook("one", pass)).toContain("This conversation has worked on T-0001");
  expect(await hook("two", pass)).toBe("");
});

test("files that git ignores are named before the review, and kept at the landing", async () => {
  const project = await team({ files: { ".gitignore": "data\ndist\n" } });
  const task = await project.begin();
  project.commit({ "a.txt": "" }, { cwd: task.worktree });
  project.write(join(task.worktree, "data/columns.json"), "by hand");
  project.write(join(task.worktree, "dist/a.js"), "built");

  expect((await project.selfcheck(task)).notes).toEqual([expect.stringContaining("Git ignores data/,")]);
  expect((await project.pass(task)).notes.join()).toMatch(/data\/.*A copy is in.*Build output.*dist\//s);

  project.git("clean", "-fdx");
  expect(project.read(".git/Teamwork/Teams/Shop/Ignored/T-0001/data/columns.json")).toBe("by hand");
  expect(existsSync(task.worktree)).toBe(false);
});

test("an accepted artifact outlasts `git clean -fdx`", async () => {
  const project = await team();
  const { task } = await project.ok("task", "add", "developer", "Study");
  await project.ok("task", "next", "developer-1");
  project.write("study.md", "weeks of work");
  const { artifacts } = (
    await project.ok("selfcheck", task.id, "--by", "developer-1", "--note", "Done.", "--artifact", "study.md")
  ).task;
  await project.pass(task, { evidence: "grep weeks study.md" });

  project.git("clean", "-fdx");
  await project.ok("ledger", "restore");

  expect(project.read(artifacts[0])).toBe("weeks of work");
});

test("`--project` does not take an author out of its worktree", async () => {
  const project = await team();
  const task = await project.submit({ "a.txt": "" });
  const pass = ["review", task.id, "--by", "reviewer-1", "--result", "pass", "--evidence", "test -e .git"];

  expect((await project.refused(...pass, "--project", project.root, { cwd: task.worktree })).code).toBe("own-work");
});
