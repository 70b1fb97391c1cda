import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

async function greeter() {
  const project = await team({ agents: "ceo,developer,reviewer" });
  await project.ok("gates", "add", "test", "--command", "test -e README.md");
  const change = async (brief, files, ...flags) => {
    const added = await project.ok("brief", "add", brief, ...flags);
    const task = added.task ?? (await project.begin());
    for (const [path, text] of Object.entries(files)) project.write(join(task.worktree, path), text);
    const submit = (...more) => ["selfcheck", "--commit", "--note", "Done.", "--test", ...more, { cwd: task.worktree }];
    const pass = (evidence, ...more) => [
      "review",
      task.id,
      "--by",
      "reviewer",
      "--result",
      "pass",
      "--evidence",
      evidence,
      ...more,
    ];
    return { ...added, submit, pass };
  };
  const first = await change("Greet with hello", { "say.txt": "hello\n", "name.txt": "you\n" });
  await project.ok("criteria", "add", "--text", "It greets", "--check", "grep hello say.txt");
  await project.ok(...first.submit("grep you name.txt"));
  await project.ok(...first.pass("grep -x hello say.txt"));
  await project.ok("verify");
  await project.ok("loop");
  return { project, change };
}

test("a quick follow-up hears of what it breaks, and retires only what its reviewer accepts", async () => {
  const { project, change } = await greeter();
  const { assignment, submit, pass } = await change("Say howdy instead", { "say.txt": "howdy\n" }, "--quick");
  expect(assignment).toContain("AC-1, of brief 1 (Greet with hello): grep hello say.txt");
  const { code, hint } = await project.refused(...submit("grep howdy say.txt", "--outdates", "AC-1"));
  expect([code, hint]).toEqual(["breaks-earlier", expect.stringContaining("--outdates AC-1,TS-0001`")]);

  await project.ok(...submit("grep howdy say.txt", "--outdates", "AC-1,TS-0001,TS-0002"));
  expect((await project.refused(...pass("grep -x howdy say.txt"))).code).toBe("bar-lowered");
  const accepting = ["AC-1", "TS-0001"].flatMap((id) => ["--accept-change", `${id}: The user asked for it.`]);
  expect((await project.ok(...pass("grep -x howdy say.txt", ...accepting))).notes.at(-1)).toMatch(/^STOP/);
  expect((await project.ok("loop")).lowered).toMatchObject([
    { subject: "AC-1", message: expect.stringContaining("reviewer-1 accepted"), command: "grep hello say.txt" },
    { subject: "TS-0001" },
  ]);
  expect((await project.ok("tests", "list")).tests.map(({ id }) => id)).toEqual(["TS-0002", "TS-0003"]);
});

test("after a planned follow-up, an earlier check that fails is the CEO's to judge, and none is dropped unrun", async () => {
  const { project, change } = await greeter();
  const { submit, pass } = await change("Say howdy instead", { "say.txt": "howdy\n", "name.txt": "me\n" });
  await project.ok("criteria", "add", "--text", "It says howdy", "--check", "grep howdy say.txt");
  await project.ok(...submit("grep howdy say.txt"));
  await project.ok(...pass("grep -x howdy say.txt"));
  await project.exits(1, "verify");
  const { reasons } = await project.exits(1, "loop");
  const asked = { lane: "ceo", message: expect.stringContaining("brief 2 (Say howdy instead) has landed since") };
  expect(reasons).toMatchObject(["AC-1", "TS-0001", "TS-0002"].map((subject) => ({ subject, ...asked })));

  await project.ok("criteria", "rm", "AC-1");
  for (const id of ["TS-0001", "TS-0002"]) await project.ok("tests", "rm", id);
  await project.ok("verify");
  expect((await project.ok("loop")).lowered).toHaveLength(3);
});

test("a landing that a later task undoes is not laid at the person's door", async () => {
  const { project, change } = await greeter();
  const { submit, pass } = await change("Say more", { "say.txt": "hello again\n" });
  await project.ok("criteria", "add", "--text", "It says more", "--check", "grep again say.txt");
  await project.ok(...submit("grep again say.txt"));
  await project.ok(...pass("grep again say.txt"));
  const undoing = await project.begin();
  project.write(join(undoing.worktree, "say.txt"), "hello\n");
  await project.ok("selfcheck", "--commit", "--note", "Back.", "--test", "grep -x hello say.txt", {
    cwd: undoing.worktree,
  });
  await project.pass(undoing, { evidence: "grep -x hello say.txt" });
  await project.exits(1, "verify");
  const { reasons } = await project.exits(1, "loop");
  expect(reasons.find(({ subject }) => subject === "AC-2")).toMatchObject({ lane: "ceo" });
  expect(project.events("landing.reverted")).toEqual([]);
});

test("a quick brief's check is its criterion beside one that holds throughout", async () => {
  const { project, change } = await greeter();
  const { submit, pass } = await change("Add a farewell", { "bye.txt": "bye\n" }, "--quick");
  await project.ok("criteria", "add", "--text", "It still greets", "--check", "grep -c hello say.txt", "--holds");
  await project.ok(...submit("grep bye bye.txt"));
  expect((await project.ok(...pass("test -s bye.txt"))).notes.at(-1)).toMatch(/^STOP/);
});

test("a change to a Makefile's recipe can be proved by make, and a new target alone cannot", async () => {
  const project = await team({
    agents: "ceo,developer,reviewer",
    files: { Makefile: "build:\n\ttouch out\nclean:\n\ttrue\n" },
  });
  const { task } = await project.ok("brief", "add", "--quick", "Clean up the build");
  project.write(join(task.worktree, "Makefile"), "build:\n\ttouch out\nclean:\n\trm out\nnew:\n\ttest -e Makefile\n");
  const submit = (check) => ["selfcheck", "--commit", "--note", "Done.", "--test", check, { cwd: task.worktree }];
  expect((await project.refused(...submit("make new"))).code).toBe("passed-before");
  await project.ok(...submit("make build clean && test ! -e out"));
});

test("a quick change hears of a closed brief's checks too, and its revert takes its own away", async () => {
  const { project, change } = await greeter();
  await project.ok("brief", "close", "1");
  const { task, assignment, submit, pass } = await change("Wave", { "wave.txt": "wave\n" }, "--quick");
  expect(assignment).toContain("AC-1, of brief 1");
  await project.ok(...submit("grep wave wave.txt"));
  await project.ok(...pass("grep -x wave wave.txt"));

  const { affected } = await project.ok("task", "revert", task.id, "--reason", "Not wanted.");

  expect(affected).toEqual({ tasks: [], criteria: [], tests: [] });
  expect((await project.ok("brief", "list")).briefs.map(({ status }) => status)).toEqual(["closed", "dropped"]);
});
