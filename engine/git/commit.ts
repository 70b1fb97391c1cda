import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Failure, refusal } from "../failure.ts";
import type { Project } from "../project/locate.ts";
import { withConfinedHooks } from "./confined.ts";
import { type GitResult, tryGit } from "./git.ts";

/** Git would otherwise make up an identity from the user and host names. */
const NO_GUESSING = ["-c", "user.useConfigOnly=true"];

export async function missingIdentity(cwd: string): Promise<Failure | undefined> {
  const known = await Promise.all(
    ["AUTHOR", "COMMITTER"].map((who) => tryGit(cwd, [...NO_GUESSING, "var", `GIT_${who}_IDENT`])),
  );
  if (known.every(({ ok }) => ok)) return undefined;
  const hint = 'Run `git config --global user.name "<name>"` and `git config --global user.email "<address>"`.';
  return refusal("no-identity", "git has no identity to commit with.", hint);
}

/** The hooks that the user's own commits run. A relative `core.hooksPath` is often untracked, so it is the main checkout's. */
export async function hooksFolder(project: Project): Promise<string> {
  const { stdout } = await tryGit(project.root, [
    "config",
    "--show-scope",
    "--type=path",
    "--get-all",
    "core.hooksPath",
  ]);
  // The last line is the engine's own override, which switches hooks off.
  const configured = stdout
    .trimEnd()
    .split("\n")
    .at(-2)
    ?.replace(/^\w+\t/, "");
  const folder = configured === undefined ? join(project.gitDir, "hooks") : resolve(project.root, configured);
  return configured !== "" && existsSync(folder) ? folder : "/dev/null";
}

/** Commits with the user's identity and hooks. With `paths`, only those are committed, whatever else is staged. */
export async function commitWithHooks(
  project: Project,
  checkout: string,
  message: string,
  options: { paths?: readonly string[]; env?: NodeJS.ProcessEnv; empty?: boolean } = {},
): Promise<GitResult> {
  const only = options.paths ? ["--only", "--", ...options.paths] : [];
  const args = [
    ...NO_GUESSING,
    // Moving the base sees to housekeeping, which a sandboxed lane could not do.
    ...["-c", "maintenance.auto=false"],
    "commit",
    "--quiet",
    "--cleanup=whitespace",
    "--file=-",
    ...(options.empty ? ["--allow-empty"] : []),
    ...only,
  ];
  const result = await withConfinedHooks(project, checkout, await hooksFolder(project), (hooks) =>
    tryGit(checkout, args, { input: message, env: options.env, hooks }),
  );
  const objection = result.ok ? undefined : await missingIdentity(checkout);
  if (objection) throw objection;
  return result;
}
