import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

const fail = (project, task, by, findings) =>
  project.ok("review", task.id, "--by", by, "--result", "fail", "--findings", findings);

test("false evidence fails, a failed tree is not taken again, and returned work opens with its findings", async () => {
  const project = await team({ files: { "tests/a.test.js": "strict\n" } });
  const task = await project.begin({ flags: ["--accept", "It adds up."] });
  const cwd = task.worktree;
  project.commit({ "tests/a.test.js": "lax\n" }, { cwd });
  const lie = await project.selfcheck(task, { test: "echo 3 failed; exit 1 @HEAD -> 12 passed", exit: 1 });
  expect(lie.error.detail).toMatch(/12 passed\n3 failed/);
  expect(lie.task.status).toBe("doing");
  expect((await project.selfcheck(task, { test: "true @main -> ok", exit: 1 })).error.code).toBe("wrong-revision");
  await project.selfcheck(task, { test: " @HEAD -> 12 passed", exit: 2 });
  await project.selfcheck(task);

  const packet = (await project.run("review", "--next", "--by", "reviewer-1")).stdout;
  expect(packet).toMatch(/It adds up\.[\s\S]*tests\/a\.test\.js.*TEST CHANGED[\s\S]*selfcheck passed/);
  expect((await project.ok("review", "--queue")).queue).toMatchObject([{ task: task.id, claimedBy: "reviewer-1" }]);
  expect((await project.pass(task, { by: "reviewer-2", exit: 1 })).error.code).toBe("review-claimed");
  await project.ok("review", task.id, "--release", "--by", "reviewer-1");
  expect((await project.pass(task, { by: "tester", exit: 1 })).error.code).toBe("not-permitted");
  project.write(join(cwd, "uncommitted"), "");
  const forced = await project.pass(task, {
    evidence: "test -f uncommitted",
    flags: ["--force", "Trust me."],
    exit: 1,
  });
  expect(forced).toMatchObject({ error: { code: "evidence-failed" }, task: { status: "review" } });

  await fail(project, task, "reviewer-1", "The test was weakened.");
  expect((await project.run("task", "next", "developer-1")).stdout).toContain("The test was weakened.");
  project.git("clean", "-fq", { cwd });
  project.git("commit", "--allow-empty", "-qm", "nothing", { cwd });
  expect((await project.selfcheck(task, { exit: 1 })).error.hint).toContain("dispute open");

  await project.ok("task", "set", task.id, "--role", "reviewer");
  await project.ok("task", "reclaim", task.id, "--as", "reviewer-2", "--reason", "Lending a hand.");
  project.commit({ "b.txt": "" }, { cwd });
  await project.selfcheck({ ...task, owner: "reviewer-2" });
  expect((await project.pass(task, { by: "reviewer-2", exit: 1 })).error.code).toBe("own-work");
});

test("a report decides the verdict, and with two reviewers both pass and no finding stays open", async () => {
  const project = await team();
  const task = await project.submit({ a: "1" }, { flags: ["--reviewers", "2", "--accept", "It works."] });
  const file = join(project.folder, "report.json");
  const report = (exit, by, content) => {
    project.write(file, JSON.stringify(content));
    return project.exits(exit, "review", task.id, "--by", by, "--report", file, "--evidence", "test -e .git");
  };
  const acceptance = [{ point: "1", met: true, note: null }];
  expect((await report(2, "reviewer-1", {})).error.message).toContain("acceptance point 1");
  const finding = { id: "F1", severity: "Minor", text: "Name it better." };
  expect(await report(0, "reviewer-1", { acceptance, findings: [finding] })).toMatchObject({ result: "fail" });

  project.commit({ a: "2" }, { cwd: task.worktree });
  await project.selfcheck(task);
  const resolved = { acceptance, findings: [{ id: "F1", status: "resolved" }] };
  expect(await report(0, "reviewer-1", resolved)).toMatchObject({ result: "pass", task: { status: "review" } });
  expect((await project.pass(task, { exit: 1 })).error.code).toBe("already-passed");
  expect((await project.refused("pr", "merge", "--pr", task.pr, "--by", "reviewer-1")).code).toBe("not-approved");
  expect((await project.pass(task, { by: "reviewer-2" })).task.status).toBe("done");
  expect(project.git("log", "-1", "--format=%b")).toContain("Teamwork-Reviewer: reviewer-1, reviewer-2");
});

test("an artifact is reviewed as it was submitted, with or without a branch", async () => {
  const project = await team();
  await project.ok("task", "add", "architect", "Research");
  const { task } = await project.ok("task", "next", "architect");
  project.write("notes.md", "finding\n");
  await project.ok("selfcheck", task.id, "--by", "architect", "--note", "Read it.", "--artifact", "notes.md");
  project.write("notes.md", "changed\n");
  expect((await project.pass(task, { evidence: "grep finding notes.md" })).task.status).toBe("done");

  const branched = await project.begin();
  project.write(join(branched.worktree, "out/plan.md"), "plan\n");
  await project.selfcheck(branched, { flags: ["--artifact", "out/plan.md"] });
  expect((await project.pass(branched, { evidence: "grep plan out/plan.md" })).task.status).toBe("done");
  expect([project.git("branch"), project.git("rev-list", "--count", "main")]).toEqual(["* main", "1"]);
});

test("the third failed review names its dispute, and a reviewer is told which findings are the person's", async () => {
  const project = await team();
  const task = await project.submit({ "a.txt": "0" });
  await project.ok("review", task.id, "--comment", "Name it better", "--by", "user");
  let told = { stdout: "" };
  for (const round of ["1", "2", "3"]) {
    project.commit({ "a.txt": round }, { cwd: task.worktree });
    await project.selfcheck(task);
    expect((await project.run("review", task.id, "--packet")).stdout).toContain("The person asked for F1.");
    told = await project.run("review", task.id, "--by", "reviewer-1", "--result", "fail", "--findings", "Wrong");
  }
  expect(told.stdout).toContain("teamwork dispute show D-0001");
});

test("a pass that was claimed to be a failure says so", async () => {
  const project = await team();
  await project.ok(
    "tests",
    "add",
    "--layer",
    "unit",
    "--area",
    "cart",
    "--command",
    "test -e README.md",
    "--by",
    "developer-1",
  );
  const { stdout } = await project.run("tests", "run", "TS-0001", "--result", "fail", "--by", "developer-1");
  expect(stdout).toMatch(/TS-0001 passed.*It was claimed to give: fail/s);
});
