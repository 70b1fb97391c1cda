import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

const jsonLines = (...records) => records.map((each) => (each.trim ? each : JSON.stringify(each))).join("\n");
const bead = (id, more) => ({ id, title: `Do ${id}`, status: "open", priority: 2, issue_type: "task", ...more });
const edge = (depends_on_id, type) => ({ depends_on_id, type });
const show = async (project, id) => (await project.ok("task", "show", id)).task;
const rows = async (project) =>
  (await project.ok("task", "list", "--all")).tasks.map(({ id, status, priority, title, deps }) =>
    [id, status, priority, title, ...deps].join(" "),
  );

test("beads: takes the work in one record, and accounts for every other line", async () => {
  const project = await team();
  const secret = `ghp_${"a1B2".repeat(9)}`;
  project.write(
    ".beads/issues.jsonl",
    `\ufeff${jsonLines(
      bead("s-1", {
        description: `$(touch ran) ${secret}`,
        acceptance_criteria: "- Adds up\n- [ ] Rounds",
        issue_type: "bug",
        priority: 0,
        status: "hooked",
        dependencies: [edge("s-2", "Blocks"), edge("s-3", "parent-child")],
        comments: [{ author: "agent", text: "Seen twice" }],
      }),
      bead("s-2", { status: "closed", close_reason: "Shipped", priority: 4, updated_at: "2030-01-02T00:00:00Z" }),
      bead("s-2", { updated_at: "2030-01-01T00:00:00Z" }),
      bead("s-3", { status: "simmering", issue_type: "epic" }),
      bead("s-4", { issue_type: "message" }),
      bead("s-5", { ephemeral: true }),
      bead("s-6", { status: "tombstone" }),
      bead("s-7", { title: " " }),
      "<<<<<<< HEAD",
    )}`,
  );
  const before = project.records().length;
  const planned = await project.ok("import", ".", "--dry-run");
  expect(project.records()).toHaveLength(before);
  const report = await project.ok("import", ".beads/issues.jsonl", "--role", "tester");
  expect(report).toEqual({ ...planned, dryRun: false });
  expect(report).toMatchObject({ created: 3, updated: 0, warnings: [{ source: "s-3" }] });
  expect(report.skipped.map(({ source }) => source.split(" ")[0]).sort()).toEqual(
    "issues.jsonl s-2 s-4 s-5 s-6 s-7".split(" "),
  );
  expect(await rows(project)).toEqual([
    "T-0001 todo P0 Do s-1 T-0002",
    "T-0003 todo P2 Do s-3",
    "T-0002 done P3 Do s-2",
  ]);
  const task = await show(project, "T-0001");
  expect(task).toMatchObject({ role: "tester", bug: true, accept: ["Adds up", "Rounds"] });
  expect(task.body).toMatch(/^\$\(touch ran\) \[secret\].*agent: Seen twice.*beads: s-1\..*Parent: s-3/s);

  const again = await project.run("import", ".beads");
  expect(again).toMatchObject({ exit: 0, stderr: "" });
  expect(again.stdout).toContain("0 created, 0 updated, 3 unchanged, 6 skipped");
  expect(project.records()).toHaveLength(before + 1);
});

test("closed work does not hold off STOP, and racing imports add each task once", async () => {
  const project = await team();
  const codes = async () => (await project.exits(1, "loop")).reasons.map(({ code }) => code);
  const before = await codes();
  project.write("issues.jsonl", jsonLines(bead("s-1", { status: "closed" })));
  const reports = await Promise.all([1, 2, 3].map(() => project.ok("import", "issues.jsonl")));
  expect(reports.map(({ created }) => created).sort()).toEqual([0, 0, 1]);
  project.write("issues.jsonl", jsonLines(bead("s-1", { status: "closed", title: "Renamed" })));
  expect(await project.ok("import", "issues.jsonl")).toMatchObject({ updated: 1 });
  expect(await codes()).toEqual(before);
  expect((await project.run("audit")).exit).toBe(0);
});

