import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cannotAnswer, Failure } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import { fingerprintOf } from "../../project/fingerprint.ts";
import type { Session } from "../../project/session.ts";
import { readInside } from "../../system/files/inside.ts";
import { readInput } from "../../system/files/read.ts";
import { removeTree } from "../../system/files/write.ts";
import { git } from "../../system/git/git.ts";
import { findRevision, type Revision } from "../../system/git/revisions.ts";
import { maskText } from "../../system/secrets/mask.ts";
import { outcomeOf } from "../../team/checks/run.ts";
import {
  blockingAlerts,
  decideAlerts,
  decideOffBaseAlerts,
  decideSuppressed,
  isBlocking,
  openAlerts,
  scanKey,
} from "../../team/remote/alerts.ts";
import { type Alert, SECRET } from "../../team/remote/state.ts";
import { withCleanCheckout } from "../checks/clean-checkout.ts";
import { describeFailures } from "../checks/runner.ts";
import { alertsInSarif } from "./sarif/alerts.ts";
import { secretsInTree } from "./secret-scan.ts";

interface Scan {
  base: string;
  scanners: string[];
  /** The blocking alerts on the base. */
  open: Alert[];
  /** Where the checkout differs from the base: the blocking alerts that it adds, and the ids of those that it removes. */
  added?: Alert[];
  fixed?: string[];
}

/** Scanners commonly exit with 1 when they find something, so a failure counts as a reading only if it reports a finding. */
function runScanner(session: Session, name: string, revision: Revision): Promise<Alert[]> {
  return withCleanCheckout(session, revision, async (checkout) => {
    await checkout.requirePrepared();
    const folder = realpathSync(mkdtempSync(join(tmpdir(), "TeamworkScan")));
    const SARIF = join(folder, `${name}.sarif`);
    const hint = `Correct Scanners.${name} in Settings.json: it must write SARIF to the file named by $SARIF.`;
    try {
      const command = session.settings.Scanners[name] ?? "";
      const run = await checkout.run({ purpose: "scan", command }, { env: { SARIF }, writable: [folder] });
      const written = run.timedOut ? undefined : readInside(folder, SARIF, LIMITS.file.most + 1);
      const json = written && readInput(SARIF, LIMITS.file, written);
      const found = json ? alertsInSarif(json, name, checkout.path, hint) : undefined;
      if (found && (run.exit === 0 || found.length > 0))
        // A scanner may quote the secret that it found.
        return await Promise.all(
          found.filter(isBlocking).map(async (alert) => ({ ...alert, message: await maskText(alert.message) })),
        );
      const message = `unreadable: the scanner ${name} ${run.exit === 0 ? "wrote no SARIF" : `${outcomeOf(run)}, and reported nothing`}.`;
      throw cannotAnswer("unreadable", message, hint).with({ detail: describeFailures([run]) });
    } catch (error) {
      if (error instanceof Failure) error.message = await maskText(error.message);
      throw error;
    } finally {
      await removeTree(folder);
    }
  });
}

function readSource(session: Session, source: string, revision: Revision): Promise<Alert[]> {
  return source === SECRET
    ? secretsInTree(session.team.project.root, revision.tree)
    : runScanner(session, source, revision);
}

/** Brings the base's alerts up to date, and compares `subject` with the commit of the base that it was cut from. */
export async function scan(session: Session, subject: Revision | undefined, fresh: boolean): Promise<Scan> {
  const { root } = session.team.project;
  const base = await session.base.tip();
  const fingerprint = await fingerprintOf(root, base.commit);
  const scanners = [SECRET, ...Object.keys(session.settings.Scanners)];
  for (const source of scanners) {
    const key = scanKey(session, source, fingerprint);
    if (!fresh && session.state.alerts.read[source] === key) continue;
    const found = await readSource(session, source, base);
    await session.commit((turn) => [
      ...decideSuppressed(turn, source, found),
      ...decideAlerts(turn, source, found, key),
    ]);
  }
  const onBase = { base: base.commit, scanners, open: openAlerts(session.state) };
  if (!subject || subject.tree === base.tree) return onBase;

  const fork = (await findRevision(root, await git(root, ["merge-base", base.commit, subject.commit]))) ?? base;
  const [added, fixed]: [Alert[], string[]] = [[], []];
  for (const source of scanners) {
    const before =
      fork.tree === base.tree
        ? openAlerts(session.state, source)
        : blockingAlerts(session.state, await readSource(session, source, fork));
    const after = blockingAlerts(session.state, await readSource(session, source, subject));
    const [had, has] = [before, after].map((alerts) => new Set(alerts.map(({ id }) => id)));
    for (const alert of after) if (!had?.has(alert.id)) added.push(alert);
    for (const { id } of before) if (!has?.has(id)) fixed.push(id);
  }
  await session.commit((turn) => decideOffBaseAlerts(turn, added));
  return { ...onBase, added, fixed };
}
