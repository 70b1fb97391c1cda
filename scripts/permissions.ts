import { effectOf, type Field, fieldsOf, shapeOf } from "../engine/commands/core/signature.ts";
import { allCommands } from "../engine/frontends/catalog.ts";
import { flagOf } from "../engine/text.ts";

const isHarmless = (effect = "reads"): boolean => effect === "reads" || effect === "records";

/** It reads a file of the caller's choosing, or is for the person to give. */
const needsLeave = ({ reads, access }: Field): boolean => reads === "file" || access?.who === "person";

/**
 * Claude Code's rules for the commands that only read or record. A rule matches text, so a command with a flag that runs
 * code is allowed only whole: bare, or with one harmless flag. An `ask` rule outranks an `allow`.
 */
export async function permissionRules(): Promise<{ allow: string[]; ask: string[] }> {
  // The server that `install` sets up runs nothing.
  const allow = ["mcp__teamwork", "mcp__plugin_teamwork_teamwork"];
  // As the skill gives it. It reads the project, and runs none of its code.
  allow.push("Bash(teamwork init --roster core)");
  const ask = new Set<string>();
  for (const command of (await allCommands()).filter(({ access }) => isHarmless(access.effect))) {
    const fields = fieldsOf(shapeOf(command));
    const line = `teamwork ${command.name}`;
    const isOpen = fields.every(
      (field) => isHarmless(field.access?.effect) && !(needsLeave(field) && command.args?.includes(field.key)),
    );
    const flags = fields.filter(
      (field) => field.kind === "flag" && !needsLeave(field) && isHarmless(effectOf(command, { [field.key]: true })),
    );
    allow.push(
      ...(isOpen ? [`${line} *`] : [line, ...flags.map(({ key }) => `${line} ${flagOf(key)}`)]).map(
        (each) => `Bash(${each})`,
      ),
    );
    for (const { key } of isOpen ? fields.filter(needsLeave) : [])
      ask.add(`Bash(${key === "force" ? "teamwork" : line} *${flagOf(key)}*)`);
  }
  return { allow, ask: [...ask] };
}
