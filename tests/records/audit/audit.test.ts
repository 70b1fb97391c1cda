import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project, repository, team } from "../../support/project.ts";

const codes = (findings) => findings.map(({ code }) => code).sort();

test("work in progress is no fault, a direct commit is a note, and auditing records nothing", async () => {
  const shop = await team();
  await shop.submit({ "a.js": "1\n" }, { title: "Cart" });
  await shop.begin({ lane: "developer-2", title: "Till" });
  const commit = shop.commit({ "b.js": "2\n" });
  const before = shop.records().length;
  expect(await shop.ok("audit")).toMatchObject({ faults: [], notes: [{ code: "commit-unreviewed", subject: commit }] });
  expect(shop.records()).toHaveLength(before);
});

test("a view that a power cut left as zeros is no hand edit", async () => {
  const shop = await team();
  shop.write(shop.tree("TeamMap.md"), "\0".repeat(100));
  expect((await shop.ok("audit")).faults).toEqual([]);
});

test("faults in the base, the worktrees and the artifacts are each named", async () => {
  const shop = await team();
  await shop.land({ "a.js": "1\n" });
  shop.git("reset", "-q", "--hard", "HEAD~");
  shop.commit({ "film.bin": Buffer.alloc(6 * 1024 * 1024), "README.md": "[gone](gone.md)\n" });
  const task = await shop.begin({ title: "Report" });
  shop.commit({ "b.js": "2\n" }, { cwd: task.worktree });
  const original = shop.tree("Agents/Developer1/Reports/Speed.txt");
  shop.write(original, "fast\n");
  await shop.selfcheck(task, { flags: ["--artifact", original] });
  shop.write(original, "faster\n");
  rmSync((await shop.begin({ lane: "developer-2", title: "Lost" })).worktree, { recursive: true });

  const { faults } = await shop.exits(1, "audit");
  expect(codes(faults)).toEqual(["artifact-changed", "landing-missing", "large-file", "link-broken", "work-abandoned"]);
  shop.write(original, "fast\n");
  for (const kept of [shop.tree("Agents/Developer1/Artifacts"), join(shop.root, ".git/Teamwork/Teams/Shop/Agents")])
    rmSync(kept, { recursive: true });
  expect(codes((await shop.exits(1, "audit")).faults)).toContain("artifact-changed");
});

test("links names each broken link by file and line, with no team", async () => {
  const good = [
    "---\ntitle: '[x](nowhere)'\n---",
    "# Über uns\n\n## Twice\n\n## Twice\n\n<a id='spot'></a>",
    "[a](#%C3%BCber-uns) [b](#twice-1) [c](#spot) [d](<my notes.md#notes>) [e](my%20notes.md) [f](/docs) [g](../../issues)",
    "[h](https://example.invalid/x?y#z) <mailto:a@example.invalid> http://localhost:PORT `[i](code.md)` note[^1]",
    "```\n[j](fenced.md)\n```\n\n<!-- <img src='old.png'> -->\n\n[^1]: words",
  ];
  const bad = ["[a](gone.md)", "[b](good.md#nope)", "[c](http:/host)", "[d](https//host)", "[e](http://a b.invalid)"];
  const shop = repository({
    files: {
      ".gitignore": "ignored.md\n",
      "good.md": good.join("\n\n"),
      "my notes.md": "# Notes\n",
      "bad.md": [...bad, "![f](../out.png)", "x <img src='gone.png'>", "", "[g]: gone.txt"].join("\r\n"),
      "docs/Team/Plan.md": "[p](Project.md) [b](Board.md)\n",
      "docs/Team/Project.md": "[p](Plan.md)\n",
      "docs/Team/Board.md": "# Board\n",
    },
  });
  shop.write("ignored.md", "[x](gone.md)");
  shop.write("docs/Team/Risks.md", "[p](./Plan.md)\n");
  const { problems } = await shop.exits(1, "links");
  expect(problems.map(({ file, line, kind }) => `${file}:${line} ${kind}`)).toEqual([
    "bad.md:1 missing-file",
    "bad.md:2 missing-anchor",
    "bad.md:3 malformed-url",
    "bad.md:4 malformed-url",
    "bad.md:5 malformed-url",
    "bad.md:6 missing-file",
    "bad.md:7 missing-file",
    "bad.md:9 missing-file",
    "docs/Team/Risks.md:1 missing-backlink",
  ]);
});

