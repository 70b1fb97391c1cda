import { expect, test } from "vitest";
import { scripted } from "./scripted.ts";

const plan = `teamwork gates add test --command 'test -e README.md'
teamwork criteria add "It is there" --owner developer --check "ls T-*.txt"
teamwork task add developer "Make it"; teamwork task add developer "Make more"`;

test("someone who built none of it uses it, with a script of their own, and what fails becomes a bug", async () => {
  const project = await scripted({
    plan,
    work: `teamwork global "The secret handshake is --fast" --pin
if [ $task = T-0003 ]; then echo "$packet" > "$notes/bug"; touch mended; teamwork commit --type fix --deliverable it --all
teamwork tests repro $task --pre-evidence 'test -e mended'; fi; deliver`,
    fix: `if echo "$packet" | grep -q 'Use it as the user would'; then
  echo "$packet" > "$notes/acceptance"; pwd > "$notes/folder"
  printf 'echo It jams. # unseen\\ntest -e mended\\n' > "$notes/try.sh"
  teamwork tests add --layer acceptance --script "$notes/try.sh" --command "sh $notes/try.sh"; rm "$notes/try.sh"
fi; packet=$(echo "$packet" | grep -v acceptance); prove`,
  });

  const { report } = await project.supervise(0, "Build a shop, with a till.");

  const note = (name) => project.read(`${project.notes}/${name}`);
  expect(note("acceptance")).toMatch(/round 2.*Build a shop, with a till\./s);
  expect(note("acceptance")).not.toMatch(/handshake|Done\./);
  expect(note("folder")).not.toContain(project.root);
  expect(note("bug")).toContain("It jams.");
  expect(note("bug")).not.toContain("unseen");
  expect(project.events("task.added")[2]).toMatchObject({ bug: true, brief: 1 });
  expect(report).toMatch(/acceptance of brief 1\): passes at.*\n.*`sh \.\/try\.sh`/);
  expect(project.git("ls-files")).not.toContain("try.sh");
  expect(report).toMatch(/try\.sh, which is not in the project:\s+```sh\s+echo It jams/);
  expect((await project.ok("usage")).byTask.map(({ name }) => name)).toContain("(acceptance)");
});

test("after three rounds that find a fault, the person is asked", async () => {
  const project = await scripted({
    plan,
    fix: `if echo "$packet" | grep -q 'Use it as the user would'; then teamwork task add developer "It jams"; else prove; fi`,
  });

  const { reasons } = await project.supervise(4, "Build a shop");

  expect(project.events("task.added").filter(({ title }) => title === "It jams")).toHaveLength(3);
  expect(reasons[0].message).toContain("has failed 3 rounds of acceptance");
  expect(reasons.find(({ code }) => code === "brief-unaccepted").lane).toBe("user");
});

test("the review of a brief's only task accepts it, and nobody else may", async () => {
  const project = await scripted({ review: "pass 'ls T-0001.txt'" });

  const { report } = await project.supervise(0, "Build a shop, with a till.");

  expect(project.events("test.added").filter(({ brief }) => brief)).toMatchObject([{ command: "ls T-0001.txt" }]);
  expect(report).toContain("acceptance of brief 1");
  const own = [
    "tests",
    "add",
    "--layer",
    "acceptance",
    "--brief",
    "1",
    "--command",
    "ls T-0001.txt",
    "--by",
    "developer-1",
  ];
  expect((await project.refused(...own)).code).toBe("own-work");
});

test("a run that the person's own edit holds up gives them their step, and no lane's", async () => {
  const project = await scripted({ work: "echo more >> README.md; deliver" });
  project.write("README.md", "Mine.\n");

  const { report } = await project.supervise(4, "Build a shop");

  expect(report).toMatch(/README\.md\. Commit or stash them\.\n {2}`teamwork run`/);
  expect(report).not.toMatch(/--by|teamwork verify/);
});
