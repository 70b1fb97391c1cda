import { bestEffort } from "../system/files/write.ts";
import { evolveRecord, packingOf, type Slice } from "../team/slice.ts";
import { EMPTY, type Head, StaleCache } from "./record.ts";
import { Snapshot } from "./snapshot.ts";
import type { Store } from "./store.ts";

const SECTION = "state";

/** What an earlier fold left at `path`, unless that is damaged or belongs to another chain. */
async function savedFold(store: Store, path: string): Promise<{ head: Head; text: string } | undefined> {
  const snapshot = Snapshot.open(path);
  if (!snapshot) return undefined;
  try {
    const { head } = snapshot.header;
    return (await store.holds(head)) ? { head, text: snapshot.section(SECTION).toString() } : undefined;
  } catch (error) {
    if (error instanceof StaleCache) return undefined;
    throw error;
  } finally {
    snapshot.close();
  }
}

/**
 * Folds the whole ledger into a slice that the team's snapshot leaves out, so that no writer pays for it. The result is
 * kept at `path`, and the next call reads only the records that have come since.
 */
export async function foldLedger<S>(store: Store, slice: Slice<S>, path: string): Promise<S> {
  const { pack, unpack } = packingOf(slice);
  const saved = await savedFold(store, path);
  // Damage among the records that are skipped must be refused, as it is when they are read.
  if (saved) await store.requireUntouched();
  const state = saved ? unpack(saved.text) : slice.initial();
  let reached: Head | undefined;
  for await (const { records, head } of store.read(saved?.head ?? EMPTY)) {
    for (const record of records) evolveRecord(slice, state, record);
    reached = head;
  }
  if (reached) bestEffort(() => Snapshot.write(path, reached, {}, new Map([[SECTION, Buffer.from(pack(state))]])));
  return state;
}
