import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** A file that ships in this package, whether the code runs from `dist/` or from source. */
export function packageFile(...parts: string[]): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, "templates")) && folder !== dirname(folder)) folder = dirname(folder);
  return join(folder, ...parts);
}

/** The arguments that make Node start this same engine. */
export function engineEntry(): string {
  return packageFile("dist", "teamwork.cjs");
}
