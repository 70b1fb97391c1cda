import { expect, test } from "vitest";
import { Project } from "../../support/project.ts";
import { BY_NAME, script, scripted, until } from "./scripted.ts";

test("a second `run` hands its brief over, and ends with that brief while the first goes on", async () => {
  const project = await scripted(BY_NAME);
  const first = project.start("run", "Add slow", "--branch", "one", "--json", ...project.host);
  await until(() => project.noted("began-slow"));

  const second = await project.exits(0, "run", "Add quick", "--branch", "two");

  expect(second.report).toMatch(/^# STOP: Add quick.*T-0002 Make quick/s);
  expect(second.report).not.toContain("slow");
  expect((await project.ok("status")).briefs.map(({ status }) => status)).toEqual(["working", "finished"]);
  project.note("go");
  expect((await first.done).json.report).toMatch(/STOP: Add slow.*STOP: Add quick/s);
  const filesOn = (branch) => project.git("diff", "--name-only", "main", branch);
  expect([filesOn("one"), filesOn("two"), project.git("status", "--porcelain", "--branch")]).toEqual([
    "slow",
    "quick",
    "## main",
  ]);
  expect(project.git("rev-list", "--count", "main")).toBe("1");
  const [all, one] = [await project.ok("usage"), await project.ok("usage", "--brief", "1")];
  expect(all.byBrief.find(({ name }) => name === "1").runs).toBe(one.total.runs);
  expect(one.total.runs).toBeLessThan(all.total.runs);
});

test("`run --plan` starts no task until the person approves, and plans again when they want a change", async () => {
  const project = await scripted({
    ...BY_NAME,
    plan: `if first plan; then ${BY_NAME.plan}\nelse teamwork task add developer "Make docs"; fi`,
  });

  expect((await project.supervise(4, "Add cart", "--plan")).report).toMatch(
    /AC-1 cart is there.*T-0001 developer: Make cart/s,
  );
  await project.exits(3, "task", "next", "developer-1");
  await project.ok("answer", "Q-0001", "Yes, but document it too");
  expect((await project.exits(4, "run")).report).toContain("T-0002 developer: Make docs");
  expect(project.packet("ceo")).toContain("document it too");
  expect(project.runs()).toEqual(["ceo plan", "ceo plan"]);

  await project.ok("answer", "Q-0002", "yes");
  await project.exits(0, "run");
  expect(project.git("ls-files")).toBe("README.md\ncart\ndocs");
});

test("a lane whose requirement changed during its run is told before its self-check counts", async () => {
  const project = await scripted({
    ...BY_NAME,
    work: `touch "$notes/began"; await go; touch cart; submit > "$notes/told" 2>&1; submit`,
  });
  const running = project.start("run", "Add cart", ...project.host);
  await until(() => project.noted("began"));
  await project.ok("task", "set", "T-0001", "--accept", "It has four wheels.");
  project.note("go");

  expect((await running.done).exit).toBe(0);
  expect(project.read(`${project.notes}/told`)).toMatch(/changed during your run.*four wheels/s);
  expect(project.events("task.submitted")).toHaveLength(1);
});

test("`run` commits the work and nothing else, unless `init` made the repository", async () => {
  const project = await scripted();
  await project.supervise(0, "Build a shop");
  expect([project.git("ls-files"), project.git("status", "--porcelain")]).toEqual(["README.md\nT-0001.txt", ""]);

  const made = script(new Project(), BY_NAME);
  await made.ok("init", "--agents", "ceo,developer,reviewer");
  await made.supervise(0, "Add README.md");
  expect(made.git("ls-files", "docs")).toContain("docs/Team/Board.md");
});
