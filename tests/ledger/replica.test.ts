import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeRecord } from "../../engine/ledger/record.ts";
import { Replica } from "../../engine/ledger/replica.ts";
import { formatId } from "../../engine/team/ids.ts";
import { scratchStore } from "./scratch.ts";

const task = fc.integer({ min: 1, max: 6 }).map((number) => formatId("T", number));
const event = fc.oneof(
  fc.record({
    type: fc.constant("task.added"),
    task,
    role: fc.constant("developer"),
    title: fc.string({ unit: "grapheme" }),
    priority: fc.constant("P2"),
    deps: fc.constant([]),
    key: fc.constantFrom("a\tb", "é\n"),
  }),
  fc.record({ type: fc.constant("task.claimed"), task, lane: fc.constantFrom("developer-1", "developer-2") }),
  fc.record({ type: fc.constant("task.changed"), task, changes: fc.record({ body: fc.string() }) }),
  fc.record({
    type: fc.constant("task.closed"),
    task,
    status: fc.constant("dropped"),
    stranded: fc.array(task, { maxLength: 2 }),
  }),
);

const picture = ({ state }) =>
  JSON.parse(
    JSON.stringify([
      { ...state },
      ["T-0001", "T-0004", "Closed", 'key:"a\\tb"'].map((subject) => [
        state.past(subject),
        state.past(subject, 2),
        state.countPast(subject),
      ]),
    ]),
  );

test("wherever rival processes take their snapshots, the state is that of a plain replay", async () => {
  const steps = fc.array(fc.record({ events: fc.array(event, { minLength: 1, maxLength: 3 }), saver: fc.nat(4) }), {
    minLength: 5,
    maxLength: 20,
  });
  const property = fc.asyncProperty(steps, async (script) => {
    const { paths, store } = scratchStore();
    const [writer, ...rivals] = await Promise.all([0, 1, 2].map(() => Replica.open(store, paths.runtime)));
    for (const [at, { events, saver }] of script.entries()) {
      await store.append(writer.head, encodeRecord(writer.head, "ceo", at, events));
      await writer.catchUp();
      // A rival saves what it has, which is often older than the snapshot that it replaces.
      if (rivals[saver]?.head.seq > 0) rivals[saver].saveIfDue(0);
      await rivals[saver]?.catchUp();
    }
    const reopened = await Replica.open(store, paths.runtime);
    for (const replica of [reopened, ...rivals]) {
      await replica.catchUp();
      expect(picture(replica)).toEqual(picture(writer));
      replica.close();
    }
  });
  await fc.assert(property, { seed: 11, numRuns: 25 });
});
