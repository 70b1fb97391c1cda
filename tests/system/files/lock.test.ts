import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { tryLock } from "../../../engine/system/files/lock.ts";

const inSeconds = (time) => new Date(Math.floor(time.getTime() / 1000) * 1000);

test.each([
  ["on a whole second", 0, false],
  ["within a second", 400, false],
  ["on a disk that keeps whole seconds", 400, true],
])("a lock taken %s is kept through its heartbeats", (_, milliseconds, coarse) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "lock-"));
  vi.useFakeTimers({ now: Date.UTC(2030, 0, 1) + milliseconds });
  const { utimesSync } = fs;
  if (coarse) {
    vi.spyOn(fs, "utimesSync").mockImplementation((file, _, time) =>
      utimesSync(file, inSeconds(time), inSeconds(time)),
    );
    syncBuiltinESMExports();
  }
  const lock = path.join(folder, "Lock");
  const onLost = vi.fn();
  const release = tryLock(lock, 5000, { update: 1250, onLost });
  onTestFinished(() => {
    release();
    vi.useRealTimers();
    vi.restoreAllMocks();
    syncBuiltinESMExports();
    fs.rmSync(folder, { recursive: true });
  });
  expect(fs.statSync(lock).mtime.getTime()).toBeLessThanOrEqual(Date.now());
  if (coarse) expect(fs.statSync(lock).mtime.getMilliseconds()).toBe(0);
  vi.advanceTimersByTime(20_000);
  expect(onLost).not.toHaveBeenCalled();
  expect(tryLock(lock, 5000)).toBeUndefined();
});