test("Backlog.md: reads messy files, and runs none", async () => {
  const project = await team();
  const ran = join(project.folder, "ran");
  const files = {
    "config.yml": 'statuses: ["Ideas", "Live"]\ntask_prefix: "shop"\npriorities: [Now, Later]\n',
    "tasks/shop-1 - Cart.md":
      "---\nid: SHOP-1\ntitle: Cart: totals\nstatus: Ideas\nassignee: @sam\npriority: now\ndependencies:\n  - task-2.1\n---\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 Adds up\n<!-- AC:END -->\n",
    "tasks/shop-1 - Other.md": "---\nid: SHOP-1\ntitle: Other\nstatus: Live\n---\n",
    "tasks/sub/shop-2.01 - No-front-matter.md": "Only text.",
    "tasks/sub/shop-3 - Script.md": `---js\n{title: require("fs").writeFileSync(${JSON.stringify(ran)}, "")}\n---\n`,
    "tasks/readme.md": "About this folder.",
    "tasks/shop-9 - Latin.md": Buffer.from("caf\xe9", "latin1"),
    "completed/shop-4 - Old.md": "---\nid: SHOP-4\ntitle: >-\n  Old\n  work\n---\n",
    "archive/tasks/shop-5 - Shelved.md": "---\nid: SHOP-5\ntitle: Shelved\nstatus: To Do\n---\n",
    "drafts/draft-1 - Idea.md": "---\nid: DRAFT-1\ntitle: Idea\n---\n",
  };
  for (const [path, content] of Object.entries(files)) project.write(`backlog/${path}`, content);
  symlinkSync(join(project.root, "README.md"), join(project.root, "backlog/tasks/shop-8 - Link.md"));
  const { created, skipped } = await project.ok("import", "backlog");
  expect([created, skipped.length]).toEqual([6, 4]);
  expect(await rows(project)).toEqual([
    "T-0001 todo P0 Cart: totals T-0003",
    "T-0003 todo P2 No front matter",
    "T-0004 todo P2 Script",
    "T-0002 done P2 Other",
    "T-0005 done P2 Old work",
    "T-0006 dropped P2 Shelved",
  ]);
  expect((await show(project, "T-0001")).accept).toEqual(["Adds up"]);
  expect(existsSync(ran)).toBe(false);
  expect(await project.ok("import", "backlog/tasks")).toMatchObject({ created: 0, unchanged: 6 });
});

test("Task Master: keeps tags apart, and orders subtasks", async () => {
  const project = await team();
  const subtasks = [
    { id: 1, title: "Form", status: "pending", dependencies: [2] },
    { id: 2, title: "Rules", status: "done", dependencies: ["1.1"] },
  ];
  const tasks = [
    { id: 1, title: "Base", status: "cancelled", subtasks: [{ id: 1, title: "Part", status: "pending" }] },
    { id: "2", title: "Login", priority: "high", testStrategy: "npm test", dependencies: [3], subtasks },
    { id: 3, title: "Later", status: "deferred" },
  ];
  project.write(".taskmaster/tasks/tasks.json", JSON.stringify({ tasks }));
  expect(await project.ok("import", ".")).toMatchObject({ format: "task-master", created: 6 });
  const tagged = { master: { tasks }, shop: { tasks: [{ id: 1, title: "Cart", dependencies: [3] }, null] } };
  project.write(".taskmaster/tasks/tasks.json", JSON.stringify(tagged));
  expect(await project.ok("import", ".taskmaster")).toMatchObject({ created: 1, unchanged: 6, skipped: [{}] });
  expect((await rows(project)).sort()).toEqual([
    "T-0001 dropped P2 Base T-0002",
    "T-0002 dropped P2 Part",
    "T-0003 todo P1 Login T-0006 T-0004 T-0005",
    "T-0004 todo P1 Form T-0005 T-0006",
    "T-0005 done P1 Rules T-0002 T-0006",
    "T-0006 blocked P2 Later",
    "T-0007 todo P2 Cart",
  ]);
  const login = await show(project, "T-0003");
  expect([login.accept, login.verify]).toEqual([["npm test"], undefined]);
});

test("what is not one backlog is refused with its cause", async () => {
  const project = await team();
  const codeOf = async (...args) => (await project.exits(2, "import", ...args)).error.code;
  project.write("two/tasks.json", "{");
  project.write("two/issues.jsonl", "words\n");
  project.write("package.json", "{}");
  const typed = ["missing", "README.md", "package.json", "two", "two/tasks.json", "two/issues.jsonl"];
  expect(await Promise.all(typed.map((path) => codeOf(path)))).toEqual(
    "unreadable-file not-a-backlog not-a-backlog several-backlogs bad-input not-a-backlog".split(" "),
  );
  expect(await codeOf("two/issues.jsonl", "--role", "nobody")).toBe("unknown-name");
});
