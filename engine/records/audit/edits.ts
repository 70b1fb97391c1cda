import { isRejection } from "../../project/edits/listing.ts";
import { viewsOf } from "../../project/markdown/catalog.ts";
import { isUnedited } from "../../project/markdown/frame.ts";
import type { Session } from "../../project/session.ts";
import { readRange } from "../../system/files/read.ts";
import type { AuditFault } from "../../team/audit/faults.ts";
import { HAND } from "../../team/edits/state.ts";
import { oneLine } from "../../text.ts";

/**
 * The hand edits that the next write would reject, found without recording anything. Each is judged alone, so one
 * that needs another edit to be taken in first is a fault until `sync` has done that.
 */
export async function unsyncedEditFaults(session: Session): Promise<AuditFault[]> {
  const { state, settings, team } = session;
  const faults: AuditFault[] = [];
  for (const view of viewsOf(state)) {
    const file = readRange(`${team.paths.tree}/${view.path}`, 0);
    if (file.length === 0 || isUnedited(file)) continue;
    const { findEdits } = await import("../../project/edits/find.ts");
    for (const { line, decide } of await findEdits(view, file, { state, settings, seq: team.head.seq })) {
      try {
        decide(session.turn(HAND));
      } catch (error) {
        if (!isRejection(error)) throw error;
        const subject = `${view.path}:${line.number}`;
        const message = `${subject} has a hand edit that will be rejected: "${oneLine(line.text, 120)}". ${error.message}`;
        faults.push({ code: "edit-rejected", subject, message, fix: "teamwork sync" });
      }
    }
  }
  return faults;
}
