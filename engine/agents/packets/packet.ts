import { planSetup } from "../../delivery/checks/setup.ts";
import type { Session } from "../../project/session.ts";
import { findRevision } from "../../system/git/revisions.ts";
import { MOST_SHOWN_CHARS, mailShown, unseenMail } from "../../team/lanes/mail.ts";
import { isAcceptance, type LaneWork } from "../../team/lanes/work.ts";
import { packetBriefing } from "../../team/memory/briefing.ts";
import { skillPath, skillsFor } from "../../team/skills/rules.ts";
import type { TeamState } from "../../team/state.ts";
import { count, indent, lines, oneLine, printable } from "../../text.ts";
import { hasConstitution } from "../install/agents-md.ts";
import { charterOf, laneRules } from "./charter.ts";
import { HOW_IT_ENDS, HOW_TO, HOW_TO_REPORT } from "./how-to.ts";
import { type SandboxFacts, sandboxSection } from "./sandbox.ts";
import { fixSection, planSection } from "./taskless.ts";
import { reviewSection, workSection } from "./tasks.ts";

const MOST_SKILLS = 20;

/** Where a lane starts. */
export interface Setting {
  sandbox: SandboxFacts;
  /** Its folder is a copy, made for this run. */
  isTrial: boolean;
  /** Where that copy is, for a subagent, which does not start in it. */
  trial?: string;
  /** Why its folder's set-up failed. */
  trouble?: string;
  /** No supervisor started it, so the engine knows who it is, and on which task, only from what it types. */
  isSubagent?: boolean;
}

/** All that a lane is given: its charter, what it can reach, its memory and messages, and its assignment. */
export async function packetOf(caller: Session, chosen: Omit<LaneWork, "events">, setting: Setting): Promise<string> {
  const { instance, work, task = "" } = chosen;
  const session = task ? caller.forTask(task) : caller.on(chosen.base);
  const { state, team } = session;
  const submitted = work === "review" && state.tasks.get(task)?.submission?.commit;
  const revision = await (submitted ? findRevision(team.project.root, submitted) : session.base.findTip());
  const setup = revision && work !== "work" ? (await planSetup(team, revision.tree)).setup : [];
  const folder = folderText(setting, setup, submitted ? "the submitted commit" : session.base.name);
  const assignment = {
    plan: () => planSection(session, chosen, folder, setup),
    fix: () => fixSection(session, chosen, folder, setting.isTrial),
    work: () => workSection(session, instance, task, setting.trouble, setting.isSubagent),
    review: () => reviewSection(session, instance, task, folder, setting),
  }[work];
  // What never changes comes first, since a provider's cache holds only the start that two requests share.
  const parts = [
    // A host reads the team's rules from AGENTS.md by itself, where the project has them.
    !hasConstitution(team.project.root) && laneRules(),
    HOW_IT_ENDS,
    sandboxSection(session, setting.sandbox),
    charterOf(state.roster, instance, work === "work" ? state.tasks.get(task)?.paths : []),
    (state.tasks.get(task)?.report && HOW_TO_REPORT[work]) || HOW_TO[work],
    skillsSection(state, instance),
    // Whoever accepts a brief gets the user's words, and nothing that its authors wrote.
    !isAcceptance(chosen) && `# Where you stand\n\n${packetBriefing(session.turn(instance), instance)}`,
    mailSection(session, instance),
    await assignment(),
  ];
  return `${printable(parts.filter(Boolean).join("\n\n"))}\n`;
}

function skillsSection(state: TeamState, instance: string): string | false {
  const skills = skillsFor(state, instance).slice(-MOST_SKILLS);
  const rows = skills.map(({ name, purpose }) => `- ${skillPath(name)}: ${oneLine(purpose, 150)}`);
  return rows.length > 0 && lines("# The team's skills\n\nRead one before work that it covers.\n", rows);
}

function folderText({ isTrial, trial, trouble }: Setting, setup: string[], of: string): string {
  if (!isTrial) return "Change no file of the project.";
  const ready = setup.length > 0 ? "It is set up." : "It has no set-up, so nothing was installed.";
  const state = trouble ? `Its set-up failed:\n${indent(trouble)}` : ready;
  const where = trial ? `Work in ${trial}, and give your commands from there. It` : "Your folder";
  return `${where} is a copy of ${of} to try things in, and nothing that you change there is kept. ${state}`;
}

export function mailSection(session: Session, instance: string): string | false {
  const turn = session.turn(instance);
  const [mail, unseen] = [mailShown(turn, instance), unseenMail(turn, instance)];
  return (
    mail.length + unseen > 0 &&
    lines(
      "# New messages\n",
      mail.map(({ from, text }) => `From ${from}:\n${indent(text.slice(0, MOST_SHOWN_CHARS))}\n`),
      unseen > 0 && `\`teamwork inbox ${instance} --ack\` has ${count(unseen, "message")} not shown here in full.`,
    ).trimEnd()
  );
}
