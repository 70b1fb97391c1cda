import { withScratchIndex } from "./changes.ts";
import { git, gitList, tryGit } from "./git.ts";
import { type Revision, scratchCommit } from "./revisions.ts";

/** A file as a tree holds it. */
interface Entry {
  mode: string;
  blob: string;
}

export interface EntryChange {
  path: string;
  before?: Entry;
  after?: Entry;
}

/** What to put at a path: another tree's file, a text, or nothing. */
export interface Edit {
  path: string;
  to: Entry | string | Buffer | undefined;
}

const MOST_TEXT_BYTES = 1024 * 1024;

export async function entriesChanged(cwd: string, from: string, to: string): Promise<EntryChange[]> {
  const fields = await gitList(cwd, ["diff-tree", "-r", "-z", "--no-renames", "--raw", from, to]);
  const entry = (mode = "", blob = ""): Entry | undefined => (/^0+$/.test(mode) ? undefined : { mode, blob });
  return fields.flatMap((field, at) => {
    const [oldMode, newMode, oldBlob, newBlob] = field.slice(1).split(" ");
    return at % 2 === 0
      ? { path: fields[at + 1] ?? "", before: entry(oldMode, oldBlob), after: entry(newMode, newBlob) }
      : [];
  });
}

/** The text of each blob, by its id. One that is very large, or is not there, has its id for a text. */
export async function textsOf(cwd: string, blobs: readonly string[]): Promise<Map<string, string>> {
  const texts = new Map(blobs.map((blob) => [blob, blob]));
  if (blobs.length === 0) return texts;
  const sizes = await git(cwd, ["cat-file", "--batch-check"], { input: `${[...texts.keys()].join("\n")}\n` });
  const small = [...sizes.matchAll(/^(\w+) blob (\d+)$/gm)].filter(([, , size]) => Number(size) <= MOST_TEXT_BYTES);
  const input = small.map(([, blob]) => `${blob}\n`).join("");
  const { bytes = Buffer.alloc(0) } = await tryGit(cwd, ["cat-file", "--batch"], { input, binary: true });
  let at = 0;
  for (const [header, blob = "", size] of small) {
    at += header.length + 1;
    texts.set(blob, bytes.toString("utf8", at, at + Number(size)));
    at += Number(size) + 1;
  }
  return texts;
}

/** A tree's plain files, each read when it is first asked for. */
export async function filesOf(
  cwd: string,
  tree: string,
): Promise<{ paths: string[]; read(path: string): Promise<string> }> {
  const entries = await gitList(cwd, ["ls-tree", "-r", "-z", "--full-tree", tree]);
  const blobs = new Map(
    entries
      .filter((each) => each.startsWith("100"))
      .map((each) => [each.slice(each.indexOf("\t") + 1), each.split(/\s/, 3)[2] ?? ""]),
  );
  const known = new Map<string, string>();
  const read = async (path: string): Promise<string> => {
    const blob = blobs.get(path) ?? "";
    // Whoever wants one manifest of a workspace will want them all.
    const alike = path.endsWith("package.json")
      ? [...blobs].flatMap(([name, id]) => (name.endsWith("package.json") ? id : []))
      : [blob];
    if (!known.has(blob)) for (const [id, text] of await textsOf(cwd, alike)) known.set(id, text);
    return known.get(blob) ?? "";
  };
  return { paths: [...blobs.keys()], read };
}

/** A commit on top of this one that no branch holds, or this one where there is nothing to edit. No checkout is touched. */
export async function revisionWithEdits(cwd: string, parent: Revision, edits: readonly Edit[]): Promise<Revision> {
  if (edits.length === 0) return parent;
  const lines: string[] = [];
  for (const { path, to } of edits) {
    const isText = typeof to === "string" || Buffer.isBuffer(to);
    const entry = isText
      ? { mode: "100644", blob: await git(cwd, ["hash-object", "-w", "--stdin"], { input: to }) }
      : to;
    lines.push(`${entry?.mode ?? 0} ${entry?.blob ?? "0".repeat(parent.tree.length)}\t${path}\0`);
  }
  const tree = await withScratchIndex(async (env) => {
    await git(cwd, ["read-tree", parent.tree], { env });
    await git(cwd, ["update-index", "--add", "--replace", "-z", "--index-info"], { env, input: lines.join("") });
    return git(cwd, ["write-tree"], { env });
  });
  return { tree, commit: await scratchCommit(cwd, tree, [parent.commit]) };
}
