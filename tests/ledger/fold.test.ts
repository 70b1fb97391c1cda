import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { foldLedger } from "../../engine/ledger/fold.ts";
import { EMPTY, encodeRecord, headAfter } from "../../engine/ledger/record.ts";
import { Tally, tally } from "../../engine/team/audit/stats.ts";
import { MINUTE, NOON } from "../support/memory-team.ts";
import { readAll, scratchStore } from "./scratch.ts";

const [lane, reviewer] = ["developer-1", "reviewer-1"];
const [a, b] = ["T-0001", "T-0002"].map((task) => (type, more) => ({ type, task, ...more }));
const HISTORY = [
  [lane, reviewer].map((instance) => ({ type: "instance.joined", instance })),
  [a("task.added"), b("task.added")],
  [a("task.claimed", { lane }), b("task.claimed", { lane })],
  [a("task.submitted")],
  [a("review.claimed", { reviewer })],
  [a("review.ruled", { reviewer, result: "fail" }), a("task.returned")],
  [a("task.submitted"), b("task.closed", { status: "dropped" })],
  [a("review.ruled", { reviewer, result: "fail" })],
  [a("task.closed", { status: "done", owner: lane })],
  [{ type: "instance.retired", instance: lane }],
];
const LATER = NOON + 999 * MINUTE;

function ledger() {
  const { paths, store } = scratchStore();
  const cache = join(paths.runtime, "Stats");
  let head = EMPTY;
  return {
    paths,
    store,
    cache,
    async append(records, minutesApart = 1) {
      for (const events of records) {
        const line = encodeRecord(head, "ceo", NOON + head.seq * minutesApart * MINUTE, events);
        await store.append(head, line);
        head = headAfter(head, line);
      }
    },
    folded: async () => (await foldLedger(store, tally, cache)).read(LATER),
    async replayed() {
      const whole = new Tally();
      for (const record of (await readAll(store)).records) whole.add(record);
      return whole.read(LATER);
    },
  };
}

test("stats carried on after every record are those of the whole ledger, and only that record is read", async () => {
  const { store, append, folded, replayed } = ledger();
  const read = vi.spyOn(store, "read");
  for (const [seq, events] of HISTORY.entries()) {
    await append([events]);
    const expected = await replayed();
    read.mockClear();
    expect(await folded()).toEqual(expected);
    expect(read.mock.calls).toMatchObject([[{ seq }]]);
  }
});

const edit = (path, from, to) => {
  const text = readFileSync(path, "utf8");
  expect(text).toContain(from);
  writeFileSync(path, text.replace(from, to));
};

test.each([
  ["deleted", (cache) => rmSync(cache)],
  ["emptied", (cache) => writeFileSync(cache, "")],
  ["cut short", (cache) => writeFileSync(cache, readFileSync(cache).subarray(0, -9))],
  ["changed in a total", (cache) => edit(cache, '"reworked":1', '"reworked":7')],
  ["changed in its head", (cache) => edit(cache, '"seq":7', '"seq":6')],
  [
    "of another chain",
    async (cache) => {
      const other = ledger();
      await other.append(HISTORY.slice(0, 7), 5);
      await other.folded();
      writeFileSync(cache, readFileSync(other.cache));
    },
  ],
])("saved totals that are %s change no figure", async (_, spoil) => {
  const { cache, append, folded, replayed } = ledger();
  await append(HISTORY.slice(0, 7));
  await folded();
  await append(HISTORY.slice(7));
  await spoil(cache);
  expect(await folded()).toEqual(await replayed());
});

test("a record that was changed behind the saved totals is still refused", async () => {
  const { paths, append, folded } = ledger();
  await append(HISTORY);
  await folded();
  edit(paths.ledger, "task.claimed", "task.blocked");
  // A change within one tick of the disk's clock leaves the file's times as they were.
  rmSync(paths.ledgerStamp);
  await expect(folded()).rejects.toMatchObject({ code: "ledger-damaged" });
});
