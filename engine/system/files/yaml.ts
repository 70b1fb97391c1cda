import {
  Composer,
  type CST,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  Parser,
  visit,
} from "yaml";
import { errorMessage } from "../../failure.ts";
import { fits, LIMITS } from "../../limits.ts";
import { oneLine } from "../../text.ts";

const MOST_DEPTH = 64;
/** How often one anchor may be expanded, which is what makes a small text a huge value. */
const MOST_EXPANSIONS = 100;
/** The library searches the document for the anchor of each. */
const MOST_ALIASES = 1000;
const MOST_PROBLEMS = 100;
const TOO_DEEP = "over the limit of 64 levels for YAML";

export type YamlPath = readonly PropertyKey[];

export interface YamlProblem {
  line: number;
  message: string;
}

export interface Yaml {
  /** Undefined where there are problems. */
  value: unknown;
  problems: YamlProblem[];
  /** The line of a key or an item, or of the nearest thing around it that is there. */
  lineOf(path: YamlPath): number;
}

interface YamlFault {
  offset: number;
  message: string;
}

/**
 * Reads one YAML 1.2 document, with merge keys. It never throws: a syntax error or a limit is a problem with a line.
 * Where `numberKeys` is given, a number under any other key that would not be written back the same, as `1.10`, is text.
 */
export function readYaml(text: string, numberKeys?: readonly string[]): Yaml {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const refused = (faults: YamlFault[]): Yaml => ({
    value: undefined,
    problems: faults
      .slice(0, MOST_PROBLEMS)
      .map(({ offset, message }) => ({ line: lineAt(offset), message: oneLine(message, 200) })),
    lineOf: () => 1,
  });
  if (!fits(text, LIMITS.yaml)) return refused([{ offset: 0, message: LIMITS.yaml.over }]);
  const tokens: CST.Token[] = [];
  for (const token of new Parser(lineCounter.addNewLine).parse(text)) {
    tokens.push(token);
    if (token.type === "error") break;
  }
  const excess = excessIn(tokens);
  if (excess) return refused([excess]);

  // The library's own check for repeated keys takes time that grows with the square of their number.
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: "error" });
  const [document, second] = composer.compose(tokens, true, text.length);
  if (!document) return refused([{ offset: 0, message: "there is no document" }]);
  const faults = [
    ...document.errors.map(({ pos, message }) => ({ offset: pos[0], message })),
    ...(second ? [{ offset: second.range[0], message: "a second document starts here; a file holds one" }] : []),
    ...repeatedKeys(document.contents),
  ];
  if (faults.length > 0) return refused(faults);
  if (numberKeys) keepSpellings(document, numberKeys);
  try {
    const value: unknown = document.toJS({ maxAliasCount: MOST_EXPANSIONS });
    if (isDeeperThan(MOST_DEPTH, value)) return refused([{ offset: 0, message: TOO_DEEP }]);
    const offsetOf = offsetsIn(document);
    return { value, problems: [], lineOf: (path) => lineAt(offsetOf(path)) };
  } catch (error) {
    const message = errorMessage(error).replace(
      /^Excessive alias.*/,
      "over the limit of 100 aliases of one anchor for YAML",
    );
    return refused([{ offset: 0, message }]);
  }
}

function keepSpellings(document: Document, numberKeys: readonly string[]): void {
  visit(document, {
    Pair: (_, { key, value }) => (isScalar(value) && numberKeys.includes(String(key)) ? visit.SKIP : undefined),
    Scalar(_, scalar) {
      if (typeof scalar.value === "number" && String(scalar.value) !== scalar.source) scalar.value = scalar.source;
    },
  });
}

/** Composing a document recurses, so the limits are first checked on the parser's tokens, which does not. */
function excessIn(tokens: readonly CST.Token[]): YamlFault | undefined {
  interface Token {
    type?: string;
    offset?: number;
    key?: Token | null;
    value?: Token;
    items?: Token[];
  }
  const pending = tokens.map((token): [Token, number] => [token as Token, 0]);
  let aliases = 0;
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [{ type, offset = 0, key, value, items }, depth] = next;
    if (items && depth >= MOST_DEPTH) return { offset, message: TOO_DEEP };
    if (type === "alias" && ++aliases > MOST_ALIASES)
      return { offset, message: "over the limit of 1,000 aliases for YAML" };
    for (const part of items ?? [key, value]) if (part) pending.push([part, items ? depth + 1 : depth]);
  }
  return undefined;
}

/** Aliases can nest a value deeper than its text, or inside itself. */
function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((part) => isDeeperThan(levels - 1, part));
}

function repeatedKeys(node: unknown): YamlFault[] {
  if (isSeq(node)) return node.items.flatMap(repeatedKeys);
  if (!isMap(node)) return [];
  const seen = new Set<unknown>();
  return node.items.flatMap(({ key, value }) => {
    const within = repeatedKeys(value);
    if (!isScalar(key) || seen.size < seen.add(key.value).size) return within;
    return [{ offset: key.range?.[0] ?? 0, message: `the key ${String(key.value)} is given twice` }, ...within];
  });
}

/** Each node's parts are indexed once, since a file can have a problem at every key. */
function offsetsIn(document: Document): (path: YamlPath) => number {
  type Parts = Map<PropertyKey, { start: unknown; value: unknown }>;
  const known = new Map<unknown, Parts>();
  const index = (node: unknown): Parts => {
    if (isAlias(node)) return partsOf(node.resolve(document));
    if (isSeq(node)) return new Map(node.items.map((item, at) => [at, { start: item, value: item }]));
    const pairs = isMap(node) ? node.items : [];
    return new Map(pairs.map(({ key, value }) => [String(isScalar(key) ? key.value : key), { start: key, value }]));
  };
  const partsOf = (node: unknown): Parts => known.get(node) ?? (known.set(node, index(node)).get(node) as Parts);
  return (path) => {
    let node: unknown = document.contents;
    let offset = document.contents?.range?.[0] ?? 0;
    for (const step of path) {
      const part = partsOf(node).get(step);
      if (!isNode(part?.start)) break;
      offset = part.start.range?.[0] ?? offset;
      node = part.value;
    }
    return offset;
  };
}
