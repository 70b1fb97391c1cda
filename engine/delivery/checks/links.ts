import { existsSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { cannotAnswer } from "../../failure.ts";
import { DOCS_FOLDER, GENERATED_DOCS } from "../../project/paths.ts";
import { readText, unlessMissing } from "../../system/files/read.ts";
import { gitList } from "../../system/git/git.ts";
import { textsOf } from "../../system/git/trees.ts";
import { oneLine } from "../../text.ts";
import { type Link, outlineOf, type PageLinks } from "./markdown-links.ts";

interface LinkProblem extends Link {
  /** Relative to the checkout. */
  file: string;
  kind: "missing-file" | "missing-anchor" | "malformed-url" | "missing-backlink";
  message: string;
}

interface LinkReport {
  files: number;
  links: number;
  problems: LinkProblem[];
}

const MARKDOWN = /\.(md|markdown)$/i;
const ABSOLUTE = /^(?:[a-z][a-z\d+.-]*:|\/\/)/i;
/** GitHub resolves these against the repository's own address. */
const FORGE_PAGE = /^\.\.\/\.\.\/(issues|pulls?|wiki|releases|actions|discussions|commits?|compare|tags|security)\b/;

function isMalformed(url: string): boolean {
  if (/^(?!https?:)h+t+p+s?:|^https?\/\//i.test(url)) return true;
  if (!ABSOLUTE.test(url)) return false;
  if (/^https?:/i.test(url) && !/^https?:\/\/(?!https?:)[^\s/]\S*$/i.test(url)) return true;
  return !URL.canParse(url.startsWith("//") ? `https:${url}` : url) || /^mailto:$/i.test(url);
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** A page of a long history has thousands of table rows, which parse slowly; one with no bracket holds no link. */
function outlineWithoutPlainRows(markdown: string): PageLinks {
  const lines = markdown.split("\n");
  const kept = [...lines.keys()].filter((at) => !/^\|(?!.*(?<!\\)[[<])/.test(lines[at] ?? ""));
  const { links, anchors } = outlineOf(kept.map((at) => lines[at]).join("\n"));
  return { links: links.map(({ url, line }) => ({ url, line: (kept[line - 1] ?? 0) + 1 })), anchors };
}

function outlineOfPage(path: string, text: string): PageLinks {
  try {
    return GENERATED_DOCS.includes(path) ? outlineWithoutPlainRows(text) : outlineOf(text);
  } catch (error) {
    // The parser recurses, and runs out of stack some thousands of levels down.
    if (!(error instanceof RangeError)) throw error;
    const message = `${oneLine(path)} nests its quotes or lists too deeply to be read.`;
    throw cannotAnswer("unreadable-file", message, "Put that part in a fenced block of code.");
  }
}

/** The files of a checkout, or of a commit. */
interface Files {
  has(path: string): boolean;
  isFile(path: string): boolean;
  read(path: string): string;
}

class Pages {
  private readonly outlines = new Map<string, PageLinks>();

  constructor(private readonly files: Files) {}

  has(path: string): boolean {
    return this.files.has(path);
  }

  isPage(path: string): boolean {
    return MARKDOWN.test(path) && this.files.isFile(path);
  }

  outline(path: string): PageLinks {
    let outline = this.outlines.get(path);
    if (!outline) {
      outline = outlineOfPage(path, this.files.read(path));
      this.outlines.set(path, outline);
    }
    return outline;
  }
}

/** Where a relative link leads. A path that starts with a slash is from the top of the checkout, as on GitHub. */
function targetOf(file: string, url: string): { path: string; anchor: string } {
  const [, written = "", anchor = ""] = /^([^?#]*)[^#]*#?(.*)$/s.exec(url) ?? [];
  const path =
    written === "" ? file : posix.join(written.startsWith("/") ? "." : posix.dirname(file), decoded(written));
  return { path, anchor: decoded(anchor) };
}

function faultOf(pages: Pages, file: string, url: string): [LinkProblem["kind"], string] | undefined {
  if (isMalformed(url)) return ["malformed-url", "is not a well-formed URL"];
  if (ABSOLUTE.test(url)) return undefined;
  const { path, anchor } = targetOf(file, url);
  if (FORGE_PAGE.test(path)) return undefined;
  if (/^\.\.(\/|$)/.test(path)) return ["missing-file", "leads outside the project"];
  if (!pages.has(path)) return ["missing-file", "leads to no file"];
  if (anchor === "" || /^L\d+(-L\d+)?$/.test(anchor) || !pages.isPage(path)) return undefined;
  return pages.outline(path).anchors.has(anchor.toLowerCase()) ? undefined : ["missing-anchor", "leads to no heading"];
}

/** A document that the team writes must link back to each of the others that links to it. */
function oneWayLinks(pages: Pages, files: readonly string[]): LinkProblem[] {
  const written = files.filter((file) => file.startsWith(`${DOCS_FOLDER}/`) && !GENERATED_DOCS.includes(file));
  const linksFrom = (file: string): Map<string, Link> =>
    new Map(
      pages
        .outline(file)
        .links.toReversed()
        .map((link) => [targetOf(file, link.url).path, link]),
    );
  const graph = new Map(written.map((file) => [file, linksFrom(file)]));
  return [...graph].flatMap(([file, targets]) =>
    [...targets].flatMap(([target, link]): LinkProblem | [] =>
      graph.get(target)?.has(file) === false
        ? { file, ...link, kind: "missing-backlink", message: `${oneLine(target)} does not link back to this page.` }
        : [],
    ),
  );
}

/** Checks every Markdown file that git tracks or would track in a checkout. No address is ever fetched. */
export async function checkLinks(checkout: string): Promise<LinkReport> {
  const has = (path: string): boolean => existsSync(join(checkout, path));
  const isFile = (path: string): boolean =>
    has(path) && !!unlessMissing(() => statSync(join(checkout, path)))?.isFile();
  const listed = await gitList(checkout, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  return checkPages(new Pages({ has, isFile, read: (path) => readText(join(checkout, path)) ?? "" }), listed);
}

/** As `checkLinks`, of a commit that is not checked out. */
export async function checkLinksAt(root: string, commit: string): Promise<LinkReport> {
  const entries = await gitList(root, ["ls-tree", "-r", "-t", "-z", "--full-tree", commit]);
  const all = new Map(entries.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.split(/\s/, 3)]));
  const blobs = new Map(
    [...all].flatMap(([path, [mode = "", , blob = ""]]) =>
      MARKDOWN.test(path) && mode.startsWith("100") ? [[path, blob] as const] : [],
    ),
  );
  const texts = await textsOf(root, [...blobs.values()]);
  const has = (path: string): boolean => all.has(path.replace(/\/$/, "")) || /^\.\/?$/.test(path);
  const read = (path: string): string => texts.get(blobs.get(path) ?? "") ?? "";
  return checkPages(new Pages({ has, isFile: (path) => blobs.has(path), read }), [...blobs.keys()]);
}

/** Those that none of these earlier commits had: the team answers only for what it changed. */
export async function newProblems(
  root: string,
  problems: LinkProblem[],
  earlier: readonly string[],
): Promise<LinkProblem[]> {
  const keyOf = ({ file, url, kind }: LinkProblem): string => JSON.stringify([file, url, kind]);
  const before = await Promise.all((problems.length > 0 ? earlier : []).map((commit) => checkLinksAt(root, commit)));
  const old = new Set(before.flatMap((report) => report.problems.map(keyOf)));
  return problems.filter((problem) => !old.has(keyOf(problem)));
}

function checkPages(pages: Pages, listed: readonly string[]): LinkReport {
  const files = [...new Set(listed)].filter((path) => !/(^|\/)node_modules\//.test(path) && pages.isPage(path)).sort();
  const links = files.flatMap((file) => pages.outline(file).links.map((link) => ({ file, ...link })));
  const broken = links.flatMap((link) => {
    const [kind, what] = faultOf(pages, link.file, link.url) ?? [];
    return kind ? { ...link, kind, message: `${oneLine(link.url, 200)} ${what}.` } : [];
  });
  return { files: files.length, links: links.length, problems: [...broken, ...oneWayLinks(pages, files)] };
}
