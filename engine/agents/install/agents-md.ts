import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { cannotAnswer } from "../../failure.ts";
import { DOCS_FOLDER } from "../../project/paths.ts";
import { listNames, readText } from "../../system/files/read.ts";
import { git, tryGit } from "../../system/git/git.ts";
import { packageFile } from "../../system/package.ts";
import { newlineOf, readUserFile } from "./user-file.ts";

const BEGIN = "<!-- teamwork:begin (`teamwork agents-md` rewrites this block; write your own text outside it) -->";
const END = "<!-- teamwork:end -->";
const MARKER = /<!--(?<=^\uFEFF?[ \t]*<!--)\s*teamwork:(begin|end)\b[^>\n]*-->/gim;

/** Where one of these exists, its host reads it in place of AGENTS.md. */
const HOST_FILES = ["CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md"];

interface InstructionFile {
  /** From the top of the checkout. */
  path: string;
  text: string;
}

/** The rules that every lane works under. */
export function constitution(): string {
  return readFileSync(packageFile("templates", "Constitution.md"), "utf8").trim();
}

export function hasConstitution(checkout: string): boolean {
  return (readText(join(checkout, "AGENTS.md")) ?? "").search(MARKER) >= 0;
}

/** The text with the managed block in its old place, or else at the end. Nothing outside the block changes. */
export function withBlock(text: string, body: string, file: string): string {
  const newline = newlineOf(text);
  const block = [BEGIN, "", ...body.split(/\r?\n/), "", END].join(newline);
  const markers = [...text.matchAll(MARKER)];
  const [begin, end] = markers;
  if (!begin) {
    const gap = text === "" ? "" : newline.repeat(text.endsWith("\n") ? 1 : 2);
    return text + gap + block + newline;
  }
  if (end && markers.map(([, kind]) => kind?.toLowerCase()).join() === "begin,end") {
    return text.slice(0, begin.index) + block + text.slice(end.index + end[0].length);
  }
  const places = markers.map((marker) => `${marker[1]} on line ${text.slice(0, marker.index).split("\n").length}`);
  throw cannotAnswer(
    "broken-block",
    `${file} must have one teamwork:begin marker and then one teamwork:end, but has ${places.slice(0, 6).join(", ")}.`,
    "Mend the markers, or delete them with the text between, then run `teamwork agents-md`.",
  );
}

/** AGENTS.md, and each host's own file that does not lead to it yet, where they are out of date. */
export function staleInstructions(checkout: string): InstructionFile[] {
  const agents = join(checkout, "AGENTS.md");
  const updated = (path: string, body: string, before: string): InstructionFile[] => {
    const text = withBlock(before, body, path);
    return text === before ? [] : [{ path, text }];
  };
  const imports = HOST_FILES.flatMap((path) => {
    const file = join(checkout, path);
    const before = readUserFile(file);
    if (before === undefined || /(^|\s)@(\.\.?\/)?AGENTS\.md\b/.test(before)) return [];
    if (existsSync(agents) && realpathSync(agents) === realpathSync(file)) return [];
    return updated(path, `@${relative(dirname(file), checkout) || "."}/AGENTS.md`, before);
  });
  return [...updated("AGENTS.md", constitution(), readUserFile(agents) ?? ""), ...imports];
}

function outsideBlock(text: string): string {
  const [begin, end] = text.matchAll(MARKER);
  const outside = begin && end ? [text.slice(0, begin.index), text.slice(end.index + end[0].length)] : [text];
  return outside
    .map((part) => part.replaceAll("\r\n", "\n").trim())
    .join("\n")
    .trim();
}

/** The files with the team's block that differ from their last commit: in the block alone, or in the user's text too. */
export async function changedInstructions(root: string): Promise<{ own: string[]; mixed: string[] }> {
  const changed = { own: [] as string[], mixed: [] as string[] };
  for (const path of ["AGENTS.md", ...HOST_FILES]) {
    const text = readUserFile(join(root, path)) ?? "";
    if (text.search(MARKER) < 0 || (await git(root, ["status", "--porcelain", "--", path])) === "") continue;
    const { ok, stdout } = await tryGit(root, ["show", `HEAD:./${path}`]);
    changed[outsideBlock(text) === outsideBlock(ok ? stdout : "") ? "own" : "mixed"].push(path);
  }
  return changed;
}

export function missingDocuments(checkout: string): InstructionFile[] {
  return listNames(packageFile("templates", "docs"))
    .map((name) => ({
      path: `${DOCS_FOLDER}/${name}`,
      text: readFileSync(packageFile("templates", "docs", name), "utf8"),
    }))
    .filter(({ path }) => !existsSync(join(checkout, path)));
}
