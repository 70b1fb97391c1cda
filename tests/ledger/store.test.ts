import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { build } from "rolldown";
import { expect, test } from "vitest";
import { encodeRecord, LedgerDamage } from "../../engine/ledger/record.ts";
import { readAll, scratchStore, write } from "./scratch.ts";

const note = (name) => [{ type: "note", name }];
const names = async (store) =>
  (await readAll(store)).records.flatMap(({ events }) => events.map((event) => event.name ?? event.how));

async function storeWith(...notes) {
  const scratch = scratchStore();
  for (const name of notes) await write(scratch.store, note(name));
  return scratch;
}

test("an append after a head that has moved on is lost, and changes nothing", async () => {
  const { store } = await storeWith("first");
  const { head } = await readAll(store);
  const [winner, loser] = [note("same"), note("same")].map((events) => encodeRecord(head, "ceo", 0, events));

  expect(await store.append(head, winner)).toBe(true);
  expect(await store.append(head, loser)).toBe(false);
  expect(await names(store)).toEqual(["first", "same"]);
});

test("with no lock, writers that are killed and paused lose no acknowledged record and never fork", async () => {
  const { paths, store } = await storeWith("first");
  const program = join(paths.runtime, "writer.mjs");
  await build({ input: join(import.meta.dirname, "writer.ts"), platform: "node", output: { file: program } });
  let printed = "";
  let complaints = "";
  let started = 0;
  const start = async () => {
    const child = spawn(process.execPath, [program, JSON.stringify(paths), `w${started++}`]);
    child.stdout.on("data", (chunk) => (printed += chunk));
    child.stderr.on("data", (chunk) => (complaints += chunk));
    const closed = once(child, "close");
    await Promise.race([once(child.stdout, "data"), closed]);
    return { child, closed };
  };
  const kill = ({ child, closed }) => child.kill("SIGKILL") && closed;

  const writers = await Promise.all([start(), start(), start()]);
  for (const [victim, pause] of fc.sample(fc.tuple(fc.nat(2), fc.boolean()), { seed: 7, numRuns: 24 })) {
    if (pause) {
      writers[victim].child.kill("SIGSTOP");
      await sleep(15);
      writers[victim].child.kill("SIGCONT");
    } else {
      await kill(writers[victim]);
      writers[victim] = await start();
    }
  }
  await Promise.all(writers.map(kill));
  await write(store, note("last"));

  expect(complaints).toBe("");
  const stored = (await names(store)).filter((name) => name !== "finished");
  const acknowledged = printed.trim().split("\n");
  expect(acknowledged.length).toBeGreaterThan(10);
  expect(new Set(stored).size).toBe(stored.length);
  expect(acknowledged.filter((name) => !stored.includes(name))).toEqual([]);
});

test("a last record cut at any byte is finished from its copy, or set aside where it was never acknowledged", async () => {
  const { paths, store } = await storeWith("first");
  const root = join(paths.tree, "../../../..");
  cpSync(root, `${root}-before`, { recursive: true });
  const start = readFileSync(paths.ledger).length;
  await write(store, note("second"));
  cpSync(root, `${root}-after`, { recursive: true });
  const whole = readFileSync(paths.ledger);

  for (let length = start + 1; length < whole.length; length += length < whole.length - 8 ? 7 : 1) {
    const onlyNewlineMissing = length === whole.length - 1;
    const expected = {
      after: ["first", "second", "finished", "third"],
      before: onlyNewlineMissing ? ["first", "second", "finished", "third"] : ["first", "set-aside", "third"],
    };
    for (const moment of ["before", "after"]) {
      rmSync(root, { recursive: true });
      cpSync(`${root}-${moment}`, root, { recursive: true });
      writeFileSync(paths.ledger, whole.subarray(0, length));
      await write(store, note("third"));
      expect(await names(store), `${moment} ${length}`).toEqual(expected[moment]);
    }
  }
});

test("a change to any one byte is caught", async () => {
  const { paths, store } = await storeWith("é one", "two");
  const whole = readFileSync(paths.ledger);
  for (let at = 0; at < whole.length; at++) {
    const changed = Buffer.from(whole);
    changed[at] ^= 1;
    writeFileSync(paths.ledger, changed);
    await expect(readAll(store), `byte ${at}`).rejects.toBeInstanceOf(LedgerDamage);
  }
});

test("a long unfinished line is covered whole and kept", async () => {
  const { paths, store } = await storeWith("first");
  appendFileSync(paths.ledger, "y".repeat(50_000));

  await write(store, note("second"));

  const { records, head } = await readAll(store);
  expect(readFileSync(paths.ledger).length).toBe(head.size);
  expect(readFileSync(join(paths.tree, records[1].events[0].keptAt), "utf8")).toBe("y".repeat(50_000));
});

test("a dead writer's pending line is finished first, past one that power loss emptied", async () => {
  const { paths, store } = await storeWith("first");
  const { head } = await readAll(store);
  mkdirSync(paths.pending, { recursive: true });
  writeFileSync(join(paths.pending, `At${head.size}Try0`), "");
  writeFileSync(join(paths.pending, `At${head.size}Try1`), encodeRecord(head, "dead", 0, note("pending")));

  expect(await store.append(head, encodeRecord(head, "ceo", 0, note("late")))).toBe(false);
  expect(await names(store)).toEqual(["first", "pending"]);
});

test("the last records are found from the end, whatever their sizes", async () => {
  const { store } = await storeWith("a", "b".repeat(400_000), "c", "d");
  const { records, head } = await readAll(store);
  for (const count of [1, 2, 3, 4, 9]) expect(await store.last(head, count)).toEqual(records.slice(-count));
});
