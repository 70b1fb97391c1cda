import { workflowJsonSchema } from "../engine/automation/workflows/schema.ts";
import type { Command } from "../engine/commands/core/command.ts";
import { fieldsOf, shapeOf } from "../engine/commands/core/signature.ts";
import { CATALOG, commandsOf } from "../engine/frontends/catalog.ts";
import { GLOBAL_FLAGS, optionOf, usageOf, WAIT_FLAG } from "../engine/frontends/cli/usage.ts";
import { inline, markdownTable, page } from "../engine/project/markdown/syntax.ts";
import { settingsJsonSchema } from "../engine/project/settings-schema.ts";
import { permissionRules } from "./permissions.ts";

function flagTable(flags: readonly (readonly [string, string])[]): string {
  return markdownTable(
    ["Flag", "Meaning"],
    flags.map(([name, help]) => [`\`${name}\``, inline(help)]),
    "",
  );
}

function entry(command: Command): string[] {
  const fields = fieldsOf(shapeOf(command));
  const flags = fields.map(optionOf).map(({ flags: name, help }) => [name, help] as const);
  return [
    `### ${command.name}`,
    `${inline(command.summary)}.`,
    `\`teamwork ${command.name} ${usageOf(command, fields)}\``,
    flagTable(flags),
  ];
}

/** The files in `references/` that derive from the code, by path. */
export async function generatedPages(): Promise<Record<string, string>> {
  const sections: string[] = [];
  for (const [group, nouns] of Object.entries(CATALOG)) {
    const commands = (await Promise.all(Object.keys(nouns).map(commandsOf))).flat();
    sections.push(`## ${group}`, ...commands.flatMap(entry));
  }
  const commands = page(
    "Commands",
    "Generated from the commands' declarations by `npm run docs`. [Interface](Interface.md) has the exit codes and JSON.",
    "A bare word in a usage line can also be given as the flag of that name. These flags go before or after the verb; `--wait` is for the commands that run the project's own.",
    flagTable([...GLOBAL_FLAGS, WAIT_FLAG]),
    ...sections,
  );
  return {
    "references/Commands.md": commands,
    "references/Settings.schema.json": settingsJsonSchema(),
    "templates/hosts/Permissions.json": `${JSON.stringify(await permissionRules(), null, 2)}\n`,
    "references/Workflow.schema.json": workflowJsonSchema(),
  };
}
