import { resolve } from "node:path";
import { sha256 } from "../../digest.ts";
import { badInput, type Failure, refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { changesBetween } from "../../system/git/changes.ts";
import { changeOrigin, findRevision, type Revision } from "../../system/git/revisions.ts";
import { commitFlag, selfcheckCommand } from "../../team/tasks/next-step.ts";
import { type Assignment, isOwnWorktree, type Submission, type Task } from "../../team/tasks/task.ts";
import { some } from "../../text.ts";
import { requireNoMarkers, requireResolved } from "../branches/conflicts.ts";
import { strayPaths } from "../branches/stray-paths.ts";
import { requireNoNestedRepository } from "../branches/strays.ts";
import { ignoredFilesIn, uncommittedIn, worktreeOf } from "../branches/worktree.ts";
import { keepArtifacts } from "../checks/artifacts.ts";
import type { Evidence } from "../checks/evidence.ts";
import type { CheckPlace } from "../checks/runner.ts";
import { textOfArtifacts } from "./report.ts";

/** What is being submitted, and where its commands run. */
export interface Work {
  place: CheckPlace;
  submission: Omit<Submission, "note" | "runs">;
  strayPaths: string[];
  revision?: Revision;
  /** What git ignores there, for a worktree of the engine's. */
  ignored?: { built: string[]; written: string[] };
  /** The base has commits that the branch lacks. */
  behind?: boolean;
}

/** An artifact is named from the caller's folder, or from the top of the worktree. */
export function artifactPaths({ caller }: Session, names: readonly string[] = []): string[] {
  return [...names, ...names.map((name) => resolve(caller.cwd, name))];
}

export async function workOf(
  session: Session,
  task: Task & Assignment,
  { artifact = [], test }: { artifact?: string[]; test?: Evidence },
): Promise<Work> {
  const { team } = session;
  const needsTest = (): Failure => badInput("--test is required.", `Run \`${selfcheckCommand(task)}\`.`);
  if (task.report) {
    if (artifact.length === 0)
      throw badInput(`${task.id} ends in a report, so --artifact is required.`, `Run \`${selfcheckCommand(task)}\`.`);
  } else if (task.branch) {
    if (!test && artifact.length === 0) throw needsTest();
    const path = await worktreeOf(team, task);
    const [dirty, revision, base] = await Promise.all([
      uncommittedIn(path, artifactPaths(session, artifact)),
      findRevision(path, "HEAD"),
      session.base.tip(),
    ]);
    if (dirty.length > 0 || !revision) {
      await requireResolved(task.id, path);
      const hint = `Remove them, or ${commitFlag(task) ? "" : "commit them and "}run \`${selfcheckCommand(task)}\`.`;
      throw refusal("dirty-worktree", `The worktree of ${task.id} has uncommitted changes: ${some(dirty)}.`, hint);
    }
    const from = await changeOrigin(path, base.commit, revision.commit, task.forks ?? []);
    const changed = (await changesBetween(path, from, revision.commit)).map((change) => change.path);
    await Promise.all([requireNoMarkers(task.id, path, from), requireNoNestedRepository(path, from, revision.commit)]);
    // Such a task starts from a commit that has them.
    if (task.merges) await requireNoMarkers(task.id, path, base.commit, task.merges.paths);
    // A conflict over a deleted file has no markers, and may be resolved just as it stands.
    if (changed.length > 0 || task.merges) {
      if (!test) throw needsTest();
      return {
        place: { path, ...revision },
        revision,
        ignored: isOwnWorktree(path, task.id) ? await ignoredFilesIn(path) : undefined,
        behind: from !== base.commit,
        submission: { ...revision, from },
        strayPaths: strayPaths(task, changed),
      };
    }
    if (artifact.length === 0) {
      throw refusal(
        "no-change",
        `The branch of ${task.id} changes nothing.`,
        `Commit the work in ${path}, or submit a file with --artifact.`,
      );
    }
  } else if (artifact.length === 0) {
    const hint = `Run \`teamwork branch start --agent ${task.owner} --task ${task.id}\`, or submit a file with --artifact.`;
    throw refusal("no-branch", `${task.id} has no branch, so there is nothing to submit.`, hint);
  }
  const path = task.branch ? await worktreeOf(team, task) : team.project.checkout;
  const artifacts = await keepArtifacts(session, path, artifact);
  return {
    place: { path },
    submission: {
      artifacts,
      text: textOfArtifacts(team, artifacts),
      tree: sha256(artifacts.map((each) => each.sha256).join()),
    },
    strayPaths: [],
  };
}
