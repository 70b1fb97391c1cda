import { join } from "node:path";
import { expect, test } from "vitest";
import { looseRevision } from "../../../engine/system/git/loose.ts";
import { currentBranch, findRevision } from "../../../engine/system/git/revisions.ts";
import { repository } from "../../support/project.ts";

test("a revision read from git's files is the one that git names, and a packed one is still found", async () => {
  const project = repository();
  const cwd = join(project.folder, "linked");
  project.git("worktree", "add", "-qb", "team/work", cwd);
  const commit = project.commit({ "a.txt": "a" }, { cwd });
  const names = ["HEAD", "refs/heads/main", "refs/heads/team/work", commit];
  const named = names.map((name) => {
    const [commit, tree] = project.git("rev-parse", name, `${name}^{tree}`, { cwd }).split("\n");
    return { commit, tree };
  });

  expect(names.map((name) => looseRevision(cwd, name))).toEqual(named);
  for (const name of ["refs/heads/team", "refs/heads/../heads/main", named[0].tree])
    expect(await findRevision(cwd, name)).toBeUndefined();

  project.git("gc", "-q");

  expect(await Promise.all(names.map((name) => findRevision(cwd, name)))).toEqual(named);
  expect(await currentBranch(cwd)).toBe("team/work");
});
