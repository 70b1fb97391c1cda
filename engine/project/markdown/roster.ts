import { instancesOf, managerOf } from "../../team/roster/names.ts";
import { ROLES, type Role } from "../../team/roster/roles.ts";
import { vacancies } from "../../team/roster/staffing.ts";
import type { Instance, Roster } from "../../team/roster/state.ts";
import { agentFolder, roleFolder } from "../paths.ts";
import { inline, markdownTable, page, quote } from "./syntax.ts";
import { onEvents, type View } from "./view.ts";

const onRoster = onEvents("instance.");

/** Who reports to whom, as a nested list. */
export function reportingTree(roster: Roster, manager = "user", depth = 0): string[] {
  return roster.instances
    .filter(({ name }) => managerOf(roster, name) === manager)
    .flatMap(({ name, role }) => [
      `${"  ".repeat(depth)}- ${name} (${ROLES[role].layer} tests)`,
      ...reportingTree(roster, name, depth + 1),
    ]);
}

export const LAYOUT: [path: string, holds: string][] = [
  ["Ledger.jsonl", "every change, hash-chained; all else is derived from it"],
  ["Settings.json", "the settings, edited by hand"],
  ["Criteria.md, Tests.md, TestPlan.md", "what must be proved before STOP"],
  ["Reviews.md", "what waits for a verdict or a landing"],
  ["Global/", "the whole team's memory"],
  ["Roles/<Role>/", "each role's task queue and memory"],
  ["Agents/<Instance>/", "each instance's start page, work log, inbox, artifacts, reports and scratch"],
  ["SetAside/", "copies of edited files that could not be taken in"],
  ["Runtime/", "snapshots, locks and logs; safe to delete"],
];

export const teamMapView: View = {
  path: "TeamMap.md",
  touchedBy: onEvents("instance.", "settings."),
  render: ({ state, settings }) =>
    page(
      `Team ${inline(state.origin.name)}`,
      `Work lands on ${inline(settings.Base)}.`,
      "## Who reports to whom",
      reportingTree(state.roster).join("\n"),
      "## Unstaffed roles",
      markdownTable(
        ["Role", "Its work goes to"],
        vacancies(state.roster).map(({ role, coveredBy }) => [role, coveredBy]),
        "None.",
      ),
      "## Layout",
      markdownTable(
        ["Path", "Holds"],
        LAYOUT.map(([path, holds]) => [inline(path), holds]),
        "",
      ),
    ),
};

export function roleView(role: Role, works: readonly Role[]): View {
  return {
    path: `${roleFolder(role)}/Role.md`,
    touchedBy: onRoster,
    render: ({ state: { roster } }) =>
      page(
        `Role: ${role}`,
        [
          `- Instances: ${instancesOf(roster, role).join(", ") || "none"}`,
          `- Reports to: ${managerOf(roster, role)}`,
          `- Test layer: ${ROLES[role].layer}`,
          `- Also does the work of: ${works.filter((other) => other !== role).join(", ") || "no other role"}`,
          "- Queue: [TaskQueue.md](TaskQueue.md)",
          "- Memory: [short-term](ShortTermMemory.md), [long-term](LongTermMemory.md), [archive](ArchivedMemory.md)",
        ].join("\n"),
      ),
  };
}

export function startHereView({ name, role }: Instance): View {
  return {
    path: `${agentFolder(name)}/StartHere.md`,
    folders: ["Artifacts", "Reports", "Scratch"],
    touchedBy: (event, input) => onRoster(event, input) || (event.type === "handoff.saved" && event.instance === name),
    render: ({ state }) => {
      const handoff = state.handoffs[name];
      return page(
        `Start here: ${name}`,
        `You are ${name}, in the [${role}](../../${roleFolder(role)}/Role.md) role, and report to ${managerOf(state.roster, name)}.`,
        `Run \`teamwork load ${name}\` for your claims, messages, memory and next command. Keep temporary files in \`Scratch/\`.`,
        handoff && `## Hand-off, saved ${handoff.at}\n\n${quote(handoff.text)}`,
      );
    },
  };
}

export const skillsView: View = {
  path: "Skills.md",
  touchedBy: onEvents("skill.", "task.closed"),
  render: ({ state }) =>
    page(
      "Skills",
      markdownTable(
        ["Skill", "Role", "For", "Status", "Task", "Shared with"],
        state.skills.list.map(({ name, role, purpose, status, task, sharedWith }) => [
          inline(name),
          role,
          inline(purpose),
          status,
          task,
          sharedWith.join(", "),
        ]),
        "No skill yet; `teamwork skill candidates` finds work that repeats.",
      ),
    ),
};
