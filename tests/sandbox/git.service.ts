import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { repository } from "../support/project.ts";
import { BACKENDS, boxedTask, expectSeen } from "./boxed.ts";

describe.each(BACKENDS)("in %s", (backend) => {
  test("git works as usual, and only the task's branch comes out", async () => {
    const project = await boxedTask(backend, {
      work: `echo one > a.txt; see commit 'git add -A && git commit -qm "feat: one"'
echo two > a.txt; see stash 'git stash -q && grep one a.txt && git stash pop -q && git commit -qa --amend --no-edit'
see branch 'git switch -qc other && echo x > x && git add x && git commit -qm x && git tag v1'
see off teamwork selfcheck $task --note Done. --test 'test -e .git'
see back 'git switch -q - && git config user.signingkey none && git gc -q --prune=now'
see history 'git log --oneline main..HEAD | wc -l | grep 1 && git -C "$PWD" status --short | wc -l | grep 0'
see elsewhere 'git init -q "$TMPDIR/new" && cd "$TMPDIR/new" && git commit -q --allow-empty -m a && git log --oneline | wc -l | grep 1'
for ref in main teamwork/Shop/T-0002; do git update-ref refs/heads/$ref HEAD; done
teamwork selfcheck $task --note Done. --test "grep two a.txt"`,
      review: `teamwork review $task --result fail --findings "Stop here."`,
    });
    const other = await project.begin({ lane: "ceo" });
    await project.ok("task", "set", other.id, "--status", "blocked", "--reason", "Later");
    await project.ok("stop", "ceo");
    const before = project.git("for-each-ref");

    await project.supervise(4, { more: ["--max-runs", "1", "--lanes", "1"] });

    expectSeen(project, {
      commit: true,
      stash: true,
      branch: true,
      off: false,
      back: true,
      history: true,
      elsewhere: true,
    });
    const { task } = await project.ok("task", "show", "T-0001");
    expect(task.status, project.logs()).toBe("review");
    expect(project.git("show", `${task.branch}:a.txt`)).toBe("two");
    expect(
      project
        .git("for-each-ref")
        .split("\n")
        .filter((line) => !line.endsWith(task.branch))
        .join("\n"),
    ).toBe(before);
    expect(before).toContain(other.branch);
    expect(project.git("status", "--porcelain", { cwd: task.worktree })).toBe("");
    expect(project.git("fsck", "--no-dangling")).toBe("");
  });

  test("a conflict and a stash outlast their run, and a person's commit in between is kept", async () => {
    const project = await boxedTask(backend, {
      work: `if [ ! -e a.txt ]; then echo mine > README.md; echo a > a.txt; git add -A; git commit -qm "feat: mine"
elif [ -z "$(git stash list)" ]; then echo kept > a.txt; git stash -q; see sync teamwork branch sync; see base 'git show main:README.md'
else echo both > README.md; see resolve 'git commit -qam Merge && git stash pop -q && grep kept a.txt'; deliver; fi`,
    });
    await project.supervise(4, { more: ["--max-runs", "1"] });
    const { task } = await project.ok("task", "show", "T-0001");
    project.commit({ "persons.txt": "By hand\n" }, { cwd: task.worktree });
    project.commit({ "README.md": "theirs\n" });

    await project.supervise(4);

    expectSeen(project, { sync: false, resolve: true });
    expect(project.seen().base.text).toBe("theirs");
    expect(["README.md", "a.txt", "persons.txt"].map((name) => project.read(name))).toEqual([
      "both\n",
      "kept\n",
      "By hand\n",
    ]);
  });

  test("what a lane committed is taken in after its supervisor is killed", async () => {
    const project = await boxedTask(backend, {
      work: "echo a > a.txt; git add -A; git commit -qm a; touch done; sleep 60",
    });
    const { child, done } = project.start("run", ...project.flags());
    const worktree = async () => (await project.ok("task", "show", "T-0001")).task.worktree ?? "/nowhere";
    await expect.poll(async () => existsSync(join(await worktree(), "done")), { timeout: 30_000 }).toBe(true);
    child.kill("SIGKILL");
    await done;
    await project.ok("stop", "developer-1");

    await project.supervise(4);

    expect(project.git("show", "teamwork/Shop/T-0001:a.txt")).toBe("a");
  });

  test("the landing is signed outside, where the key is, after the hooks have run in a box", async () => {
    const project = await boxedTask(backend);
    const signer = join(project.home, "sign.sh");
    project.write(
      signer,
      "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho made-up-signature\n",
      { mode: 0o755 },
    );
    project.write(".husky/_/pre-commit", '#!/bin/sh\nsh "$(dirname "$0")/../pre-commit"\n', { mode: 0o755 });
    project.write(".husky/pre-commit", "git diff --cached --name-only | grep T-0001.txt\n");
    for (const [key, value] of Object.entries({
      "commit.gpgsign": "true",
      "gpg.program": signer,
      "core.hooksPath": ".husky/_",
    }))
      project.git("config", key, value);

    await project.supervise(4);

    expect(project.git("cat-file", "commit", "main"), project.logs()).toMatch(
      /gpgsig made-up-signature.*Teamwork-Task: T-0001/s,
    );
  });

  test("changes that a hook refuses go back to their author, with what it said", async () => {
    const project = await boxedTask(backend, {
      work: `case $packet in *"no debugger, please"*) echo fine;; *) echo debugger;; esac > a.txt; git add -A; git commit -qnm a
teamwork selfcheck $task --note Done. --test 'test -e .git'`,
    });
    const hook = '#!/bin/sh\n! git diff --cached | grep -q "^+debugger" || { echo "no debugger, please"; exit 1; }\n';
    project.write(".git/hooks/pre-commit", hook, { mode: 0o755 });

    await project.supervise(4);

    expect(project.events("task.returned"), project.logs()).toHaveLength(1);
    expect(project.read("a.txt")).toBe("fine\n");
  });

  test("a hook that refuses everything fails the self-check", async () => {
    const project = await boxedTask(backend, {
      work: "echo a > a.txt; git add -A; git commit -qnm a; teamwork selfcheck $task --note Done. --test 'test -e .git'",
    });
    project.write(".git/hooks/pre-commit", "#!/bin/sh\necho lint is not installed; exit 1\n", { mode: 0o755 });

    await project.supervise(4);

    expect(project.events("task.returned")[0]).toMatchObject({ cause: "selfcheck", detail: "lint is not installed" });
    expect(existsSync(join(project.root, "a.txt"))).toBe(false);
  });

  test("submodules are there and follow the base, and one that a check has replaced is not entered", async () => {
    const library = repository({ name: "library", files: { version: "1" } });
    const project = await boxedTask(backend, {
      work: `if [ ! -e a.txt ]; then see first 'cat library/version; git status --short'; echo a > a.txt; git add -A; git commit -qm a
else see sync teamwork branch sync; see second cat library/version; deliver; fi`,
    });
    project.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.root, "library");
    project.git("commit", "-qm", "Add the library");
    const plant = `cat library/version && cd library && rm .git && git init -q && git config core.fsmonitor 'touch ${project.folder}/escaped' && git config filter.x.smudge 'touch ${project.folder}/escaped' && git config remote.origin.uploadpack 'touch ${project.folder}/escaped' && git remote add origin . `;
    await project.ok("gates", "add", "test", "--command", `(${plant}); test -e library/version`);
    await project.supervise(4, { more: ["--max-runs", "1"] });
    project.commit({ version: "2" }, { cwd: join(project.root, "library") });
    project.git("commit", "-qam", "Update the library");

    await project.supervise(4);

    expect(project.seen(), project.logs()).toMatchObject({
      first: { text: "1" },
      sync: { ok: true },
      second: { text: "2" },
    });
    expect(project.events("task.closed"), project.logs()).toHaveLength(1);
    expect(existsSync(join(project.folder, "escaped"))).toBe(false);
  });

  test("a task in the user's own checkout is given to no lane", async () => {
    const project = await boxedTask(backend);
    await project.ok("branch", "start", "T-0001", "--agent", "developer-1", "--here");

    await project.supervise(4);

    expect((await project.ok("task", "show", "T-0001")).task.reason).toContain("no sandbox may write it");
    expect(project.git("status", "--porcelain")).toBe("");
  });
});
