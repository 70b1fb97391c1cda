import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";
import { scripted } from "./scripted.ts";

const FILES = { "README.md": "# Shop\n", "lint.sh": "echo 'error: a tab' >&2; exit 1\n" };

async function redShop(lanes, gates = { lint: "sh lint.sh" }) {
  const project = await scripted(lanes, { files: FILES });
  for (const [name, command] of Object.entries({ test: "test -e .git", ...gates }))
    await project.ok("gates", "add", name, "--command", command);
  return project;
}

test("a red base is one question and no agent, and a gate that is set aside heads every report", async () => {
  const project = await redShop();
  const { report } = await project.supervise(4, "Build a shop");
  await project.supervise(4);
  expect([project.runs(), project.events("question.asked").length]).toEqual([[], 1]);
  expect(report).toContain("The gate lint (sh lint.sh) failed with exit 1: error: a tab");
  expect((await project.exits(2, "answer", "Q-0001", "set aside test")).error.code).toBe("unknown-option");

  await project.ok("answer", "Q-0001", "Set it aside.");
  for (const brief of [[], ["Add a till"]])
    expect((await project.supervise(0, ...brief)).report).toMatch(/first\n\n.*The gate lint is set aside/);
});

test("the repair that the person asks for lands before other work starts", async () => {
  const work = `case $packet in *"Goal: Repair"*) echo 'grep -q Shop README.md' > lint.sh; submit 'sh lint.sh';; *) deliver;; esac`;
  const review = `teamwork review --result pass --evidence 'test -e .git' $(test $task != T-0001 || echo --accept-change lint.sh:Broken.)`;
  const project = await redShop({ work, review }, { lint: "sh lint.sh", types: "no-such-checker src" });
  await project.supervise(4, "Build a shop");
  await project.ok("answer", "Q-0001", "set aside types");
  await project.supervise(0);
  const order = project.runs().flatMap((run) => /(work|review) T.*/.exec(run)?.[0] ?? []);
  expect(order).toEqual(["work T-0001", "review T-0001", "work T-0002", "review T-0002"]);
});

test("a missing tool is named by `run` and by `doctor`, and installing it needs no answer", async () => {
  const project = await redShop({}, { types: "checker README.md" });
  const cure = "Install checker and put it on the PATH";
  expect((await project.exits(1, "doctor")).checks.at(-1)).toMatchObject({
    status: "fail",
    hint: expect.stringContaining(cure),
  });
  expect((await project.supervise(4, "Build a shop")).report).toContain(cure);

  project.write(join(project.folder, "bin/checker"), '#!/bin/sh\ntest -e "$1"\n', { mode: 0o755 });
  const { PATH } = project.env;
  project.env.PATH += `:${project.folder}/bin`;
  expect((await project.supervise(0)).report).toMatch(/first\n\nNothing\./);
  await project.ok("doctor");
  await project.exits(1, "doctor", { env: { PATH } });
});

test("a set-up that fails starts no agent, and cannot be set aside", async () => {
  const project = await scripted();
  project.configure({ Worktree: { Setup: "ls no-such-file" } });
  await project.supervise(4, "Build a shop");
  await project.exits(2, "answer", "Q-0001", "set aside");
  expect(project.runs()).toEqual([]);
});

test("a commit hook whose tool is missing, or a key that cannot sign, starts no agent", async () => {
  const project = await scripted();
  project.write(".git/hooks/pre-commit", "#!/bin/sh\nno-such-linter\n", { mode: 0o755 });
  expect((await project.supervise(1, "Build a shop")).error.message).toContain("needs no-such-linter");
  for (const [key, value] of [
    ["commit.gpgSign", "true"],
    ["gpg.program", "false"],
  ])
    project.git("config", key, value);
  expect((await project.supervise(1)).error.code).toBe("cannot-sign");
  expect(project.runs()).toEqual([]);
});

test("a gate that changes a tracked file has not passed, but one that git already calls changed is not its doing", async () => {
  const project = await team({ files: { "a.txt": "a  \n", "dos.txt": "a\r\n" } });
  project.commit({ ".gitattributes": "dos.txt text\n" });
  await project.ok("gates", "add", "test", "--command", "grep a dos.txt");
  await project.ok("gates", "add", "lint", "--command", "tr -d ' ' < a.txt > fixed && mv fixed a.txt");
  const { runs } = await project.exits(1, "gates", "run");
  expect(runs.map(({ flaw, tail }) => [flaw, tail?.split(". ")[0]])).toEqual([
    [undefined, undefined],
    ["changed-files", "It changed a.txt"],
  ]);
  project.commit({ "a.txt": "a\n" });
  await project.ok("gates", "run");
});
