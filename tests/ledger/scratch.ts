import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { FileStore } from "../../engine/ledger/file-store.ts";
import { EMPTY, encodeRecord } from "../../engine/ledger/record.ts";
import { teamPaths } from "../../engine/project/paths.ts";

/** A file store with no project around it. */
export function scratchStore() {
  const root = mkdtempSync(join(process.env.TEAMWORK_TESTS_ROOT, "store-"));
  const paths = teamPaths({ root, gitDir: join(root, ".git") }, "Shop");
  return { paths, store: new FileStore(paths) };
}

export async function readAll(store, after = EMPTY) {
  const all = { records: [], head: after };
  for await (const { records, head } of store.read(after))
    Object.assign(all, { records: all.records.concat(records), head });
  return all;
}

/** Appends as a command does: whatever a repair needs first, then the events. */
export async function write(store, events, by = "ceo") {
  await store.requireUntouched();
  for (;;) {
    const repairs = await store.repair((await readAll(store)).head);
    const { head } = await readAll(store);
    if (await store.append(head, encodeRecord(head, by, Date.now(), [...repairs, ...events]))) return;
  }
}
