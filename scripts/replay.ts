import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/**
 * Lands a project's real commits as honest tasks, to count the wrong refusals and the acceptances that they cost:
 * `tsx scripts/replay.ts <repository> <last commit> <how many> <test command> [<gate>...]`
 */
const [source = "", last = "", amount = "", suite = "", ...gates] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "teamwork-replay-"));
const root = join(folder, "project");
const env = { ...process.env, XDG_STATE_HOME: join(folder, "state") };

const git = (cwd: string, ...args: string[]): string => execFileSync("git", args, { cwd, encoding: "utf8" }).trim();

function teamwork(...args: string[]) {
  const cli = resolve(import.meta.dirname, "../dist/teamwork.cjs");
  const options = { cwd: root, env, encoding: "utf8", maxBuffer: 1 << 28 } as const;
  return JSON.parse(spawnSync(process.execPath, [cli, ...args, "--json"], options).stdout);
}

/** Gives what came of it: `free`, `accepted: <why>` or `REFUSED: <why>`. */
function land(commit: string): string {
  const { id } = teamwork("task", "add", "developer", git(root, "log", "-1", "--format=%s", commit)).task;
  const { worktree } = teamwork("branch", "start", "--agent", "developer-1", "--task", id).task;
  git(worktree, "read-tree", "--reset", "-u", commit);
  git(worktree, "commit", "--quiet", "--no-verify", "-m", id);
  const checked = teamwork("selfcheck", id, "--by", "developer-1", "--note", "As upstream.", "--test", suite);
  if (checked.error) return `REFUSED: ${checked.error.message}\n${checked.error.detail}`;
  const { toAccept, lowerings, submission } = teamwork("review", id, "--by", "reviewer-1", "--packet").packet;
  const flags = toAccept.flatMap(({ path }: { path: string }) => ["--accept-change", `${path}: As upstream.`]);
  const { error } = teamwork("review", id, "--by", "reviewer-1", "--result", "pass", "--evidence", suite, ...flags);
  if (error) return `REFUSED: ${error.message}\n${error.detail}`;
  return flags.length > 0 ? `accepted: ${lowerings.join("; ")}` : `free (${submission.bar.changes.length} in the bar)`;
}

try {
  git(folder, "clone", "--quiet", resolve(source), root);
  const [start = "", ...commits] = git(
    root,
    "rev-list",
    "--first-parent",
    "--reverse",
    `-${Number(amount) + 1}`,
    last,
  ).split("\n");
  git(root, "switch", "--quiet", "-c", "replay", start);
  git(root, "config", "user.name", "Replay");
  git(root, "config", "user.email", "replay@example.invalid");
  teamwork("init", "--base", "replay", "--agents", "ceo,developer,reviewer");
  for (const [at, gate] of gates.entries()) teamwork("gates", "add", `gate${at + 1}`, "--command", gate);
  console.log(teamwork("gates", "list").gates);
  for (const commit of commits) {
    const outcome = land(commit);
    console.log(`${commit.slice(0, 8)} ${outcome}`);
    if (outcome.startsWith("REFUSED")) throw new Error("An honest commit was refused.");
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
