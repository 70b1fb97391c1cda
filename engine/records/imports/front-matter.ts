import { badInput, cannotAnswer } from "../../failure.ts";
import { fits, LIMITS } from "../../limits.ts";
import { readYaml } from "../../system/files/yaml.ts";
import { oneLine } from "../../text.ts";
import { readFlat } from "./flat-yaml.ts";
import { type Fields, isFields, listOf } from "./values.ts";

const CLOSING = "\n---";

interface ParsedFields {
  fields: Fields;
  /** Why the YAML could not be parsed, so that the fields are a best guess. */
  fault?: string;
}

/** The fields of a YAML mapping, or as many as its lines give where it is not valid. A repeated key has no best guess. */
export function fieldsIn(text: string, source: string): ParsedFields {
  if (!fits(text, LIMITS.yaml)) throw cannotAnswer("limit-yaml", `${source} is ${LIMITS.yaml.over}.`, "Shorten it.");
  const flat = readFlat(text);
  if (flat.certain) return flat;
  const { value, problems, repeated = problems[0] && flat.repeated } = readYaml(text);
  const [problem] = problems;
  if (repeated) {
    const message = `${source} gives the key ${oneLine(repeated.key, 80)} a second time, on line ${repeated.line}.`;
    throw badInput(message, "Keep one of the two.");
  }
  if (problem)
    return { ...flat, fault: `its front matter is not valid YAML (line ${problem.line}: ${problem.message})` };
  if (!isFields(value)) return { ...flat, fault: "its front matter has no fields" };
  // As a number, the id 7.10 would be 7.1.
  for (const [name, written] of Object.entries(flat.fields)) {
    const [parsed, texts] = [listOf(value[name]), listOf(written)];
    const spelt = parsed.map((each, at) => (each === Number(texts[at]) ? texts[at] : each));
    if (parsed.length > 0) value[name] = Array.isArray(value[name]) ? spelt : spelt[0];
  }
  return { fields: value };
}

/** Only YAML front matter is read. It is split off by hand, since gray-matter would double the time. */
export function splitFrontMatter(file: string, source: string): ParsedFields & { content: string } {
  const text = file.replace(/\r\n?/g, "\n").trimStart();
  const end = text.indexOf(CLOSING);
  if (end < 0 || !/^---[ \t]*(?:ya?ml)?\n/.test(text))
    return { fields: {}, content: text, fault: "it has no YAML front matter" };
  // A copy, since a title that was only a slice of the file would keep all of the file in memory.
  const matter = Buffer.from(text.slice(text.indexOf("\n"), end)).toString();
  const { fields, fault } = fieldsIn(matter, source);
  return { fields, fault, content: text.slice(end + CLOSING.length).replace(/^\n/, "") };
}
