import Slugger from "github-slugger";
import type { Nodes } from "mdast";
import { toString as textOf } from "mdast-util-to-string";
import { remark } from "remark";
import remarkGfm from "remark-gfm";

export interface Link {
  url: string;
  line: number;
}

export interface PageLinks {
  links: Link[];
  /** In lower case. */
  anchors: Set<string>;
}

const parser = remark().use(remarkGfm).freeze();

const FRONT_MATTER = /^---\r?\n[\s\S]*?\n---(?=\r?\n|$)/;
const TAG = /<[a-z][^<>]*>/gi;
const ATTRIBUTE = /\s(href|src|id|name)\s*=\s*(?:"([^"]*)"|'([^']*)')/gi;
/** Markdown reads this as plain text, since a destination cannot hold a space. */
const SPACED_URL = /(?<!\\)\]\((https?:[^\s()]{0,2000} [^\n"'()]{1,2000})\)/y;

function* nodesOf(root: Nodes): Generator<Nodes> {
  const stack = [root];
  for (let node = stack.pop(); node; node = stack.pop()) {
    yield node;
    if ("children" in node) for (const child of node.children.toReversed()) stack.push(child);
  }
}

/** The links in a page, and the anchors that GitHub would give it. Code is not searched. */
export function outlineOf(markdown: string): PageLinks {
  const source = markdown.replace(FRONT_MATTER, (matter) => matter.replace(/[^\n]/g, ""));
  const outline: PageLinks = { links: [], anchors: new Set(["", "top"]) };
  const slugger = new Slugger();
  for (const node of nodesOf(parser.parse(source))) {
    const { line = 1, offset = 0 } = node.position?.start ?? {};
    if (node.type === "heading")
      outline.anchors.add(slugger.slug(textOf(node, { includeHtml: false, includeImageAlt: false })));
    else if (node.type === "html") readHtml(node.value, line, outline);
    else if (node.type === "image" || node.type === "definition") outline.links.push({ url: node.url, line });
    else if (node.type === "link" && node.position) {
      // An address in running text, such as http://localhost:PORT, is often only an example.
      SPACED_URL.lastIndex = Math.max(0, offset - "](".length);
      const url = "[<".includes(source.charAt(offset)) ? node.url : SPACED_URL.exec(source)?.[1];
      if (url !== undefined) outline.links.push({ url, line });
    }
  }
  return outline;
}

function readHtml(html: string, first: number, { links, anchors }: PageLinks): void {
  const uncommented = html.replace(/<!--[\s\S]*?(?:-->|$)/g, (comment) => comment.replace(/[^\n]/g, ""));
  let line = first;
  let counted = 0;
  for (const tag of uncommented.matchAll(TAG)) {
    line += uncommented.slice(counted, tag.index).split("\n").length - 1;
    counted = tag.index;
    for (const [, name = "", double, single] of tag[0].matchAll(ATTRIBUTE)) {
      const value = double ?? single ?? "";
      if (/href|src/i.test(name)) links.push({ url: value, line });
      else anchors.add(value.toLowerCase());
    }
  }
}
