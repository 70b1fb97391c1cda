import { expect, test } from "vitest";
import { repository } from "../../support/project.ts";
import { script } from "./scripted.ts";

const kinds = (project) => project.runs().map((run) => run.split(" ").slice(0, 2).join(" "));

test("one task takes three runs, a quick one two, and a branch that a kill left takes none", async () => {
  const project = script(repository(), { work: 'echo > $task.txt; submit "ls $task.txt"' });
  await project.supervise(0, "Build a shop");
  expect(kinds(project)).toEqual(["ceo plan", "developer-1 work", "reviewer-1 review"]);

  const [{ branch }] = project.events("task.branched");
  project.git("branch", branch, project.events("task.submitted")[0].commit);
  const { report } = await project.supervise(0, "--quick", "Add a till");
  expect(kinds(project).slice(3)).toEqual(["developer-1 work", "reviewer-1 review"]);
  expect(report).toMatch(/Add a till\): failed at \w+, passes at.*unit, the check of T-0001\): passes/s);
  expect(project.git("branch", "--list", "teamwork/*")).toBe("");
});

test("a role joins with its first task and owes no run, and usage tells rework apart", async () => {
  const project = script(repository(), {
    plan: `teamwork gates add test --command 'test -e .git'; teamwork criteria add "It is there" --check "ls T-*.txt"
      teamwork task add developer "Make it"; teamwork task add technical-writer "Describe it"`,
    work: "echo more >> $task.txt; submit",
    review: "if first failed; then teamwork review --result fail --findings No.; else pass; fi",
  });
  await project.supervise(0, "Build a shop", "--max-runs", "20");

  const { byPhase, caps } = await project.ok("usage");
  expect(Object.fromEntries(byPhase.map(({ name, runs }) => [name, runs]))).toEqual({
    planning: 1,
    work: 2,
    review: 4,
    rework: 1,
  });
  expect(caps).toMatchObject({ runs: { cap: 20, left: 12 }, usd: { left: null } });
  expect((await project.ok("tests", "list")).tests.map(({ layer }) => layer).sort()).toEqual([
    "acceptance",
    "docs",
    "unit",
  ]);
});
