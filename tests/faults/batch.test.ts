import { expect, test } from "vitest";
import { scripted } from "../agents/supervisor/scripted.ts";

test("of two tasks that pass alone, a batch lands only the first where they fail together", async () => {
  const project = await scripted({ work: "true" });
  for (const name of ["a.txt", "b.txt"])
    await project.pass(await project.submit({ [name]: "" }), { flags: ["--no-merge"] });
  await project.ok("gates", "add", "test", "--command", "test ! -e a.txt || test ! -e b.txt");

  await project.supervise(4);

  expect(project.git("ls-tree", "--name-only", "main", "a.txt", "b.txt")).toBe("a.txt");
  expect(project.events("task.returned")).toMatchObject([{ task: "T-0002", cause: "gate" }]);
});
