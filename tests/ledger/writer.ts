import { writeSync } from "node:fs";
import { FileStore } from "../../engine/ledger/file-store.ts";
import { EMPTY, encodeRecord } from "../../engine/ledger/record.ts";

/** Appends with no lock at all until it is killed, and prints each record that was acknowledged. */
const store = new FileStore(JSON.parse(process.argv[2]));
let head = EMPTY;
for (let number = 0; number < 100_000; ) {
  for await (const batch of store.read(head)) head = batch.head;
  const name = `${process.argv[3]}-${number}`;
  const events = [...(await store.repair(head)), { type: "note", name, filler: "x".repeat((number % 5) * 3000) }];
  if (!(await store.append(head, encodeRecord(head, "writer", Date.now(), events)))) continue;
  writeSync(1, `${name}\n`);
  number++;
}
