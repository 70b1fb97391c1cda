import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

test.each([true, false])(
  "a filter that fails (required: %s) leaves no worktree, and a whole one once it works",
  async (required) => {
    const project = await team({ files: { ".gitattributes": "*.bin filter=big\n", "model.bin": "data\n" } });
    const filter = { clean: "cat", smudge: `test -e '${project.folder}/installed' && cat`, required: String(required) };
    for (const [key, value] of Object.entries(filter)) project.git("config", `filter.big.${key}`, value);
    await project.ok("task", "add", "developer", "Work");
    const start = ["branch", "start", "T-0001", "--agent", "developer-1"];
    expect((await project.exits(2, ...start)).error.code).toBe("filter-failed");
    expect((await project.exits(1, "doctor")).checks).toContainEqual(
      expect.objectContaining({ name: "checkout", status: "fail" }),
    );
    expect(project.git("worktree", "list").split("\n")).toHaveLength(1);

    project.write(join(project.folder, "installed"), "");
    expect(project.read(join((await project.ok(...start)).task.worktree, "model.bin"))).toBe("data\n");
  },
);
