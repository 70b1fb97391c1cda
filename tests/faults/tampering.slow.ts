import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { advanceKnownHead } from "../../engine/ledger/known-head.ts";
import { LedgerDamage } from "../../engine/ledger/record.ts";
import { restoreLedger } from "../../engine/ledger/restore.ts";
import { readAll, scratchStore, write } from "../ledger/scratch.ts";
import { type Project, team } from "../support/project.ts";
import { COPY, EVERY_FAULT, heeding, linesOf, rehash, rewrite } from "./aftermath.ts";

/** Returns what puts the folders back as they are now. */
function keep(...folders) {
  for (const folder of folders) cpSync(folder, `${folder}.kept`, { recursive: true });
  return () => {
    for (const folder of folders) {
      rmSync(folder, { recursive: true });
      cpSync(`${folder}.kept`, folder, { recursive: true });
    }
  };
}

describe("bytes", { timeout: 600_000 }, () => {
  const note = (name) => [{ type: "note", name }];
  const names = async (store) =>
    (await readAll(store)).records.flatMap(({ events }) => events.flatMap(({ name }) => name ?? []));

  test.each([true, false])(
    "a last record cut at each byte is whole or gone (acknowledged: %s)",
    async (acknowledged) => {
      const { paths, store } = scratchStore();
      await write(store, note("first"));
      const start = readFileSync(paths.ledger).length;
      const folders = [paths.tree, dirname(paths.ledgerCopy)];
      const before = acknowledged ? undefined : keep(...folders);
      await write(store, note("é second"));
      const reset = before ?? keep(...folders);
      const whole = readFileSync(paths.ledger);

      for (let length = start + 1; length < whole.length; length++) {
        reset();
        writeFileSync(paths.ledger, whole.subarray(0, length));
        await write(store, note("third"));
        const kept = acknowledged || length === whole.length - 1;
        expect(await names(store), `${length}`).toEqual(kept ? ["first", "é second", "third"] : ["first", "third"]);
      }
    },
  );

  test("each byte that is changed, zeroed, made a line end or taken out stops writes, and restore mends it", async () => {
    const { paths, store } = scratchStore();
    for (const name of ["é one", "two"]) await write(store, note(name));
    const reset = keep(paths.tree, dirname(paths.ledgerCopy));
    const whole = readFileSync(paths.ledger);

    for (const [at, byte] of whole.entries()) {
      // With only its last newline gone, the ledger has an unfinished line, as above.
      const instead =
        at === whole.length - 1 ? [[byte ^ 1], [0]] : [[byte ^ 1], [0], byte === 10 ? [13, 10] : [10], []];
      for (const bytes of EVERY_FAULT ? instead : [instead[at % instead.length]]) {
        reset();
        writeFileSync(paths.ledger, Buffer.concat([whole.subarray(0, at), Buffer.from(bytes), whole.subarray(at + 1)]));
        await expect(write(store, note("no")), `byte ${at} to ${bytes}`).rejects.toBeInstanceOf(LedgerDamage);
        restoreLedger(paths, { cited: [], usedIds: [] }, "ceo");
        expect(await names(store), `byte ${at} to ${bytes}`).toEqual(["é one", "two"]);
      }
    }
  });
});

describe("lines", () => {
  const WRITE = ["task", "add", "developer", "Next"];
  const VERIFY = ["ledger", "verify"];
  let project: Project;
  let original: string[];
  let reset: () => void;
  beforeAll(async () => {
    project = await team({ agents: "ceo,developer,reviewer" });
    await project.ok("task", "add", "developer", "One");
    await project.land({ "a.txt": "a" });
    await project.ok("task", "add", "developer", "Last");
    original = linesOf(project);
    reset = keep(join(project.root, ".pi"), join(project.root, ".git/Teamwork"));
  });

  const PLACES = {
    ledger: (lines) => rewrite(project, lines),
    copy: (lines) => rewrite(project, lines, COPY),
    "a write": () => project.ok(...WRITE),
    head(lines) {
      rmSync(project.tree("Head"), { recursive: true });
      const size = Buffer.byteLength(`${lines.join("\n")}\n`);
      advanceKnownHead(project.tree("Head"), { seq: lines.length, hash: JSON.parse(lines.at(-1)).hash, size });
    },
  };

  /** Does the harm, and then what the product says to, until the ledger verifies and takes a write. */
  async function recover(lines, places, first) {
    reset();
    for (const place of places) await PLACES[place](lines);
    const hinted = await heeding(project, first);
    await project.ok(...(first === WRITE ? VERIFY : WRITE));
    const whole = original.every((line, at) => linesOf(project)[at] === line);
    const gaps = project.events("ledger.gap").length;
    expect(hinted[0]).toBe("ledger restore");
    expect(hinted.length - 1, "a loss is accepted only in so many words").toBe(gaps);
    return { whole, gaps };
  }

  const HARMS = {
    dropped: (at) => original.toSpliced(at, 1),
    repeated: (at) => original.toSpliced(at, 0, original[at]),
    swapped: (at) => original.with(at, original.at(at - 1)).with(at - 1, original[at]),
  };

  test.each(Object.keys(HARMS))("any line %s stops writes, and the hint brings every record back", async (harm) => {
    for (const at of EVERY_FAULT ? original.keys() : [0, 4, original.length - 1])
      expect(await recover(HARMS[harm](at), ["ledger"], WRITE), `line ${at + 1}`).toEqual({ whole: true, gaps: 0 });
  });

  test.each(Object.keys(HARMS))("a line %s in the copy too is a loss that has to be accepted", async (harm) => {
    for (const at of EVERY_FAULT ? [2, 4, original.length - 2] : [2])
      expect((await recover(HARMS[harm](at), ["ledger", "copy"], WRITE)).gaps, `line ${at + 1}`).toBe(1);
  });

  const FORGERIES = {
    "a changed title": () => original.map((line) => line.replace('"One"', '"Won"')),
    "a changed first record": () => original.map((line) => line.replace('"name":"Shop"', '"name":"Shoq"')),
    "a record left out": () => original.toSpliced(1, 1),
  };

  test.each(Object.keys(FORGERIES))("%s, rehashed under a trailer, is undone or goes on record", async (forgery) => {
    const forged = rehash(FORGERIES[forgery]());

    expect(await recover(forged, ["ledger"], WRITE)).toEqual({ whole: true, gaps: 0 });
    expect(await recover(forged, ["ledger", "head"], VERIFY)).toEqual({ whole: true, gaps: 1 });
    expect(await recover(forged, ["ledger", "head", "a write"], VERIFY)).toEqual({ whole: true, gaps: 1 });
    expect(await recover(forged, ["ledger", "copy"], WRITE)).toEqual({ whole: false, gaps: 1 });
    expect(await recover(forged, ["ledger", "copy", "head"], VERIFY)).toEqual({ whole: false, gaps: 1 });
  });
});
