import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

async function hooked(name, script, options) {
  const project = await team(options);
  project.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const task = await project.begin({ title: "Round the total" });
  const cwd = task.worktree;
  project.write(join(cwd, "a.txt"), "a\n");
  const submit = (...flags) => ["selfcheck", "--commit", "--note", "Done.", "--test", "ls a.txt", ...flags, { cwd }];
  return { project, task, cwd, submit, landed: (format = "%s") => project.git("log", "-1", `--format=${format}`) };
}

test("a hook that wants another style gets it, for work, landings, reverts and the team's own files", async () => {
  const { project, task, submit } = await hooked("commit-msg", `head -1 "$1" | grep -q '^[A-Z][a-z]* '`);
  await project.ok(...submit());
  await project.pass(task);
  await project.ok("task", "revert", task.id, "--reason", "Not now.");
  await project.ok("ledger", "export", "--commit");
  expect(project.git("log", "-3", "--format=%s").split("\n")).toEqual([
    "Export the team's records",
    "Revert round the total",
    "Round the total",
  ]);
});

test("what a hook refuses shows at the self-check, and the subject that its author then gives lands", async () => {
  const { project, task, cwd, submit, landed } = await hooked(
    "commit-msg",
    `grep -q '^#[0-9]' "$1" || ! echo No number.`,
  );
  project.git("add", "a.txt", { cwd });
  project.git("commit", "-qm", "wip", "--no-verify", { cwd });
  expect(await project.refused(...submit())).toMatchObject({ code: "commit-refused", detail: "No number." });
  expect((await project.ok("task", "show", task.id)).task.status).toBe("doing");

  await project.ok(...submit("--subject", "#12 Round it"));
  await project.ok("review", task.id, "--by", "reviewer-1", "--result", "fail", "--findings", "Again.");
  project.write(join(cwd, "a.txt"), "b\n");
  await project.ok(...submit());
  await project.pass(task);
  expect(landed()).toBe("#12 Round it");
});

test("a hook that would change the files sends the work back before its review", async () => {
  const { project, cwd, submit } = await hooked("pre-commit", "echo formatted > a.txt; git add a.txt");
  project.git("add", "a.txt", { cwd });
  project.git("commit", "-qm", "wip", "--no-verify", { cwd });
  expect((await project.refused(...submit())).message).toContain("changes a.txt");
});

test("a sign-off is kept from the author's commits, and added only where the user has said so", async () => {
  const { project, task, cwd, submit, landed } = await hooked("commit-msg", `grep -q '^Signed-off-by: ' "$1"`);
  expect((await project.refused(...submit())).code).toBe("commit-refused");
  project.git("commit", "-qsm", "Mine\n\nCo-authored-by: Pair <pair@example.invalid>", { cwd });
  await project.ok(...submit());
  await project.pass(task);
  const signed = "Signed-off-by: Test <test@example.invalid>";
  expect(landed("%(trailers:only)").split("\n").slice(-2)).toEqual([
    "Co-authored-by: Pair <pair@example.invalid>",
    signed,
  ]);

  project.git("config", "format.signOff", "true");
  project.configure({ Commit: { Subject: "[{area}] {Summary}" } });
  await project.ok("ledger", "export", "--commit");
  expect(landed("%B")).toBe(`[docs] Export the team's records\n\n${signed}`);
});

test("hooks that want a branch, and lines of 72 columns, are content", async () => {
  const { project, task, submit } = await hooked("commit-msg", `git symbolic-ref HEAD && ! grep '.\\{73\\}' "$1"`);
  await project.ok(...submit());
  await project.pass(task);
  expect(project.git("branch", "--format=%(refname:short)")).toBe("main");
});

test("the project's commitlint is asked though no hook is in force", async () => {
  const project = await team({
    files: { ".commitlintrc.json": "{}", ".gitignore": "node_modules\n", lint: '#!/bin/sh\n! grep -i work "$2"\n' },
  });
  project.configure({ Worktree: { Setup: "mkdir -p node_modules/.bin && install lint node_modules/.bin/commitlint" } });
  const task = await project.begin();
  project.commit({ "a.txt": "" }, { cwd: task.worktree });
  expect((await project.selfcheck(task, { exit: 1 })).error.code).toBe("commit-refused");
});
