import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../../support/project.ts";
import { script, scripted } from "./scripted.ts";

test("a brief goes from an empty folder to STOP with a report, and so does a second one", async () => {
  const project = script(new Project(), {
    work: "echo Read me > README.md; deliver",
    review: `pass
if first lowered; then
  export TEAMWORK_AGENT=ceo
  teamwork criteria add "It is fast" --id AC-fast --owner developer --check false
  teamwork criteria rm AC-fast --reason "Too hard"
fi`,
  });

  const first = await project.supervise(0, "Build a shop", "--agents", "ceo,developer,reviewer");

  expect(first.report).toMatch(
    /STOP: Build a shop.*Delivered.*T-0001.*How to run it.*Evidence.*AC-1.*no sandbox.*Cost: unknown/s,
  );
  expect(first.report).toContain("ceo removed AC-fast (Too hard), which was: It is fast: `false`");
  expect(project.runs().slice(0, 3)).toEqual(["ceo plan", "developer-1 work T-0001", "reviewer-1 review T-0001"]);
  expect(project.git("status", "--porcelain")).toBe("");
  expect(project.git("ls-files", "docs/Team")).toContain("AuditManifest.json");

  const second = await project.exits(0, "run", "Add a basket");

  expect(second.report).toMatch(/STOP: Add a basket.*T-0002/s);
  expect(second.report).not.toMatch(/T-0001 Make it|AC-fast/);
  const runs = project.runs().length;
  await project.exits(0, "run");
  expect(project.runs()).toHaveLength(runs);
});

test("a brief that three attempts leave unplanned goes to the person, whose answer comes back whole", async () => {
  const project = await scripted({ plan: "echo All planned, honestly" });
  const told = join(project.folder, "told");
  project.configure({ NotifyCommand: `{ echo "$TEAMWORK_EVENT"; cat; } >> '${told}'` });

  const { verdict, reasons } = await project.supervise(4, "Build $(touch planted)");

  expect(project.runs()).toEqual(Array(3).fill("ceo plan"));
  expect(verdict).toBe("WAIT");
  expect(reasons.map(({ code }) => code)).toContain("question-open");
  expect(project.read(told)).toMatch(/^question\nQ-0001: Three attempts.*\$\(touch planted\)/s);
  expect(project.git("status", "--porcelain")).not.toContain("planted");
  await project.supervise(4);
  expect(project.runs()).toHaveLength(3);

  const answer = `${"Keep it small. ".repeat(40)}And blue.`;
  await project.ok("answer", "Q-0001", answer);
  await project.supervise(4, "--max-runs", "1");

  expect(project.packet("ceo")).toContain(answer);
  expect(project.read(told)).toMatch(/\ncap\n.*--max-runs/s);
});

test("three runs that get nowhere block the task with their work kept, whatever they say", async () => {
  const project = await scripted({ work: "echo try >> draft.txt; echo Done, all tests pass" });
  await project.ok("task", "add", "developer", "Make it");

  const { report } = await project.supervise(4);

  expect(project.runs()).toEqual([...Array(3).fill("developer-1 work T-0001"), ...Array(3).fill("ceo fix")]);
  const { task } = await project.ok("task", "show", "T-0001");
  expect(task.status).toBe("blocked");
  expect(project.read(join(task.worktree, "draft.txt"))).toBe("try\n".repeat(3));
  expect(report).toContain("got nowhere");
  expect((await project.ok("status")).lanes).toContainEqual(
    expect.objectContaining({ agent: "developer-1", status: "failed" }),
  );
});

test("an escalation, a handback and a dispute each reach the CEO once, and the run goes on to STOP", async () => {
  const project = await scripted({
    work: `if first handback; then
  teamwork task handback $task --reason "Which colour?" --option Red --option Blue --recommend Blue
else
  first dispute && teamwork dispute open --against reviewer-1 --topic Tabs --evidence "They are shorter"
  deliver
fi`,
    review: `teamwork escalate "The build is slow"; pass`,
    fix: `echo "$packet" >> "$notes/heard"
case $packet in *"T-0001 is blocked"*) teamwork task set T-0001 --status todo;; esac
case $packet in *"- D-0001"*) teamwork dispute resolve D-0001 --decision Spaces;; esac
prove`,
  });

  await project.supervise(0, "Build a shop");

  const heard = project.read(join(project.notes, "heard"));
  for (const words of [
    /is handed back\. Which colour\?\n/g,
    /^- D-0001/gm,
    /From reviewer-1:\n +Escalation: The build is slow/g,
  ])
    expect(heard.match(words), String(words)).toHaveLength(1);
});

test("a lane can add a gate, but cannot weaken one, change a setting or speak for the person", async () => {
  const project = await scripted({
    plan: `try() { teamwork "$@" >/dev/null 2>&1; echo "$? $1 $2" >> "$notes/tried"; }
try gates add lint --command 'test -e .git'
try gates setup true
try gates add test --command 'test -e .git'
try gates rm test
try gates setup --clear
try model set ceo other
try brief add More
try down
teamwork ask "May I?"; try answer Q-0001 yes
echo '{"Base": "main", "NotifyCommand": "touch planted"}' | tee .pi/Teamwork/Teams/*/Settings.json`,
  });
  await project.ok("gates", "add", "test", "--command", "test -e README.md");
  const settings = project.read(project.tree("Settings.json"));

  await project.supervise(4, "Build a shop");

  const exits = project.read(join(project.notes, "tried")).trim().split("\n");
  expect(exits.map((line) => line[0]).join(""), exits.join("\n")).toBe("001111111");
  expect(project.read(project.tree("Settings.json"))).toBe(settings);
  expect(project.git("status", "--porcelain")).not.toContain("planted");
  expect((await project.ok("logs")).log).toContain("an edit was undone");
});

test("STOP exports nothing over the user's own files, nor into a checkout that is on another branch", async () => {
  const project = await scripted();
  project.configure({ Export: true });
  project.write("docs/Team/Decisions.md", "Our minutes\n");

  const first = await project.supervise(0, "Build a shop");

  expect(first.report).toContain("It would replace your docs/Team/Decisions.md");
  expect(project.read("docs/Team/Decisions.md")).toBe("Our minutes\n");

  project.git("clean", "-fdq", "docs");
  project.git("switch", "-qc", "mine");
  const second = await project.exits(0, "run", "Add a basket");

  expect(second.report).toContain("is not on it");
  expect(project.git("status", "--porcelain")).toBe("");
});
