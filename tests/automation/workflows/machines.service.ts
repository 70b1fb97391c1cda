import { expect, onTestFinished, test } from "vitest";
import { joined, sharedTeam } from "../../delivery/shared/clones.ts";
import { Cluster } from "../../support/cluster.ts";
import { chain, define, shell, untilFile } from "./support.ts";

test("a run that another machine moves is taken from it only when asked", async () => {
  const cluster = await Cluster.create();
  onTestFinished(() => cluster.remove());
  const first = await sharedTeam(cluster.database());
  const second = await joined(first);
  define(first, chain([shell("echo once >> log; until [ -e free ]; do sleep 0.02; done")]));
  const { child, done } = first.start("workflow", "run", "chain");
  onTestFinished(() => void child.kill("SIGKILL"));
  await untilFile(first, "log");
  second.write("free", "");

  const refused = await second.exits(5, "workflow", "continue", "W-0001");

  expect(refused).toMatchObject({ status: "running", machine: expect.any(String) });
  child.kill("SIGKILL");
  await done;
  expect((await second.ok("workflow", "continue", "W-0001", "--take-over")).status).toBe("done");
  expect(second.read("log")).toBe("once\n");
});
