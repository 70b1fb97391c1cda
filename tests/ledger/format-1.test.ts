import { expect, test } from "vitest";
import { releasedTeam } from "./format-1.ts";

// The fixture is never regenerated: every later version must open it. Version 0.1.0 (commit 93e9109) made it by
// hand-given commands in /tmp/shop, with HOME=/tmp/home, and Settings.json was edited after `init`.
// `git.fast-export` is `git fast-export --branches`, which keeps the commit ids. `files.json` has, by their paths below
// /tmp, the team's folder, its copies in .git, and the worktrees with git's links to them. A folder's name ends in "/".
test("a team that version 0.1.0 left with work in flight opens whole, and can be written to", async () => {
  const project = releasedTeam();
  const show = async (id) => (await project.ok("task", "show", id)).task;

  expect((await project.run("ledger", "verify")).stdout).toMatch(/^Intact: 54 records, .* 1 commit trailer checked/);
  // Whether the open work has waited too long depends on today's date.
  const { faults } = (await project.run("audit", "--json")).json;
  expect(faults.filter(({ code }) => code !== "work-stale" && code !== "review-stale")).toEqual([]);

  const { tasks } = await project.ok("task", "list", "--all");
  expect(tasks.map(({ id, status, owner, deps, title }) => `${id} ${status} ${owner} [${deps}] ${title}`)).toEqual([
    "T-0002 review developer-1 [] Give the hours",
    "T-0003 doing developer-1 [] Count the stock",
    "T-0004 doing developer-2 [] Give the address",
    "T-0005 todo null [T-0003] Paint the sign",
    "T-0006 dropped null [] Sell coffee",
    "T-0001 done developer-1 [] List tea",
  ]);
  expect(await show("T-0001")).toMatchObject({
    body: "Green: 3 € 🍵",
    paths: ["menu.txt"],
    accept: ["It has a price"],
    passes: ["reviewer-1"],
    mergeCommit: project.git("rev-parse", "main"),
  });
  expect(project.git("status", "--short", { cwd: (await show("T-0003")).worktree })).toBe(
    " M stock.txt\n?? orders.txt",
  );
  expect((await show("T-0004")).findings).toMatchObject([{ text: "No house number.", by: "reviewer-1", open: true }]);
  expect((await project.ok("criteria", "list")).criteria).toMatchObject([
    { text: "Tea is listed", check: "grep -q tea menu.txt", proof: { passed: true }, status: "stale" },
    { text: "The shop can open", check: "cat hours.txt stock.txt address.txt sign.txt", status: "unproved" },
  ]);
  expect((await project.ok("ask", "list")).questions).toMatchObject([
    { text: "Loose or bagged?", options: ["Loose", "Bagged"], recommend: "Loose" },
  ]);
  expect(await project.ok("inbox", "tester-1")).toMatchObject({
    unread: 1,
    messages: [{ from: "ceo", text: "The menu has landed." }],
  });
  const expected = {
    "brief list": "Sell tea.",
    "tests list": "test -s menu.txt",
    "gates list": "test -f README.md",
    "recall euros": "Prices are in euros.",
    "load tester": "Start with the menu.",
    "decision list": "Show prices.",
  };
  for (const [line, text] of Object.entries(expected))
    expect((await project.run(...line.split(" "))).stdout, line).toContain(text);

  expect((await project.ok("task", "add", "developer", "Again", "--key", "tea")).task.id).toBe("T-0001");
  expect((await project.ok("task", "add", "developer", "New")).task.id).toBe("T-0007");
  // Views in the old layout must not be taken for hand edits.
  expect(
    project
      .records()
      .slice(54)
      .flatMap(({ events }) => events.map(({ type }) => type)),
  ).toEqual(["task.added"]);
});
