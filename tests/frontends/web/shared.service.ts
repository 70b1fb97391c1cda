import { once } from "node:events";
import { get } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { joined, sharedTeam } from "../../delivery/shared/clones.ts";
import { machine, until } from "../../delivery/shared/machines.ts";
import { Cluster } from "../../support/cluster.ts";
import { serve } from "./served.ts";

test("on PostgreSQL the board shows another machine's change, and its own actions reach that machine", async () => {
  const cluster = await Cluster.create();
  onTestFinished(() => cluster.remove());
  const here = await sharedTeam(cluster.database());
  const there = await joined(here);
  const { view, act, port, token } = await serve(here);
  const [changes] = await once(get(`http://127.0.0.1:${port}/api/changes?token=${token}`), "response");
  const shown = new Promise((resolve) => {
    changes.on("data", async () => (await view("board")).columns[0].total === 1 && resolve(changes.destroy()));
  });

  await there.ok("task", "add", "developer", "From afar");
  await shown;
  await act("task set", { task: "T-0001", priority: "P0" });

  expect((await there.ok("task", "show", "T-0001")).task.priority).toBe("P0");
  expect((await view("overview")).verdict).toBe("CONTINUE");
  expect((await view("ledger")).rows[0].entries[0].type).toBe("task.changed");
  expect((await view("verification")).intact).toBe(true);
});

test("the board shows the lane of a machine that has died as lost", async (context) => {
  const cluster = await Cluster.create();
  onTestFinished(() => cluster.remove());
  const here = await sharedTeam(cluster.database());
  const there = machine(await joined(here), context, { work: "reach working; await go" });
  const { view } = await serve(here);
  await there.ok("task", "add", "developer", "From afar");
  const supervisor = await there.supervise("developer-1");
  const isShown = (standing) => async () => (await view("lane", { id: "developer-1" })).now.standing === standing;
  await until(isShown("running"));

  await supervisor.die();
  cluster.sql(here.env.TEAMWORK_STORE, "UPDATE teamwork.supervisors SET until = until - interval '1 minute'");

  await until(isShown("lost"));
});
