import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Project, REPOSITORY } from "../support/project.ts";

const fixture = (name) => readFileSync(join(REPOSITORY, "tests/fixtures/format-1", name), "utf8");

/** The project, team and worktrees that version 0.1.0 left. `format-1.test.ts` says how they were made. */
export function releasedTeam() {
  const project = new Project();
  project.git("init", "-q", "--initial-branch=main");
  execFileSync("git", ["fast-import", "--quiet"], {
    cwd: project.root,
    env: project.env,
    input: fixture("git.fast-export"),
  });
  project.git("reset", "-q", "--hard");

  const files = Object.entries(JSON.parse(fixture("files.json")));
  for (const [name, text] of files) {
    const path = join(project.folder, name);
    if (name.endsWith("/")) mkdirSync(path, { recursive: true });
    // Only git's links between a repository and its worktrees hold a whole path.
    else
      project.write(
        path,
        text.replace(/(?<=^|^gitdir: )\/tmp(?=\/)/, () => project.folder),
      );
  }
  // An index is binary, so each worktree's is made from its commit.
  for (const [name] of files.filter(([each]) => each.endsWith("/.git")))
    project.git("reset", "-q", { cwd: join(project.folder, dirname(name)) });
  return project;
}
