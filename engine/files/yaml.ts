import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, Parser, parseDocument } from "yaml";
import { errorMessage } from "../failure.ts";
import { fits, LIMITS } from "../limits.ts";
import { oneLine } from "../text.ts";

const MOST_DEPTH = 64;
const MOST_ALIASES = 100;

export type YamlPath = readonly PropertyKey[];

export interface Problem {
  line: number;
  message: string;
}

export interface Yaml {
  /** Undefined where there are problems. */
  value: unknown;
  problems: Problem[];
  /** The line of a key or an item, or of the nearest thing around it that is there. */
  lineOf(path: YamlPath): number;
}

/** Reads one YAML 1.2 document, with merge keys. It never throws: a syntax error or a limit is a problem with a line. */
export function readYaml(text: string): Yaml {
  const refused = (...problems: Problem[]): Yaml => ({ value: undefined, problems, lineOf: () => 1 });
  if (!fits(text, LIMITS.yaml)) return refused({ line: 1, message: LIMITS.yaml.over });
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const tooDeep = "over the limit of 64 levels for YAML";
  const offset = offsetTooDeep(text);
  if (offset !== undefined) return refused({ line: text.slice(0, offset).split("\n").length, message: tooDeep });

  // The library's own check for repeated keys takes time that grows with the square of their number.
  const options = { lineCounter, merge: true, prettyErrors: false, uniqueKeys: false, logLevel: "error" } as const;
  const document = parseDocument(text, options);
  const faults = [
    ...document.errors.map(({ code, pos, message }) => ({
      offset: pos[0],
      message: code === "MULTIPLE_DOCS" ? "a second document starts here; a file holds one" : message,
    })),
    ...repeatedKeys(document.contents),
  ];
  if (faults.length > 0)
    return refused(...faults.map(({ offset, message }) => ({ line: lineAt(offset), message: oneLine(message, 200) })));
  try {
    const value: unknown = document.toJS({ maxAliasCount: MOST_ALIASES });
    if (isDeeperThan(MOST_DEPTH, value)) return refused({ line: 1, message: tooDeep });
    return { value, problems: [], lineOf: (path) => lineAt(offsetOf(document, path)) };
  } catch (error) {
    const message = errorMessage(error).replace(/^Excessive alias.*/, "over the limit of 100 aliases for YAML");
    return refused({ line: 1, message: oneLine(message, 200) });
  }
}

/** Composing a document recurses, so depth is first measured on the parser's tokens, which does not. */
function offsetTooDeep(text: string): number | undefined {
  interface Token {
    offset?: number;
    key?: Token | null;
    value?: Token;
    items?: Token[];
  }
  const pending = [...new Parser().parse(text)].map((token): [Token, number] => [token as Token, 0]);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [{ offset, key, value, items }, depth] = next;
    if (items && depth >= MOST_DEPTH) return offset;
    for (const part of items ?? [key, value]) if (part) pending.push([part, items ? depth + 1 : depth]);
  }
  return undefined;
}

/** Aliases can nest a value deeper than its text, or inside itself. */
function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((part) => isDeeperThan(levels - 1, part));
}

function repeatedKeys(node: unknown): { offset: number; message: string }[] {
  if (isSeq(node)) return node.items.flatMap(repeatedKeys);
  if (!isMap(node)) return [];
  const seen = new Set<unknown>();
  return node.items.flatMap(({ key, value }) => {
    const within = repeatedKeys(value);
    if (!isScalar(key) || seen.size < seen.add(key.value).size) return within;
    return [{ offset: key.range?.[0] ?? 0, message: `the key ${String(key.value)} is given twice` }, ...within];
  });
}

function offsetOf(document: Document, path: YamlPath): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const part of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === part) : undefined;
    const found = pair?.key ?? (isSeq(node) && typeof part === "number" ? node.items[part] : undefined);
    if (!isNode(found)) break;
    offset = found.range?.[0] ?? offset;
    node = pair ? pair.value : found;
  }
  return offset;
}
