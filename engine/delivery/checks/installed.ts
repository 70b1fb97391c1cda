import { createHash } from "node:crypto";
import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type Preparation, TOOL_CACHE } from "../../team/gates/installed.ts";

/** Sums up the name, size and time of every file under these paths. It lists the tools' caches, and does not enter them. */
export function stampOf(checkout: string, paths: readonly string[]): NonNullable<Preparation["stamp"]> {
  const hash = createHash("sha256");
  const caches: string[] = [];
  const visit = (path: string): void => {
    if (path.endsWith("__pycache__")) return;
    if (TOOL_CACHE.test(path)) return void caches.push(path);
    const stat = lstatSync(join(checkout, path), { throwIfNoEntry: false });
    if (!stat?.isDirectory()) return void hash.update(`${path} ${stat?.size} ${stat?.mtimeMs} ${stat?.mode}\0`);
    for (const name of readdirSync(join(checkout, path)).sort()) visit(`${path}/${name}`);
  };
  for (const path of paths) visit(path.replace(/\/$/, ""));
  return { digest: hash.digest("hex"), caches };
}
