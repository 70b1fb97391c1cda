import { workflowJsonSchema } from "../engine/automation/workflows/schema.ts";
import type { Command } from "../engine/commands/core/command.ts";
import { fieldsOf, shapeOf } from "../engine/commands/core/signature.ts";
import { CATALOG, commandsOf } from "../engine/frontends/catalog.ts";
import { GLOBAL_FLAGS, optionOf, usageOf, WAIT_FLAG } from "../engine/frontends/cli/usage.ts";
import { inline, markdownTable, page } from "../engine/project/markdown/syntax.ts";
import { settingsJsonSchema } from "../engine/project/settings-schema.ts";
import { withDefaults } from "../engine/team/settings.ts";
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

interface Described {
  description?: string;
  properties?: Record<string, Described>;
}

function settingRows({ properties = {} }: Described, defaults: object, prefix = ""): string[][] {
  return Object.entries(properties).flatMap(([key, each]) => {
    const value = (defaults as Record<string, object>)[key];
    if (each.properties) return settingRows(each, value ?? {}, `${key}.`);
    return each.description
      ? [[`\`${prefix}${key}\``, value === undefined ? "" : `\`${JSON.stringify(value)}\``, each.description]]
      : [];
  });
}

function settingsPage(): string {
  const { Base: _, ...defaults } = withDefaults({ Base: "" });
  return page(
    "Settings",
    "Edit `.pi/Teamwork/Teams/<Team>/Settings.json` by hand, while no supervisor runs. It is plain JSON, and a bad value or an unknown or repeated key is an error that names it. `npm run docs` generates this page from the [schema](Settings.schema.json).",
    markdownTable(["Key", "Default", "Meaning"], settingRows(JSON.parse(settingsJsonSchema()), defaults), ""),
  );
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
    "Generated from the commands' declarations by `npm run docs`. [Scripting](Scripting.md) has the exit codes and JSON.",
    "A bare word in a usage line can also be given as the flag of that name. These flags go before or after the verb; `--wait` is for the commands that run the project's own.",
    flagTable([...GLOBAL_FLAGS, WAIT_FLAG]),
    ...sections,
  );
  return {
    "references/Commands.md": commands,
    "references/Settings.md": settingsPage(),
    "references/Settings.schema.json": settingsJsonSchema(),
    "templates/hosts/Permissions.json": `${JSON.stringify(await permissionRules(), null, 2)}\n`,
    "references/Workflow.schema.json": workflowJsonSchema(),
  };
}
