import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { EMPTY, encodeRecord } from "../../engine/ledger/record.ts";
import { readAll, write } from "./scratch.ts";

const note = (name) => [{ type: "note", name }];
const names = async (store) => (await readAll(store)).records.map(({ events }) => events.at(-1).name);

/** What every store must do. `empty` gives a new ledger: its `paths`, and `open` for each writer's own store. */
export function keepsTheContract(empty) {
  test("lines come back byte for byte, whatever they hold", async () => {
    const { open, paths } = await empty();
    const store = open();
    const texts = ["plain", "'); DROP TABLE x; -- \\ $$ \0 \n é 🎉 \ud800", "x".repeat(3_000_000), "last"];
    const lines = [];
    for (const text of texts) {
      const { head } = await readAll(store);
      lines.push(encodeRecord(head, "ceo", 0, note(text)));
      expect(await store.append(head, lines.at(-1))).toBe(true);
    }
    expect(await names(open())).toEqual(texts);
    expect(readFileSync(paths.ledger).equals(Buffer.concat(lines))).toBe(true);
  });

  test("of equal appends after one head exactly one wins, and a late one changes nothing", async () => {
    const { open } = await empty();
    await write(open(), note("first"));
    const { head } = await readAll(open());
    const append = () => open().append(head, encodeRecord(head, "ceo", 0, note("same")));

    expect((await Promise.all(Array.from({ length: 8 }, append))).filter(Boolean)).toHaveLength(1);
    expect(await append()).toBe(false);
    expect(await names(open())).toEqual(["first", "same"]);
  });

  test("racing writers each get every record in once", async () => {
    const { open } = await empty();
    const wanted = [..."abcd"].map((writer) => [1, 2, 3, 4, 5].map((number) => writer + number));
    await Promise.all(
      wanted.map(async (own) => {
        const store = open();
        for (const name of own) await write(store, note(name));
      }),
    );
    expect((await names(open())).sort()).toEqual(wanted.flat());
  });

  test("it reads on from a head, gives the last records, and knows its own heads", async () => {
    const store = (await empty()).open();
    await write(store, note("a"));
    const { head: early } = await readAll(store);
    for (const name of "bc") await write(store, note(name));
    const { records, head } = await readAll(store);

    expect((await readAll(store, early)).records).toEqual(records.slice(1));
    expect((await readAll(store, head)).records).toEqual([]);
    for (const count of [1, 2, 9]) expect(await store.last(head, count)).toEqual(records.slice(-count));
    expect(await store.holds(early)).toBe(true);
    expect(await store.holds({ ...early, hash: EMPTY.hash })).toBe(false);
    expect(Math.abs(store.now() - Date.now())).toBeLessThan(60_000);
  });

  test("a watcher hears of another writer's record", async () => {
    const { open } = await empty();
    const store = open();
    await write(store, note("first"));
    let seen = [];
    const stop = store.watch(async () => {
      seen = await names(store);
    });
    await write(open(), note("second"));
    await vi.waitFor(() => expect(seen).toContain("second"), 20_000);
    await write(open(), note("third"));
    await vi.waitFor(() => expect(seen).toContain("third"), 20_000);
    stop();
  });

  test("two teams do not see each other", async () => {
    const [one, other] = [(await empty()).open(), (await empty()).open()];
    await write(one, note("one"));
    await write(other, note("other"));
    expect([await names(one), await names(other)]).toEqual([["one"], ["other"]]);
  });
}
