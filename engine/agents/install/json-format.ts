import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser/lib/esm/main.js";
import { repeatedKeyIn } from "../../system/files/json.ts";
import { badSettings, nested, type SettingsFormat, sameValue } from "./entry.ts";
import { newlineOf } from "./user-file.ts";

// The library's own `modify` lays neighbouring lines out again, and takes their comments with a removed value.

function treeOf(text: string, errors: ParseError[] = []): Node | undefined {
  return parseTree(text.replace(/^\uFEFF/, " "), errors, { allowTrailingComma: true, allowEmptyContent: true });
}

function nodeAt(text: string, keys: readonly string[]): Node | undefined {
  const tree = treeOf(text);
  return tree && findNodeAtLocation(tree, [...keys]);
}

const endOf = (node: Node): number => node.offset + node.length;

function commaAfter(text: string, node: Node): number | undefined {
  const gap = /^(?:\s|\/\/[^\n]*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*,/.exec(text.slice(endOf(node)));
  return gap ? endOf(node) + gap[0].length - 1 : undefined;
}

function marginAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}

/** Adds a last member, after any comment, in the manner of those before it. */
function append(text: string, holder: Node, label: string, value: unknown): string {
  const close = endOf(holder) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const last = holder.children?.at(-1);
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = newlineOf(text) + marginAt(text, holder.offset);
  const endsItsLine = text.slice(at, close).includes("\n");
  const member =
    endsItsLine || !last
      ? `\n${label}${JSON.stringify(value, null, step)}`.replaceAll("\n", outer + step)
      : ` ${label}${JSON.stringify(value)}`;
  if (!last) return text.slice(0, at) + member + (endsItsLine ? "" : outer) + text.slice(at);
  if (commaAfter(text, last) !== undefined) return `${text.slice(0, at)}${member},${text.slice(at)}`;
  return `${text.slice(0, endOf(last))},${text.slice(endOf(last), at)}${member}${text.slice(at)}`;
}

/** Takes a member out with one comma, and leaves the comments around it. */
function cut(text: string, member: Node): string {
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const comma = commaAfter(text, member);
  const tail =
    comma === undefined ? text.slice(endOf(member)) : text.slice(endOf(member), comma) + text.slice(comma + 1);
  const before = text.slice(0, member.offset);
  const trimmed = before.trimEnd();
  if (siblings.length === 1 && trimmed.length - 1 === member.parent?.offset && /^\s*[}\]]/.test(tail)) {
    return trimmed + tail.trimStart();
  }
  // The line break before the member may be all that ends a comment.
  const head = before.includes("\n", trimmed.length) && !/^\r?\n/.test(tail) ? before : trimmed;
  const earlier = comma === undefined && previous ? commaAfter(text, previous) : undefined;
  return (earlier === undefined ? head : head.slice(0, earlier) + head.slice(earlier + 1)) + tail;
}

export const json: SettingsFormat = {
  blank: "{}\n",

  parse(text, file) {
    const errors: ParseError[] = [];
    let tree: Node | undefined;
    try {
      tree = treeOf(text, errors);
    } catch (error) {
      throw error instanceof RangeError ? badSettings(file, "it is nested too deeply") : error;
    }
    const [first] = errors;
    if (first) {
      const line = text.slice(0, first.offset).split("\n").length;
      throw badSettings(file, `line ${line} is not valid JSON (${printParseErrorCode(first.error)})`);
    }
    const repeated = repeatedKeyIn(text);
    if (repeated) throw badSettings(file, repeated);
    if (tree && tree.type !== "object") throw badSettings(file, "it does not hold a JSON object");
    return tree ? getNodeValue(tree) : {};
  },

  add(given, entry) {
    const text = treeOf(given) ? given : [given, json.blank].filter(Boolean).join(newlineOf(given));
    const missing = entry.keys.findIndex((_, at) => !nodeAt(text, entry.keys.slice(0, at + 1)));
    const holder = nodeAt(text, missing < 0 ? entry.keys : entry.keys.slice(0, missing));
    if (missing < 0) return holder?.type === "array" ? append(text, holder, "", entry.value) : undefined;
    const [key, ...rest] = entry.keys.slice(missing);
    return holder?.type === "object"
      ? append(text, holder, `${JSON.stringify(key)}: `, nested(rest, entry))
      : undefined;
  },

  remove(given, { keys, value, item }, found) {
    const node = nodeAt(given, keys);
    const member = item ? node?.children?.find((each) => sameValue(getNodeValue(each), value)) : node?.parent;
    if (!member) return undefined;
    let text = cut(given, member);
    for (let depth = keys.length; depth > found; depth--) {
      const holder = nodeAt(text, keys.slice(0, depth));
      if (holder?.parent && holder.length === 2 && holder.children) text = cut(text, holder.parent);
    }
    return text;
  },
};
