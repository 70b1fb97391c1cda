/** When a checkout that was set up before gives the same answer as a fresh clone. */

/** What a checkout was last set up for. */
export interface Preparation {
  /** Absent until a set-up has passed. */
  key?: string;
  /** The tree that the set-up, or the last rebuild, saw. */
  tree?: string;
  rebuilt?: boolean;
  /** A step of the project's own wrote among the packages, from files that nobody has named. */
  fitsOneTree?: boolean;
  /** The untracked paths that the set-up made. */
  made: string[];
  /** For the engine's own checkouts: a digest of all that is in those, and the tools' caches that were there from the start. */
  stamp?: { digest: string; caches: string[] };
}

/** Installed packages depend on the manifests. Anything else that a set-up makes may depend on any file. */
const INSTALLED =
  /(^|\/)(node_modules|\.?venv|vendor|\.bundle|\.yarn|\.husky\/_|__pycache__|[^/]+\.egg-info)\/$|(^|\/)(\.pnp\.\w+|[^/]*lock[^/]*)$/;

/** Where tools keep what they have worked out, among the installed packages. */
export const TOOL_CACHE = /(^|\/)node_modules\/\.(cache|tmp|vite|vite-temp|vitest)$/;

export function isInstalled(path: string): boolean {
  return INSTALLED.test(path);
}

export interface Wanted {
  key: string;
  tree?: string;
  canRebuild: boolean;
  /** Only a set-up of this very tree will do. */
  fromNothing: boolean;
}

/** `isIntact`: nothing that the set-up made has been added to, changed or removed. */
export function setUpNeeded(
  known: Preparation | undefined,
  isIntact: boolean,
  wanted: Wanted,
): "none" | "rebuild" | "all" {
  if (known?.key !== wanted.key || !isIntact) return "all";
  const isSameTree = known.tree === wanted.tree;
  if (wanted.fromNothing) return isSameTree && !known.rebuilt ? "none" : "all";
  if (isSameTree) return "none";
  if (known.fitsOneTree) return "all";
  if (wanted.canRebuild) return "rebuild";
  return known.made.every(isInstalled) ? "none" : "all";
}

/** Linked in, a dependency folder would make a workspace package load the main checkout's code. */
export const DEPENDENCY_FOLDERS = ["node_modules", ".venv", "venv", "vendor", "site-packages", ".yarn", ".pnpm-store"];
