import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import picomatch from "picomatch";
import { Failure } from "../../failure.ts";
import type { Team } from "../../project/team.ts";
import { git } from "../../system/git/git.ts";
import { type Holdings, NO_TOOLCHAIN, type Toolchain } from "../../team/gates/setup.ts";
import { DETECTED_FROM, INSTALL_SETTINGS, LOCKFILES, MANIFESTS } from "./package-files.ts";

/** The manifests and lockfiles in a tree. They are read from git, since in a checkout they could be links that lead anywhere. */
export interface TreeManifests {
  /** By path. */
  blobs: Map<string, string>;
  /** Whether a file of that name is anywhere in the tree. */
  has(name: string): boolean;
  holds: Holdings;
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
let lastToolchain: { key: string; toolchain: Toolchain } | undefined;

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
  return { blobs, has: (name) => names.has(name), holds: holdingsIn(listing) };
}

export function manifestsIn(root: string, tree: string): Promise<TreeManifests> {
  if (lastTree?.tree !== tree) lastTree = { tree, manifests: listManifests(root, tree) };
  return lastTree.manifests;
}

/** A manifest that cannot be read calls for nothing; its own tool will say what is wrong with it. */
export async function toolchainIn(root: string, { blobs }: TreeManifests): Promise<Toolchain> {
  const read = [...blobs].filter(([path]) =>
    path.includes("/") ? path.endsWith("/package.json") : !/lock\b|go\.sum/.test(path) || path === "yarn.lock",
  );
  const key = JSON.stringify([...blobs]);
  if (read.length === 0) return NO_TOOLCHAIN;
  if (lastToolchain?.key === key) return lastToolchain.toolchain;
  const mark = randomUUID();
  const [{ detectFrom }, all] = await Promise.all([
    import("./detect.ts"),
    git(root, ["cat-file", `--batch=${mark}`], { input: `${read.map(([, blob]) => blob).join("\n")}\n` }),
  ]);
  const texts = new Map(all.split(`${mark}\n`).map((text, at) => [read[at - 1]?.[0], text.replace(/^\ufeff/, "")]));
  try {
    const toolchain = detectFrom({
      has: (name) => blobs.has(name),
      read: (name) => texts.get(name) ?? "",
      find: (globs) => {
        const ignore = globs.flatMap((glob) => (glob.startsWith("!") ? glob.slice(1) : []));
        const matches = picomatch(
          globs.filter((glob) => !glob.startsWith("!")),
          { ignore },
        );
        return [...blobs.keys()].filter((path) => matches(path));
      },
    });
    lastToolchain = { key, toolchain };
    return toolchain;
  } catch (error) {
    if (error instanceof Failure) return NO_TOOLCHAIN;
    throw error;
  }
}

export async function holdingsOfBase({ project, base }: Team): Promise<Holdings> {
  const tip = await base.findTip();
  return tip ? (await manifestsIn(project.root, tip.tree)).holds : "nothing";
}
