import { expect, test } from "vitest";
import { shop } from "./shop.ts";

const statuses = async (project) => (await project.ok("brief", "list")).briefs.map(({ status }) => status);

test("a brief's work lands on its own branch, and the user's checkout is left alone", async () => {
  const project = await shop();
  const before = project.git("rev-parse", "HEAD");
  project.write("README.md", "My draft\n");

  await project.finish("a.txt", { branch: "feature/a" });

  expect([project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")]).toEqual([before, " M README.md"]);
  expect(project.git("diff", "--name-only", "main", "feature/a")).toBe("a.txt");
  await project.ok("loop");
  for (const [exit, name] of [
    [2, "a..b"],
    [2, "--force"],
    [2, "origin/main"],
    [2, "teamwork/Shop/T-0009"],
    [1, "feature/a/b"],
    [1, "mine"],
  ]) {
    project.git("branch", "-f", "mine");
    await project.exits(exit, "brief", "add", "More", `--branch=${name}`);
  }
  expect(await statuses(project)).toHaveLength(1);
});
