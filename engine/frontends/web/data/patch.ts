import { badInput } from "../../../failure.ts";
import { gitFailure, tryGit } from "../../../system/git/git.ts";
import { maskSecretLines } from "../../../system/secrets/mask.ts";
import { printable } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import { highlight, type Token } from "./highlight.ts";
import { pageOf, type Query } from "./paging.ts";

/** A line with its number on each side that has it, or so many lines that are the same and left out. */
export type PatchRow = { old?: number; new?: number; tokens: Token[]; cut?: number } | { skipped: number };

const ROWS_A_PAGE = 1000;
const MOST_LINE_CHARS = 2000;
const CONTEXT = 3;
const COMMIT = /^[\da-f]{40,64}$/;

/** Both sides whole, so that a comment or a key that begins above a change is still seen for what it is. */
async function sidesOf(root: string, from: string, to: string, path: string, was?: string) {
  // Git takes a file of over 1 MiB for binary, which bounds what is read.
  const options = ["-c", "core.bigFileThreshold=1m", "-c", "diff.suppressBlankEmpty=false", "--literal-pathspecs"];
  const [kinds, paths] = was
    ? [
        ["-M", "--diff-filter=R"],
        [was, path],
      ]
    : [["--no-renames"], [path]];
  const args = [...options, "diff-tree", "-p", "-U2000000", ...kinds, from, to, "--", ...paths];
  const { ok, stdout, output } = await tryGit(root, args);
  if (!ok) throw gitFailure(root, args, output);
  const { parsePatch } = await import("diff");
  // Where a file has become a folder, or a folder a file, its path also matches what is inside.
  const parts = stdout.split(/^(?=diff --git )/m);
  const own = parts.filter((part) => part.split("\n", 1)[0] === parts[0]?.split("\n", 1)[0]);
  const hunks = own.flatMap((part) => parsePatch(printable(part)).flatMap((file) => file.hunks));
  const modes = /^old mode (\d+)\nnew mode (\d+)/m.exec(own[0] ?? "");
  return {
    lines: hunks.flatMap((hunk) => hunk.lines).filter((line) => !line.startsWith("\\")),
    note: modes
      ? `Its mode changes from ${modes[1]} to ${modes[2]}.`
      : /^(new file mode|index \S+) 120000$/m.test(own.at(-1) ?? "")
        ? "It is a symbolic link."
        : /^similarity index 100%$/m.test(own[0] ?? "") && hunks.length === 0
          ? "Only its name changes."
          : undefined,
  };
}

async function tokensOf(lines: readonly string[], without: string, path: string): Promise<Token[][]> {
  const side = lines.flatMap((line) => (line.startsWith(without) ? [] : line.slice(1)));
  // Masked before it is cut: half of a secret would not be recognised.
  return highlight(await maskSecretLines(side.join("\n")), path);
}

function withinWidth(tokens: Token[] = []): { tokens: Token[]; cut?: number } {
  const length = tokens.reduce((sum, [text]) => sum + text.length, 0);
  if (length <= MOST_LINE_CHARS) return { tokens };
  return {
    tokens: [
      [
        tokens
          .map(([text]) => text)
          .join("")
          .slice(0, MOST_LINE_CHARS),
      ],
    ],
    cut: length - MOST_LINE_CHARS,
  };
}

/** One file's changes between two commits, with a few lines around each, or the `whole` file. */
export async function patch({ session: { team } }: LiveTeam, query: Query) {
  const { from = "", to = "", path = "", was, whole } = query;
  if (!COMMIT.test(from) || !COMMIT.test(to) || path === "" || `${path}${was}`.includes("\0"))
    throw badInput("A patch is of one file, between two commits.", "Reload the page.");
  const { lines, note } = await sidesOf(team.project.root, from, to, path, was);
  const [before, after] = await Promise.all([tokensOf(lines, "+", was ?? path), tokensOf(lines, "-", path)]);
  const rows: PatchRow[] = [];
  let [old, now] = [0, 0];
  for (const [at, line] of lines.entries()) {
    const [isOld, isNew] = [!line.startsWith("+"), !line.startsWith("-")];
    [old, now] = [old + Number(isOld), now + Number(isNew)];
    const isShown =
      whole || lines.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some((near) => /^[+-]/.test(near));
    const last = rows.at(-1);
    if (isShown)
      rows.push({
        old: isOld ? old : undefined,
        new: isNew ? now : undefined,
        ...withinWidth(isNew ? after[now - 1] : before[old - 1]),
      });
    else if (last && "skipped" in last) last.skipped++;
    else rows.push({ skipped: 1 });
  }
  return { ...pageOf(rows, query, (row) => row, ROWS_A_PAGE), note };
}