test("clean takes the caller's scratch and leaves a peer's, and what is cited, tracked or linked to", async () => {
  const shop = await team();
  const scratch = (name) => shop.tree(`Agents/Developer1/Scratch/${name}`);
  const staying = ["my notes.txt", "runs/cited.log", "tracked.txt", "clone/.git/HEAD"].map(scratch);
  const others = [shop.tree("Agents/Developer2/Scratch/peer.txt"), join(shop.root, "real/file.txt")];
  const going = ["junk.txt", "runs/cited", "deep/er/junk.txt"].map(scratch);
  const [old, recent] = ["StateOld", "StateRecent"].map((name) => shop.tree(`Runtime/${name}`));
  for (const path of [...staying, ...others, ...going, `${old}/Snapshot`, `${recent}/Snapshot`]) shop.write(path, "x");
  utimesSync(old, 0, 0);
  symlinkSync(join(shop.root, "real"), scratch("link"));
  shop.git("add", "-f", scratch("tracked.txt"));
  await shop.ok("task", "add", "developer", `See ${scratch("my notes.txt")} and Scratch/runs/cited.log.`);

  const planned = await shop.ok("clean", "--dry-run", "--by", "developer-1");
  expect([...going, old].filter(existsSync)).toHaveLength(4);
  expect((await shop.ok("clean", "--by", "developer-1")).removed).toEqual(planned.removed);
  expect([...staying, ...others, recent].filter((path) => !existsSync(path))).toEqual([]);
  expect([...going, old].filter(existsSync)).toEqual([]);
});

test("clean takes a finished worktree only once nothing in it would be lost and nobody is in it", async () => {
  const shop = await team();
  const open = await shop.begin({ lane: "developer-2", title: "Open" });
  const task = await shop.submit({ "a.js": "1\n" });
  const { worktree: cwd } = task;
  shop.write(join(cwd, "draft.txt"), "unsaved\n");
  await shop.pass(task);
  const reason = async () => (await shop.ok("clean")).kept[0]?.reason;
  expect(await reason()).toContain("uncommitted");
  shop.commit({ "draft.txt": "saved\n" }, { cwd });
  expect(await reason()).toContain("commits that the base does not hold");
  shop.git("reset", "-q", "--hard", "HEAD~", { cwd });
  const visitor = spawn("cat", { cwd });
  expect(await reason()).toContain("a process");
  visitor.stdin.end();
  await once(visitor, "close");
  expect((await shop.ok("clean", "--by", "developer-2")).removed).toEqual([]);
  expect((await shop.ok("clean", "--by", "developer-1")).removed).toEqual([{ kind: "worktree", path: cwd }]);
  expect([existsSync(cwd), existsSync(open.worktree)]).toEqual([false, true]);
  expect(await shop.ok("stats")).toMatchObject({
    tasks: { done: 1, open: 1 },
    reviewWait: { count: 1 },
    reworkRate: 0,
  });
});

test("clean keeps a copy of what git ignores in a finished worktree", async () => {
  const shop = await team({ files: { ".gitignore": "data\n" } });
  const task = await shop.submit({ "a.js": "1\n" });
  shop.write(join(task.worktree, "data/columns.json"), "by hand");
  shop.write(join(task.worktree, "draft.txt"), "unsaved\n");
  await shop.pass(task);
  rmSync(join(task.worktree, "draft.txt"));

  const { stderr } = await shop.run("clean");

  expect(existsSync(task.worktree)).toBe(false);
  expect(shop.read(".git/Teamwork/Teams/Shop/Ignored/T-0001/data/columns.json")).toBe("by hand");
  expect(stderr).toMatch(/Git ignores data\/.*A copy is in/);
});

test("doctor warns of gate classes with no command, and of there being no team yet", async () => {
  const shop = await team({ files: { "package.json": '{"scripts":{"test":"true","typecheck":"true"}}' } });
  await shop.ok("gates", "add", "smoke", "--command", "sh scripts/build/run.sh");
  expect(await shop.ok("doctor", "--quick")).toMatchObject({ ok: true, missingGates: ["lint", "build"] });
  expect((await shop.run("stats")).stdout).toContain("Lead time: not measured yet");
  const { checks } = await new Project().ok("doctor");
  expect(checks.at(-1)).toMatchObject({ name: "team", status: "warn" });
  await new Project().exits(1, "doctor", "--team", "Other");
});

test("a hand edit that no command allows is named by its line, before and after a sync, until it is cleared", async () => {
  const shop = await team();
  await shop.ok("task", "add", "developer", "Cart");
  const queue = shop.tree("Roles/Developer/TaskQueue.md");
  const written = shop.read(queue);
  shop.write(queue, written.replace("Cart", "Basket"));
  await shop.ok("audit");
  shop.write(queue, written.replace("[todo]", "[done]"));
  const line = written.split("\n").findIndex((text) => text.includes("T-0001")) + 1;
  const named = [{ code: "edit-rejected", subject: `Roles/Developer/TaskQueue.md:${line}` }];
  expect((await shop.exits(1, "audit")).faults).toMatchObject(named);
  await shop.run("sync");
  const { faults } = await shop.exits(1, "audit");
  expect(faults).toMatchObject(named);
  await shop.ok(...faults[0].fix.split(" ").slice(1));
  await shop.ok("audit");
});
