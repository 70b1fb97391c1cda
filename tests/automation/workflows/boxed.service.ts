import { expect, test } from "vitest";
import { BACKENDS, inBoxes } from "../../sandbox/boxed.ts";
import { team } from "../../support/project.ts";
import { expectNothingLeft, OBEDIENT } from "./lanes.ts";

test("in a sandbox, feature's plan reaches its builder, and the base is shipped", async () => {
  const shop = inBoxes(await team({ agents: "ceo,architect,developer,reviewer" }), BACKENDS[0], OBEDIENT);
  await shop.ok("gates", "add", "test", "--command", "test -e README.md");
  shop.git("init", "--quiet", "--bare", "../remote.git");
  shop.git("remote", "add", "origin", "../remote.git");
  await shop.exits(4, "workflow", "run", "feature", "--vars", '{"goal":"Tips","mode":"auto"}');

  await shop.supervise(4);

  expect((await shop.ok("answer", "W-0001", "4")).run.note, shop.logs()).toBe("Failure class none, score 4 of 5");
  expect(shop.read("T-0002.md")).toMatch("Read: Found by T-0001");
  expect(shop.git("ls-remote", "origin")).toContain(shop.git("rev-parse", "main"));
  await expectNothingLeft(shop, ["feat: tips"]);
});
