import type { Session } from "../../project/session.ts";
import { expandHome } from "../../system/files/home.ts";
import { gitList } from "../../system/git/git.ts";
import { decideCollision } from "../../team/lanes/outcome.ts";
import type { Task } from "../../team/tasks/task.ts";

const NAMES_ONLY = ["-z", "--name-only", "--no-renames", "--no-ext-diff", "--ignore-submodules=dirty"];

/** Every file that differs from where the branch began, committed or not. A worktree that is not there yet has none. */
async function touchedBy({ worktree = "", forks = [] }: Task): Promise<string[]> {
  const listings = [
    ["diff", ...NAMES_ONLY, "--merge-base", "--end-of-options", forks.at(-1) ?? "HEAD", "--"],
    ["ls-files", "-z", "--others", "--exclude-standard"],
  ];
  return (await Promise.all(listings.map((args) => gitList(expandHome(worktree), args).catch(() => [])))).flat();
}

export function liveTasks({ state, team }: Session): Task[] {
  return Object.values(state.lanes.running).flatMap(({ work, machine, task = "" }) =>
    work === "work" && machine === team.machine?.name && state.tasks.get(task)?.worktree
      ? (state.tasks.get(task) ?? [])
      : [],
  );
}

/** Tells each two lanes whose worktrees change the same files. */
export async function reportCollisions(session: Session): Promise<void> {
  const touched: { id: string; base?: string; paths: Set<string> }[] = [];
  for (const task of liveTasks(session))
    touched.push({ id: task.id, base: task.base, paths: new Set(await touchedBy(task)) });
  for (const [at, first] of touched.entries()) {
    for (const second of touched.slice(at + 1).filter(({ base }) => base === first.base)) {
      const shared = [...first.paths].filter((path) => second.paths.has(path)).slice(0, 100);
      const pair = [first.id, second.id] as const;
      await session.commitIfAny((turn) => decideCollision(turn, pair, shared));
    }
  }
}
