import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { expectSeen, inBoxes } from "../../sandbox/boxed.ts";
import { Cluster } from "../../support/cluster.ts";
import { joined, sharedTeam } from "../shared/clones.ts";
import { enlarge, FILES, installing, LARGE_INSTALL, stepsFor, stock } from "./stocked.ts";

test("in a sandbox the planner's install reaches the first task, without what the planner did to it", async () => {
  const Setup = `${LARGE_INSTALL} && echo "$XDG_CACHE_HOME" > store`;
  const project = inBoxes(enlarge(await installing({ Setup }, { agents: "ceo,developer,reviewer" })), "bubblewrap", {
    plan: `see planner 'echo spoilt > node_modules/yarn.lock'
      teamwork gates add test --command 'test -e .git'
      teamwork criteria add "It is there" --owner developer --check "ls T-0001.txt"
      teamwork task add developer "Make it"`,
    work: `see own 'test "$(node_modules/where) $(cat node_modules/store)" = "$PWD $XDG_CACHE_HOME"'
      see intact 'cmp yarn.lock node_modules/yarn.lock'
      see spares 'ls ../../Spares/*'
      deliver`,
  });

  await project.supervise(0, { brief: "Build a shop" });

  expectSeen(project, { planner: true, own: true, intact: true, spares: false });
  const forked = project.events("task.branched")[0].fork;
  const onFork = project.events("run.recorded").filter((run) => run.purpose === "setup" && run.commit === forked);
  expect(onFork.filter(({ task }) => task === "T-0001")).toEqual([]);
  expect(stock(project)).toMatchObject({ worktrees: 1, copies: 1 });
});

test("on a shared team each machine keeps spares of its own, and a landing elsewhere clears the worktree", async () => {
  const cluster = await Cluster.create();
  onTestFinished(() => cluster.remove());
  const first = enlarge(await sharedTeam(cluster.database(), { files: FILES }));
  first.git("push", "-q");
  first.configure({ Worktree: { Setup: LARGE_INSTALL, Rebuild: "true" } });
  await first.ok("sync");
  const second = await joined(first);
  const submitted = await first.submit({ "b.txt": "b\n" });
  await second.pass(submitted);
  await expect.poll(() => stock(first), { timeout: 60_000 }).toEqual({ worktrees: 2, copies: 2, passing: 0 });

  const next = await first.begin();

  expect([stepsFor(first, next), first.read(join(next.worktree, "b.txt"))]).toEqual([["true"], "b\n"]);
  expect(first.git("worktree", "list")).not.toContain(submitted.worktree);
});
