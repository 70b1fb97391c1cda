import { expect } from "vitest";

/**
 * A lane that knows nothing of teamwork: it writes a file, and types the first command under its packet's "Finish with",
 * with the blanks filled in. A report names the reports and the reason that its packet held.
 */
const OBEY = `
echo "Found by $task" > "$task.md"
printf '%s\\n' "$packet" | sed -n 's/^  | \\(Found by.*\\)/Read: \\1/p; /Their reason/p' >> "$task.md"
finish`;

const FINISH = `finish() {
  printf '%s\\n' "$packet" | sed -n '/^## Finish with/,$s/^    \\(teamwork .*\\)/\\1/p' | head -n 1 |
    sed "s/<the report's file>/$task.md/; s/<a [^>]*>/grep -q Found $task.md/; s/<[^>]*>/Done./g" | sh
}`;

export const OBEDIENT = { work: FINISH + OBEY, review: `${FINISH}\nfinish`, plan: "exit 1", fix: "exit 1" };

/** `subjects` are the commits that should have landed, oldest first. The one checkout that checks run in stays. */
export async function expectNothingLeft(project, subjects = []) {
  expect(project.git("log", "--reverse", "--format=%s", "main").split("\n")).toEqual(["start", ...subjects]);
  expect(project.git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/teamwork")).toBe("refs/heads/main");
  const checkouts = project.git("worktree", "list", "--porcelain").match(/(?<=^worktree ).*/gm);
  expect(checkouts.slice(1).filter((path) => !path.endsWith("/Checkouts/Clean1"))).toEqual([]);
  expect(project.git("status", "--porcelain")).toBe("");
  expect(project.events("task.closed")).toHaveLength(project.events("task.added").length);
  expect((await project.ok("ask", "list")).questions).toEqual([]);
  expect(project.events("lane.started").filter(({ task }) => task === undefined)).toEqual([]);
}
