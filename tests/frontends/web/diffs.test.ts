import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";
import { serve } from "./served.ts";

const pathsOf = ({ files }) => files.map(({ path }) => path);

test("a task's diff has only its own changes, however it takes the base in", async () => {
  const project = await team({ files: { "shared.txt": "one\n" } });
  const [synced, merged] = [await project.begin(), await project.begin({ lane: "developer-2" })];
  project.commit({ "shared.txt": "mine\n" }, { cwd: synced.worktree });
  project.commit({ "own.txt": "own\n" }, { cwd: merged.worktree });
  project.commit({ "shared.txt": "theirs\n", "other.txt": "other\n" });
  const { view, patch } = await serve(project);

  await project.refused("branch", "sync", synced.id, "--by", synced.owner);
  expect(pathsOf(await view("diff", { id: synced.id }))).toEqual(["shared.txt"]);
  project.write(join(synced.worktree, "shared.txt"), "both\n");
  project.git("commit", "-qam", "Merge", { cwd: synced.worktree });
  const resolved = await view("diff", { id: synced.id });
  expect([pathsOf(resolved), await patch(resolved, "shared.txt")]).toEqual([["shared.txt"], ["-theirs", "+both"]]);

  project.git("merge", "-q", "--no-edit", "main", { cwd: merged.worktree });
  expect(pathsOf(await view("diff", { id: merged.id }))).toEqual(["own.txt"]);
  await project.ok("task", "set", merged.id, "--status", "dropped", "--reason", "No.");
  expect(pathsOf(await view("diff", { id: merged.id }))).toEqual(["own.txt"]);
});

test("a brief's diff joins its landings, leaves out what others committed between them, and sets tests apart", async () => {
  const project = await team();
  await project.ok("brief", "add", "Build it");
  await project.land({ "a.txt": "1\n", "b.txt": "1\n" });
  project.commit({ "b.txt": "1\nthe user's\n", "users.txt": "x\n" });
  await project.land({ "a.txt": "2\n", "b.txt": "1\nthe user's\n2\n", "tests/a.test.js": "a\n" });
  const { view, patch } = await serve(project);

  const diff = await view("diff", { brief: 1 });
  expect(diff.files.map(({ path, added, isTest }) => [path, added, isTest])).toEqual([
    ["tests/a.test.js", 1, true],
    ["a.txt", 1, undefined],
    ["b.txt", 1, undefined],
    ["b.txt", 1, undefined],
  ]);
  expect(await patch(diff, "a.txt")).toEqual(["+2"]);
});

test("a patch is highlighted from the whole file, keeps its line numbers past a key, and names what has no lines", async () => {
  const comment = (word) => `/*\n${"filler\n".repeat(9)}${word}\n*/\nconst a = 1;\n`;
  const project = await team({ files: { "a.ts": comment("before"), "run.sh": "true\n", thing: "file\n" } });
  const { id, worktree: cwd } = await project.begin();
  const key = `-----BEGIN PRIVATE KEY-----\n${"QUJD".repeat(16)}\n-----END PRIVATE KEY-----\n`;
  chmodSync(join(cwd, "run.sh"), 0o755);
  rmSync(join(cwd, "thing"));
  const files = {
    "a.ts": comment("const"),
    "key.txt": `${key}me@example.org\r\n\n--- a\nlast`,
    "b.bin": "\0",
    "thing/inner": "in\n",
  };
  for (const [path, text] of Object.entries(files)) project.write(join(cwd, path), text);
  project.git("add", "-A", { cwd });
  project.git("commit", "-qm", "Work", { cwd });
  const { view, patch } = await serve(project);
  const diff = await view("diff", { id });
  const raw = (path) => view("patch", { ...diff.ranges[0], path });

  const { rows } = await raw("a.ts");
  expect([rows[0], rows[5], rows[7].tokens[0]]).toEqual([
    { skipped: 7 },
    { new: 11, tokens: [["const", "comment"]] },
    ["const", "keyword"],
  ]);
  expect(await patch(diff, "a.ts", { whole: 1 })).toHaveLength(14);
  expect(await patch(diff, "key.txt")).toEqual([
    ...Array(3).fill("+[secret]"),
    "+me@example.org",
    "+",
    "+--- a",
    "+last",
  ]);
  expect([await patch(diff, "thing"), await patch(diff, "b.bin")]).toEqual([["-file"], []]);
  expect((await raw("run.sh")).note).toBe("Its mode changes from 100644 to 100755.");
  expect((await view("patch", { from: "--output=x", to: diff.ranges[0].to, path: "a.ts" })).error.code).toBe(
    "bad-input",
  );
});

test("a file that moved is one change, and a test stays among the tests wherever it goes", async () => {
  const text = (name) => Array.from({ length: 20 }, (_, at) => `${name} ${at}\n`).join("");
  const project = await team({ files: { "old.js": text("code"), "tests/a.test.js": text("test") } });
  const { id, worktree: cwd } = await project.begin();
  project.git("mv", "tests/a.test.js", "notes.txt", { cwd });
  project.git("mv", "old.js", "new.js", { cwd });
  project.write(join(cwd, "new.js"), `${text("code")}more\n`);
  project.git("commit", "-qam", "Move", { cwd });
  const { view, patch } = await serve(project);

  const diff = await view("diff", { id });
  expect(diff.files.map(({ was, path, added, removed, isTest }) => [was, path, added, removed, isTest])).toEqual([
    ["tests/a.test.js", "notes.txt", 0, 0, true],
    ["old.js", "new.js", 1, 0, undefined],
  ]);
  expect((await patch(diff, "new.js", { was: "old.js" })).at(-1)).toBe("+more");
  const unchanged = await view("patch", { ...diff.ranges[0], path: "notes.txt", was: "tests/a.test.js" });
  expect(unchanged.note).toBe("Only its name changes.");
});
