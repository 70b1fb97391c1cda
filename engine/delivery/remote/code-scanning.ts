import { cannotAnswer, Failure } from "../../failure.ts";
import { fingerprintOf } from "../../project/fingerprint.ts";
import type { Session } from "../../project/session.ts";
import { maskText } from "../../system/secrets/mask.ts";
import {
  decideAlerts,
  decideAlertTasks,
  decideDismiss,
  isBlocking,
  openAlerts,
  sourceOf,
  staleScanners,
} from "../../team/remote/alerts.ts";
import { FORGE } from "../../team/remote/state.ts";
import { some } from "../../text.ts";
import type { Forge } from "./forge/forge.ts";
import { fileOwners } from "./owners.ts";
import { Remote } from "./remote.ts";

const NO_SCANNING = ["no-remote", "no-host", "no-code-scanning"];

async function scanningForge(session: Session): Promise<{ name: string } & NonNullable<Forge["scanning"]>> {
  const { name, scanning } = (await Remote.open(session)).forge();
  if (scanning) return { name, ...scanning };
  throw cannotAnswer(
    "no-code-scanning",
    `${name} has no code scanning.`,
    "Add Scanners to Settings.json, and run `teamwork scan`.",
  );
}

/** Records the forge's open alerts. Where there is no forge to ask, the project's own scanners stand in for it. */
export async function readForgeAlerts(session: Session): Promise<{ source: string; lesser: number }> {
  const forge = await scanningForge(session).catch((error) => {
    if (error instanceof Failure && NO_SCANNING.includes(error.code)) return error;
    throw error;
  });
  const scanners = Object.keys(session.settings.Scanners);
  if (forge instanceof Failure) {
    if (scanners.length === 0) throw cannotAnswer("unreadable", `unreadable: ${forge.message}`, forge.hint);
    await requireFreshScans(session);
    return { source: some(scanners), lesser: 0 };
  }
  const found = await forge.alerts(session.base.name);
  await session.commit((turn) => decideAlerts(turn, FORGE, found));
  await requireFreshScans(session);
  return { source: forge.name, lesser: found.filter((alert) => !isBlocking(alert)).length };
}

/** Having no open alert counts as a pass only if every scanner has scanned the current base. */
async function requireFreshScans(session: Session): Promise<void> {
  const { root } = session.team.project;
  const { base } = session;
  if (openAlerts(session.state).length > 0) return;
  const stale = staleScanners(session, await fingerprintOf(root, (await base.tip()).commit));
  if (stale.length > 0)
    throw cannotAnswer(
      "unreadable",
      `unreadable: ${base.name}, as it is now, has not been scanned by ${some(stale)}.`,
      "Run `teamwork scan`.",
    );
}

/** Files a task for each open alert that never had one, and gives the new tasks. */
export async function fileAlertTasks(session: Session): Promise<string[]> {
  const { root } = session.team.project;
  const owners = await fileOwners(root, (await session.base.tip()).commit);
  const { events } = await session.decide((turn) => decideAlertTasks(turn, owners));
  return events.map(({ task }) => task);
}

/** The forge's own alert is dismissed there first, or the next reading would open it again. */
export async function dismiss(session: Session, id: string, reason: string): Promise<void> {
  const events = decideDismiss(session.turn(), id, reason);
  if (sourceOf(id) === FORGE)
    await (await scanningForge(session)).dismiss(id.slice(FORGE.length + 1), await maskText(reason));
  await session.commit(() => events);
}
