import { join } from "node:path";
import matter from "gray-matter";
import { parse, stringify } from "yaml";
import { errorMessage } from "../../failure.ts";
import { inline, page } from "../../project/markdown/syntax.ts";
import { listNames, readText } from "../../system/files/read.ts";
import { readYaml } from "../../system/files/yaml.ts";
import { SKILLS_FOLDER, skillPath } from "../../team/skills/rules.ts";
import type { Skill } from "../../team/skills/state.ts";

export type SkillTerms = Pick<Skill, "name" | "role" | "purpose">;

/** The description is quoted, since hosts differ in which bare words their YAML reads as numbers or booleans. */
export function skillText({ name, role, purpose }: SkillTerms, steps?: string): string {
  const quoted = (text: string): string => stringify(text, { defaultStringType: "QUOTE_DOUBLE", lineWidth: 0 }).trim();
  const plainName = parse(name, { version: "1.1" }) === name ? name : quoted(name);
  const front = `---\nname: ${plainName}\ndescription: ${quoted(purpose)}\nmetadata:\n  role: ${role}\n---\n\n`;
  return (
    front + page(name, "## When to use it", `As ${role}: ${inline(purpose)}`, steps && `## Steps\n\n${steps.trim()}`)
  );
}

function yaml(text: string): object {
  const { value, problems } = readYaml(text);
  if (problems[0]) throw new Error(`line ${problems[0].line}: ${problems[0].message}`);
  return Object(value);
}

/** gray-matter would run front matter that calls itself JavaScript. */
const ENGINES = { yaml, json: yaml, javascript: () => ({}) };

function descriptionIn(text: string): string {
  try {
    const { description } = matter(text, { engines: ENGINES }).data;
    return typeof description === "string" ? description : "";
  } catch (error) {
    return `(its front matter cannot be read: ${errorMessage(error)})`;
  }
}

/** The skills in a checkout, whoever wrote them. */
export function skillsIn(checkout: string): Pick<Skill, "name" | "purpose">[] {
  return listNames(join(checkout, SKILLS_FOLDER)).flatMap((name) => {
    const text = readText(join(checkout, skillPath(name)));
    return text === undefined ? [] : { name, purpose: descriptionIn(text) };
  });
}
