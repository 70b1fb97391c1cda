import { once } from "node:events";
import { appendFileSync, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { encodeRecord } from "../../../engine/ledger/record.ts";
import { MIB } from "../../../engine/limits.ts";
import { teamPaths } from "../../../engine/project/paths.ts";
import { locateProject } from "../../../engine/system/git/locate.ts";
import { REPOSITORY, team } from "../../support/project.ts";

const MANIFEST = "docs/Team/AuditManifest.json";

test("a long ledger is audited and exported, but not with a forged record or manifest", async () => {
  const shop = await team();
  const ledger = shop.tree("Ledger.jsonl");
  await shop.ok("task", "add", "developer", "Honest");
  const head = { ...shop.records().at(-1), size: statSync(ledger).size };
  const filler = { type: "ledger.repaired", how: "set-aside", bytes: 0, padding: " ".repeat(9 * MIB) };
  appendFileSync(ledger, encodeRecord(head, "engine", Date.now(), [filler]));
  await shop.ok("task", "add", "developer", "honest!");
  expect((await shop.exits(1, "audit")).faults).toMatchObject([{ code: "task-duplicate" }]);

  const honest = shop.read(ledger);
  shop.write(ledger, honest.replace("Honest", "Forged"));
  await shop.ok("board");
  expect((await shop.exits(1, "audit")).faults).toMatchObject([{ code: "ledger-broken" }]);
  expect((await shop.refused("ledger", "export")).message).toMatch(/not intact/);
  expect(existsSync(join(shop.root, "docs"))).toBe(false);

  shop.write(ledger, honest);
  expect(await shop.ok("ledger", "export")).toMatchObject({ records: head.seq + 2 });
  expect(shop.read("docs/Team/Board.md")).toContain("honest!");

  shop.write(MANIFEST, JSON.stringify({ ...JSON.parse(shop.read(MANIFEST)), head: "f".repeat(64) }));
  expect((await shop.exits(1, "audit")).faults).toMatchObject([{ code: "ledger-broken" }]);
});

test("the thread gives the answer of `ledger verify`, so no command has to fall back on its own", async () => {
  const shop = await team();
  const { lock: _, ...paths } = teamPaths(locateProject(shop.root), "Shop");
  const workerData = { paths, cited: [] };
  const thread = new Worker(join(REPOSITORY, "dist/verify-thread.cjs"), { workerData, execArgv: [] });
  const [chain] = await once(thread, "message");
  expect({ ...chain, notes: [] }).toEqual(await shop.ok("ledger", "verify"));
});
