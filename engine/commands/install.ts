import { install as installFor, type SkillCopy } from "../agents/install/install.ts";
import { placeOf } from "../agents/install/place.ts";
import type { InstallChange } from "../agents/install/plan.ts";
import { badInput } from "../failure.ts";
import { hideHome } from "../system/files/home.ts";
import { isInside } from "../system/git/locate.ts";
import { HOSTS, type ModelHost } from "../team/models/state.ts";
import { count, lines, oneLine, table } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";

const MOST_NAMED = 8;

/** What each host still needs from its user, and how the skill is started there. */
const NEXT_STEPS: Record<ModelHost, string> = {
  claude: "Start Claude Code, trust the folder, and type /teamwork <brief>. If it is open already, start it again.",
  codex: "Start Codex, trust the folder, approve the hooks in /hooks, and type $teamwork <brief>.",
  pi: "Start pi, trust the folder if it asks, and type /skill:teamwork <brief>.",
  opencode: "Start OpenCode, and type /teamwork <brief>.",
  gemini: "Start Gemini CLI, trust the folder, and ask it to use the teamwork skill on your brief.",
};

function row({ path, action, key }: InstallChange): string[] {
  const why = action === "keep" || action === "skip" ? ` (your version of ${key ?? "it"} stays)` : "";
  return [`  ${action}`, oneLine(hideHome(path, "~")) + why];
}

/** The skill's own files are counted where they are many. Every other file is named. */
export function changeLines({ skill, changes }: SkillCopy): string[] {
  const rows = (["add", "update", "remove", "keep", "skip"] as const).flatMap((action) => {
    const all = changes.filter((change) => change.action === action);
    const own = all.filter(({ path }) => isInside(skill, path));
    if (own.length <= MOST_NAMED) return all.map(row);
    const counted = [`  ${action}`, `${count(own.length, "file")} in ${oneLine(hideHome(skill, "~"))}`];
    return [counted, ...all.filter(({ path }) => !isInside(skill, path)).map(row)];
  });
  return table(rows);
}

export const dryRun = () => f.flag("show what would change, and change nothing");

bareCommand({
  name: "install",
  summary: "Set up the skill, its engine, the hooks and the MCP entry in a host, merging with your settings",
  access: { effect: "changes", who: "person", from: "library" },
  args: ["host"],
  input: () => ({
    host: f.choice(HOSTS, "the agent host"),
    user: f.flag("in your home folder, for every project (default: this project)"),
    allow: f.flag("in Claude Code, let the commands that only read or record run without a prompt"),
    dryRun: dryRun(),
  }),
  async runBare({ host, user = false, allow = false, dryRun: dry = false }, caller) {
    if (allow && host !== "claude") throw badInput("--allow has rules for Claude Code only.", "Leave it out.");
    return { host, dryRun: dry, ...(await installFor(placeOf(caller, user), host, dry, allow)) };
  },
  text: (copy, { user }) =>
    lines(
      copy.changes.length === 0
        ? `teamwork is already installed for ${copy.host}, and up to date.`
        : `${copy.dryRun ? "Would install" : "Installed"} teamwork for ${copy.host}:`,
      changeLines(copy),
      copy.host === "claude" &&
        !copy.allowed &&
        `It will ask before each teamwork command. To spare the prompts for those that only read or record: teamwork install claude --allow${user ? " --user" : ""}`,
      !copy.dryRun && NEXT_STEPS[copy.host],
    ),
});
