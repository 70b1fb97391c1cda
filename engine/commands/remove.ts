import { hasConstitution } from "../agents/install/agents-md.ts";
import { uninstall } from "../agents/install/install.ts";
import { placeOf } from "../agents/install/place.ts";
import { Failure } from "../failure.ts";
import { teamNames } from "../project/choose-team.ts";
import type { Session } from "../project/session.ts";
import { planRemoval, removeTeam, requireAtRest } from "../records/clean/remove.ts";
import { isInside } from "../system/git/locate.ts";
import { count, lines, oneLine } from "../text.ts";
import { command, f } from "./core/command.ts";

/** The project's copies of the skill, with their hooks and MCP entries. They serve all its teams, and go with the last. */
async function uninstalled({ caller }: Session, dryRun: boolean): Promise<string[]> {
  const copies = await uninstall(placeOf(caller, false), undefined, dryRun).catch((error) =>
    error instanceof Failure && error.code === "not-installed" ? [] : Promise.reject(error),
  );
  return copies.flatMap(({ skill, changes }) => [
    skill,
    ...changes.flatMap(({ path, action }) =>
      action === "keep" || action === "skip" || isInside(skill, path) ? [] : path,
    ),
  ]);
}

command({
  name: "remove",
  summary:
    "Show what taking the team out of the project would delete; --yes does it, keeping unlanded work and the ledger",
  access: { effect: "changes", who: "person", from: "terminal" },
  input: () => ({ yes: f.flag("delete it") }),
  async run({ yes = false }, session) {
    const { team } = session;
    if (yes) requireAtRest(team);
    const removal = await planRemoval(session);
    const installed = teamNames(team.project).length === 1 ? await uninstalled(session, !yes) : [];
    if (hasConstitution(team.project.root))
      removal.kept.push({ what: "the teamwork block in AGENTS.md", reason: "that file is yours to edit" });
    if (yes) await removeTeam(session, removal);
    return { team: team.name, removed: yes, ...removal, installed, isShared: team.isShared() };
  },
  text: ({ team, removed, folders, refs, installed, kept, ledger, isShared }) =>
    lines(
      `${removed ? "Removed" : "This would remove"} the team ${team}:`,
      folders.map((path) => `  ${oneLine(path)}`),
      refs.length > 0 && `  ${count(refs.length, "git ref")} with nothing unlanded`,
      installed.map((path) => `  what it installed in ${oneLine(path)}`),
      kept.map(
        ({ what, reason }) => `${removed ? "Kept" : "It would keep"} ${oneLine(what)}: ${oneLine(reason, 300)}.`,
      ),
      `The ledger ${removed ? "is" : "would be"} saved as ${oneLine(ledger)}, beside the settings and what the agents wrote.`,
      isShared && "Only this clone leaves. The team stays in its database.",
      removed ? "Your commits and files are as they were." : "Nothing was changed. To do it: teamwork remove --yes",
    ),
});
