import { expect, test } from "vitest";
import { scripted } from "./scripted.ts";

test("the report opens with every bar that was lowered, under whichever brief, and a revert is not delivered", async () => {
  const project = await scripted(
    {},
    { agents: "ceo,developer,tester,reviewer", files: { "README.md": "", "test/a.txt": "1\n" } },
  );
  await project.ok("brief", "add", "Export CSV");
  await project.ok("criteria", "add", "It exports", "--owner", "developer", "--check", "node csv.js");
  await project.ok(
    "criteria",
    "add",
    "It quotes",
    "--owner",
    "developer",
    "--check",
    "test -e `echo T-0004.txt`\ntest -e T-0004.txt",
  );
  await project.ok("gates", "add", "lint", "--command", "make lint");
  await project.ok("task", "add", "developer", "Export", "--verify", "node csv.js", "--accept", "Quotes commas");
  await project.ok("task", "set", "T-0001", "--verify", "", "--accept", "");
  await project.ok("task", "set", "T-0001", "--status", "dropped", "--reason", "Too hard");
  await project.ok("criteria", "rm", "AC-1");
  await project.ok("gates", "rm", "lint");
  await project.ok("roster", "retire", "tester-1");
  await project.land({ "quote.js": "" }, { title: "Quote" });
  project.git("revert", "--no-edit", "HEAD");
  await project.land({ "test/a.txt": "2\n" }, { title: "Count" });
  project.commit({ "test/a.txt": "3\n" }, { message: "Mine" });

  const { report } = await project.supervise(0, "Add a basket");

  const [, first, delivered] = report.split(/^## .*\n/m);
  const told = [
    "The landing of T-0002 (Quote) was reverted",
    "(Mine), which no task landed, changed test/a.txt",
    "ceo cleared --verify of T-0001, which was: `node csv.js`",
    "ceo cleared --accept of T-0001, which was: Quotes commas",
    "The task T-0001 (Export) was dropped (Too hard)",
    "ceo removed AC-1, which was: It exports: `node csv.js`",
    "ceo removed the gate lint: `make lint`",
    "ceo retired tester-1",
    "The task T-0003 (Count) changed test/a.txt",
  ];
  for (const line of told) expect(first).toContain(line);
  expect(delivered.match(/T-\d+/g)).toEqual(["T-0003", "T-0004"]);
  expect(report).toMatch(
    /AC-2 \(It quotes\): failed at \w{8}, passes at \w{8}.*```sh\n +test -e `echo T-0004.txt`\n +test -e T/s,
  );
  expect((await project.ok("loop")).lowered).toHaveLength(told.length);
  expect((await project.exits(0, "run")).report).toContain(first);
});

test("the team's own commit is left out where it would fail a check", async () => {
  const project = await scripted();
  project.configure({ Export: true });
  await project.ok("gates", "add", "format", "--command", "test ! -e docs/Team/Board.md");

  const { report } = await project.supervise(0, "Build a shop");

  expect(report).toContain("main would fail test ! -e docs/Team/Board.md");
  expect(project.git("status", "--porcelain") + project.git("ls-files", "docs")).toBe("");
  await project.ok("loop");
});
