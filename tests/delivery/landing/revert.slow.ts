import { expect, test } from "vitest";
import { shop } from "../briefs/shop.ts";

test("`task revert` lands the inverse, says what that affects, and no lane is sent to bring it back", async () => {
  const project = await shop();
  const task = await project.finish("a.txt");
  const later = await project.land({ "b.txt": "" }, { flags: ["--deps", task.id] });

  const { affected, task: inverse } = await project.ok("task", "revert", task.id, "--reason", "It confuses people.");

  expect(affected).toEqual({ tasks: [later.id], criteria: ["AC-1"], tests: [] });
  expect([project.git("rev-parse", "HEAD"), project.git("ls-files", "*.txt")]).toEqual([inverse.mergeCommit, "b.txt"]);
  expect(project.git("log", "-1", "--format=%B")).toMatch(
    new RegExp(`^revert: work\n\nThis reverts commit ${task.mergeCommit}`),
  );
  const { reasons } = await project.exits(1, "loop");
  expect(reasons.find(({ subject }) => subject === "AC-1")).toMatchObject({ code: "criterion-failed", lane: "user" });
  expect((await project.refused("task", "revert", task.id, "--reason", "Again.")).code).toBe("already-reverted");
  expect(project.git("branch", "--list", "teamwork/*")).toBe("");
  await project.ok("audit");
});

test("a revert that conflicts, or fails the gates, changes nothing", async () => {
  const project = await shop();
  const [first, needed] = [await project.land({ "a.txt": "1\n" }), await project.land({ "needed.txt": "" })];
  const second = await project.land({ "a.txt": "2\n" });
  await project.ok("gates", "add", "needs", "--command", "test -f needed.txt");
  const revert = (task) => project.refused("task", "revert", task.id, "--reason", "No.");

  expect(await revert(first)).toMatchObject({ code: "conflict", hint: expect.stringContaining(second.id) });
  expect((await revert(needed)).code).toBe("gate-failed");

  expect([project.git("rev-parse", "HEAD"), (await project.ok("task", "list")).total]).toEqual([second.mergeCommit, 0]);
});

test("a person's own `git revert` is recognised", async () => {
  const project = await shop();
  const task = await project.finish("a.txt");
  project.git("revert", "--no-edit", "HEAD");

  await project.exits(1, "verify");

  expect((await project.ok("task", "show", task.id)).task.reverted).toBe(true);
  expect((await project.exits(4, "loop")).reasons[0].message).toContain(`You reverted ${task.id}`);
});

test("a landing's message describes the change, and not its rework", async () => {
  const project = await shop();
  const task = await project.begin({ title: "Explain refunds" });
  const submit = (note) =>
    project.ok("selfcheck", task.id, "--by", task.owner, "--note", note, "--test", "test -e .git");
  project.commit({ "a.md": "Refnds" }, { cwd: task.worktree, message: "docs: refunds" });
  await submit("Adds a page on refunds.");
  await project.ok("review", task.id, "--by", "reviewer-1", "--result", "fail", "--findings", "A typo.");
  project.commit({ "a.md": "Refunds" }, { cwd: task.worktree, message: "fix: typo" });
  await submit("Mended the typo.");
  await project.pass(task);

  expect(project.git("log", "-1", "--format=%B")).toMatch(/^docs: explain refunds\n\nAdds a page on refunds\.\n/);
});
