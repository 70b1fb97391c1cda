import { describe, expect, test } from "vitest";
import { charterOf, laneRules } from "../../../engine/agents/packets/charter.ts";
import { sandboxSection } from "../../../engine/agents/packets/sandbox.ts";
import { ROLE_NAMES, roleOf } from "../../../engine/team/roster/roles.ts";
import { MemoryTeam } from "../../support/memory-team.ts";
import { team } from "../../support/project.ts";
import { scripted } from "./scripted.ts";

describe.each([
  ["a slim team", "architect,developer,tester,reviewer"],
  ["the smallest team", "developer,reviewer"],
  ...ROLE_NAMES.map((role) => [`a team with one ${role}`, role]),
])("the charters of %s", (_, agents) => {
  test("name nobody who is not staffed and no document outside the paths, in whole sentences", () => {
    const { roster } = new MemoryTeam({ agents }).state;
    const vacant = ROLE_NAMES.filter((role) => !roster.instances.some(({ name }) => roleOf(name) === role));
    for (const { name } of roster.instances) {
      const charter = charterOf(roster, name, ["src/**"]);
      const prose = charter.replace(/```.*?```|`[^`]*`/gs, "`code`").replace(/(?<!\n)\n(?![\n-])/g, " ");

      for (const role of vacant) expect(prose).not.toMatch(new RegExp(`\\b${role.replace("-", "[ -]")}s?\\b`, "i"));
      expect(charter).not.toContain("docs/Team/");
      expect(prose).not.toMatch(/(\n|\. )[a-z]|^## .*\n\n##/m);
    }
  });
});

test("a charter keeps the colleagues who are there, and the documents that its task may change", () => {
  const { roster } = new MemoryTeam().state;

  expect(charterOf(roster, "developer-1")).toMatch(/Reports to: ceo\..*tell\sthe architect/s);
  expect(charterOf(roster, "architect", ["docs"])).toContain("docs/Team/Architecture.md");
  expect(laneRules()).toMatch(/team\. Act only as your own instance/);
});

test("a packet lists what the settings add to the box, and the tokens that it lacks", () => {
  const Sandbox = { Domains: ["a.example"], Ports: [5432], Read: ["~/data"] };
  const session = new MemoryTeam({ settings: { Sandbox, PassEnv: ["DATABASE_URL"] } });

  expect(sandboxSection(session, { mode: "on", withheld: ["npm.example"] })).toMatch(
    /any command.*~\/data.*a\.example.*localhost:5432.*DATABASE_URL.*registry:npm\.example.*--allow/s,
  );
  expect(sandboxSection(session, { mode: "network", withheld: [] })).toContain("Network: all of it");
});

test("with no supervisor, a packet promises no box and no copy of the project", async () => {
  const project = await team();
  project.configure({ Worktree: { Setup: [] } });
  await project.ok("brief", "add", "Build a shop");

  const { packet } = await project.ok("packet", "ceo");

  expect(packet).toMatch(/no sandbox.*Set-up: none.*Change no file/s);
  expect(packet).not.toContain("is kept");
});

test("no packet of a run has load or Next, and a message is in only one", async () => {
  const keep = 'printf "%s\\n" "$packet" >> "$notes/all"';
  const project = await scripted({
    plan: `${keep}; teamwork criteria add "It is there" --owner developer --check 'test -e .git'
teamwork send developer-1 "Use tabs"; teamwork task add developer "Make it"`,
    work: `${keep}; first idle || { echo a > a; teamwork commit --type feat --deliverable a --all
teamwork selfcheck $task --test 'test -e .git' --note "Speed is UNVERIFIED." --unverified "No Mac"; }`,
    review: `${keep}; pass`,
    fix: keep,
  });

  await project.supervise(4, "Build a shop", "--max-runs", "5");

  const all = project.read(`${project.notes}/all`);
  expect(all.match(/^# What you can run and reach/gm)).toHaveLength(5);
  expect(all).not.toMatch(/teamwork load|\bNext\b|\b(cto|architect|tester)\b/);
  expect(all.match(/Use tabs/g)).toHaveLength(1);
  expect(all).toMatch(/Not verified by developer-1: No Mac\nNot verified by developer-1: Speed is UNVERIFIED/);
});

test("a lane that has handed its work on is given no command of another's, and commands keep their spaces", async () => {
  const project = await team();
  const task = await project.begin();
  project.commit({ "a.txt": "a   b\n" }, { cwd: task.worktree });
  const check = "grep -F 'a   b' a.txt";
  const as = (agent, work) => ({ env: { TEAMWORK_AGENT: agent, TEAMWORK_WORK: work } });

  const submitted = await project.run(
    "selfcheck",
    task.id,
    "--note",
    "Done.",
    "--test",
    check,
    as("developer-1", "work"),
  );
  const passed = await project.run(
    "review",
    task.id,
    "--result",
    "pass",
    "--evidence",
    check,
    as("reviewer-1", "review"),
  );

  for (const { stdout } of [submitted, passed]) {
    expect(stdout).toContain(`${task.id} is in other hands from here`);
    expect(stdout).toContain(check);
    expect(stdout).not.toContain("Next:");
  }
  expect((await project.run("trace", task.id)).stdout).toContain(check);
});
