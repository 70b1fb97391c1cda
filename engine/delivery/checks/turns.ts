import type { Session } from "../../project/session.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import type { Asking } from "../../team/checks/reuse.ts";

/**
 * Those who ask the same thing at once take turns, so that the first run answers the rest. No holder of a clean
 * checkout may call this, since the first may be waiting for one.
 */
export async function unlessKnown<T>(
  { team }: Session,
  hash: string,
  { fresh, since }: Asking,
  known: (asking: Asking) => T | undefined | Promise<T | undefined>,
  run: (asking: Asking) => Promise<T>,
): Promise<T> {
  if (fresh && since === undefined) return run({});
  const asking = { since: since ?? team.head.seq };
  return (
    (await known(asking)) ??
    withLock([team.paths.lock(`Asked${hash.slice(0, 16)}`)], PATIENT_MS, async () => {
      await team.refresh();
      return (await known(asking)) ?? run(asking);
    })
  );
}
