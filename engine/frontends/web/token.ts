import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { TeamPaths } from "../../project/paths.ts";
import { readText } from "../../system/files/read.ts";

/** A team keeps its token, so that a bookmark outlasts the server. It lies in git's directory, which is never committed. */
export function boardToken(paths: TeamPaths, renew: boolean): string {
  const path = join(paths.supervisor, "BoardToken");
  const kept = readText(path) ?? "";
  if (!renew && /^[\da-f]{32}$/.test(kept)) return kept;
  const token = randomBytes(16).toString("hex");
  mkdirSync(paths.supervisor, { recursive: true });
  writeFileSync(path, token, { mode: 0o600 });
  return token;
}
