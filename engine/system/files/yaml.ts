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

type YamlPath = readonly PropertyKey[];

export interface YamlProblem {
  line: number;
  message: string;
}

export interface Yaml {
  /** Undefined where there are problems. */
  value: unknown;
  problems: YamlProblem[];
  /** The first key that is given twice, which is among the problems too. */
  repeated?: { key: string; line: number };
  /** The line of a key or an item, or of the nearest thing around it that is there. */
  lineOf(path: YamlPath): number;
}

interface YamlFault {
  offset: number;
  message: string;
  key?: string;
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
  for (const token of new Parser(lineCounter.addNewLine).parse(text.replace(/\r(?!\n)/g, "\n"))) {
    tokens.push(token);
    if (token.type === "error") break;
  }
  const excess = excessIn(tokens);
  if (excess) return refused([excess]);

  // The library's own check for repeated keys takes time that grows with the square of their number.
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: "error" });
  const [document, second] = composer.compose(tokens, true, text.length);
  if (!document) return refused([{ offset: 0, message: "there is no document" }]);
  const unquoted = unquotedIn(document, text);
  const explained = new Set(unquoted.map(({ offset }) => lineAt(offset)));
  const faults: YamlFault[] = [
    ...unquoted.filter(({ offset }, at) => at === 0 || lineAt(offset) !== lineAt(unquoted[at - 1]?.offset ?? 0)),
    ...document.errors.flatMap(({ pos, message }) =>
      explained.has(lineAt(pos[0])) ? [] : { offset: pos[0], message },
    ),
    ...(second ? [{ offset: second.range[0], message: "a second document starts here; a file holds one" }] : []),
    ...repeatedKeys(document, document.contents),
  ];
  const twice = faults.find(({ key }) => key !== undefined);
  if (faults.length > 0) {
    const repeated = twice && { key: twice.key ?? "", line: lineAt(twice.offset) };
    return { ...refused(faults.sort((a, b) => a.offset - b.offset)), repeated };
  }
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

/** Keys are compared as the names that they become, so `1` and `"1"` are one key. */
function repeatedKeys(document: Document, node: unknown): YamlFault[] {
  if (isSeq(node)) return node.items.flatMap((item) => repeatedKeys(document, item));
  if (!isMap(node)) return [];
  const seen = new Set<string>();
  return node.items.flatMap(({ key: written, value }) => {
    const within = repeatedKeys(document, value);
    const scalar = isAlias(written) ? written.resolve(document) : written;
    if (!isScalar(scalar) || !isNode(written)) return within;
    const key = typeof scalar.value === "symbol" ? "<<" : String(scalar.value ?? "");
    if (seen.size < seen.add(key).size) return within;
    return [{ offset: written.range?.[0] ?? 0, message: `the key ${key} is given twice`, key }, ...within];
  });
}

/** Text that starts with one of YAML's own marks, as a cron line or a glob does. The library speaks of aliases. */
function unquotedIn(document: Document, text: string): YamlFault[] {
  const offsets = document.errors.flatMap(({ code, pos }) => (code === "BAD_SCALAR_START" ? pos[0] : []));
  const anchors = new Set<string | undefined>();
  visit(document, {
    Node(_, node) {
      if (!isAlias(node)) anchors.add(node.anchor);
      else if (!anchors.has(node.source)) offsets.push(node.range?.[0] ?? 0);
    },
  });
  return offsets
    .sort((a, b) => a - b)
    .slice(0, MOST_PROBLEMS)
    .map((offset) => {
      const typed = oneLine(text.slice(offset, offset + 200).split(/[\r\n]| #/)[0] ?? "", 60);
      const anchor = /^\*[\w-]+$/.test(typed) ? `, or define the anchor &${typed.slice(1)} above` : "";
      const message = `text that starts with ${typed[0]} needs quotes in YAML: write ${JSON.stringify(typed)}${anchor}`;
      return { offset, message };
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
