import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import picomatch from "picomatch";
import { Failure } from "../../failure.ts";
import type { Team } from "../../project/team.ts";
import { git } from "../../system/git/git.ts";
import { type Holdings, NO_TOOLCHAIN, type Toolchain } from "../../team/gates/setup.ts";
import type { Manifests } from "./detect/ecosystem.ts";
import { DETECTED_FROM, INSTALL_SETTINGS, LOCKFILES, MANIFESTS } from "./package-files.ts";

/** The manifests and lockfiles in a tree. They are read from git, since in a checkout they could be links that lead anywhere. */
interface TreeManifests {
  /** By path. */
  blobs: Map<string, string>;
  /** Whether a file of that name is anywhere in the tree. */
  has(name: string): boolean;
  holds: Holdings;
  /** Of any plain file in the tree. */
  entryOf(path: string): { blob: string; isExecutable: boolean } | undefined;
}

const STARTER =
  /^(\.git\w+|(README|LICEN[CS]E|AGENTS|CLAUDE|GEMINI)(\.\w+)?|(docs\/Team|\.agents|\.claude|\.codex)\/.*)$/i;
const DOCUMENT = /\.(md|rst|adoc|txt|svg|png)$/i;
const WANTED = [...LOCKFILES, ...MANIFESTS, ...INSTALL_SETTINGS, ...DETECTED_FROM].map((glob) =>
  glob.replace(/[.+]/g, "\\$&").replaceAll("*", "[^/\\t\\0]*"),
);
/** The end of an entry of `ls-tree -z`. In a large tree, one search of the listing is far quicker than a test of each. */
const WANTED_END = new RegExp(`[\\t/](?:${WANTED.join("|")})\\0`, "g");

let lastTree: { tree: string; manifests: Promise<TreeManifests> } | undefined;
/** `asked` has each file that detection looked for, with its blob. */
let lastToolchain: { key: string; asked: Map<string, string | undefined>; toolchain: Toolchain } | undefined;

function holdingsIn(listing: string): Holdings {
  let holds: Holdings = "nothing";
  for (const [, path = ""] of listing.matchAll(/\t([^\0]*)\0/g)) {
    if (STARTER.test(path)) continue;
    if (!DOCUMENT.test(path)) return "code";
    holds = "documents";
  }
  return holds;
}

async function listManifests(root: string, tree: string): Promise<TreeManifests> {
  const listing = await git(root, ["ls-tree", "-r", "-z", "--full-tree", tree]);
  const wanted = [...listing.matchAll(WANTED_END)]
    .map(({ index }) => listing.slice(listing.lastIndexOf("\0", index) + 1, listing.indexOf("\0", index)))
    .filter((entry) => entry.startsWith("100"));
  const blobs = new Map(wanted.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.split(/\s/)[2] ?? ""]));
  const names = new Set([...blobs.keys()].map((path) => basename(path)));
  const entryOf: TreeManifests["entryOf"] = (path) => {
    const at = listing.indexOf(`\t${path}\0`);
    const [mode, , blob = ""] = at < 0 ? [] : listing.slice(listing.lastIndexOf("\0", at) + 1, at).split(" ");
    return mode?.startsWith("100") ? { blob, isExecutable: mode === "100755" } : undefined;
  };
  return { blobs, has: (name) => names.has(name), holds: holdingsIn(listing), entryOf };
}

export function manifestsIn(root: string, tree: string): Promise<TreeManifests> {
  if (lastTree?.tree !== tree) {
    lastTree = { tree, manifests: listManifests(root, tree) };
    // A supervisor would otherwise meet the same failure for as long as the base stands still.
    lastTree.manifests.catch(() => {
      lastTree = undefined;
    });
  }
  return lastTree.manifests;
}

async function readBlobs(root: string, blobs: readonly string[]): Promise<string[]> {
  const mark = randomUUID();
  const all = await git(root, ["cat-file", `--batch=${mark}`], { input: blobs.map((blob) => `${blob}\n`).join("") });
  return all
    .split(`${mark}\n`)
    .slice(1)
    .map((text) => text.replace(/^\ufeff/, ""));
}

function matching(paths: readonly string[], globs: readonly string[]): string[] {
  const ignore = globs.flatMap((glob) => (glob.startsWith("!") ? glob.slice(1) : []));
  const matches = picomatch(
    globs.filter((glob) => !glob.startsWith("!")),
    { ignore },
  );
  return paths.filter((path) => matches(path));
}

/** A manifest that cannot be read calls for nothing; its own tool will say what is wrong with it. */
export function toolchainIn({ project, state }: Team, manifests: TreeManifests): Promise<Toolchain> {
  return toolchainAt(project.root, manifests, state.origin.folder);
}

export async function toolchainAt(
  root: string,
  { blobs, entryOf }: TreeManifests,
  folder?: string,
): Promise<Toolchain> {
  if (blobs.size === 0) return NO_TOOLCHAIN;
  const key = JSON.stringify([folder, ...blobs]);
  if (lastToolchain?.key === key && [...lastToolchain.asked].every(([path, blob]) => entryOf(path)?.blob === blob))
    return lastToolchain.toolchain;
  const { detectFrom } = await import("./detect.ts");
  const asked = new Map<string, string | undefined>();
  const blobOf = (path: string): string | undefined =>
    (asked.has(path) ? asked : asked.set(path, entryOf(path)?.blob)).get(path);
  const texts = new Map<string, string>();
  const isLikely = (path: string): boolean =>
    /(^|\/)package\.json$|workflows\//.test(path) || (!path.includes("/") && !/lock\b|go\.sum/.test(path));
  // Which scripts matter shows only in the files that call them, so detection runs again with those that it missed.
  const missed = new Set([...blobs].flatMap(([path, blob]) => (isLikely(path) ? blob : [])));
  const files: Manifests = {
    has: (path) => blobOf(path) !== undefined,
    isExecutable: (path) => entryOf(path)?.isExecutable === true,
    find: (globs) => matching([...blobs.keys()], globs),
    read(path) {
      const blob = blobOf(path);
      if (blob && !texts.has(blob)) missed.add(blob);
      return texts.get(blob ?? "") ?? "";
    },
  };
  try {
    for (;;) {
      const read = await readBlobs(root, [...missed]);
      for (const [at, blob] of [...missed].entries()) texts.set(blob, read[at] ?? "");
      missed.clear();
      const toolchain = detectFrom(files, folder);
      if (missed.size > 0) continue;
      lastToolchain = { key, asked, toolchain };
      return toolchain;
    }
  } catch (error) {
    if (error instanceof Failure) return NO_TOOLCHAIN;
    throw error;
  }
}

export async function holdingsOfBase({ project, base }: Team): Promise<Holdings> {
  const tip = await base.findTip();
  return tip ? (await manifestsIn(project.root, tip.tree)).holds : "nothing";
}
