import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { parseAddress } from "../../engine/ledger/postgres/address.ts";
import { Connection } from "../../engine/ledger/postgres/connection.ts";
import { PostgresStore } from "../../engine/ledger/postgres/store.ts";
import { enrol, openAt } from "../../engine/ledger/postgres/teams.ts";
import { EMPTY, encodeRecord } from "../../engine/ledger/record.ts";
import { relayTo } from "../delivery/shared/relay.ts";
import { Cluster } from "../support/cluster.ts";
import { keepsTheContract } from "./contract.ts";
import { readAll, scratchStore, write } from "./scratch.ts";

let cluster: Cluster;
let url: string;
const opened = [];
beforeAll(async () => {
  cluster = await Cluster.create();
  url = cluster.database();
});
afterEach(() => {
  for (const each of opened.splice(0)) each.close();
});
afterAll(() => cluster.remove());

const closing = (thing) => opened.push(thing) && thing;
const note = (name) => [{ type: "note", name }];

async function empty() {
  const { paths } = scratchStore();
  const connection = closing(new Connection(parseAddress(url)));
  const { id } = await enrol(connection, { ledgerId: paths.tree, name: "Shop", rootCommit: "" });
  await openAt(connection, id, EMPTY);
  return { paths, open: (at = url) => closing(new PostgresStore(parseAddress(at), paths.tree, paths)) };
}

keepsTheContract(empty);

test("an append whose answer is lost is recognised, and not repeated", async () => {
  const relay = closing(await relayTo(url));
  const store = (await empty()).open(relay.url);
  relay.loseAnswer = { to: /INSERT/, leaving: "open" };

  expect(await store.append(EMPTY, encodeRecord(EMPTY, "ceo", 0, note("once")))).toBe(true);
  expect(relay.loseAnswer).toBeUndefined();
  expect((await readAll(store)).records).toHaveLength(1);
});

test("a watcher catches up on what was written while it was cut off", async () => {
  const relay = closing(await relayTo(url));
  const { open } = await empty();
  const onChange = vi.fn();
  closing({ close: open(relay.url).watch(onChange) });
  await vi.waitFor(() => expect(onChange).toHaveBeenCalledOnce(), 20_000);
  relay.set("cut");
  await write(open(), note("missed"));
  relay.set("open");

  await vi.waitFor(() => expect(onChange).toHaveBeenCalledTimes(2), 20_000);
});

test("a writer that stalls in its turn loses it, and then its race", async () => {
  const { open } = await empty();
  const exclusively = (store, then) =>
    store.exclusively(async (news) => {
      for await (const _ of news(EMPTY));
      await then?.();
      return store.append(EMPTY, encodeRecord(EMPTY, "ceo", 0, note("mine")));
    });
  let overtook = false;

  expect(await exclusively(open(), async () => (overtook = await exclusively(open())))).toBe(false);
  expect(overtook).toBe(true);
});

test("the clock is the database's, whatever this machine's says", async () => {
  const store = (await empty()).open();
  const real = Date.now();
  const skews = [vi.spyOn(Date, "now").mockReturnValue(0), vi.spyOn(performance, "now").mockReturnValue(1e9)];
  await readAll(store);
  const told = store.now();
  for (const skew of skews) skew.mockRestore();

  expect(Math.abs(told - real)).toBeLessThan(60_000);
});
