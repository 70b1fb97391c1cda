import * as z from "zod/mini";
import { passOrFail, tipAbout } from "../delivery/checks/text.ts";
import type { Session } from "../project/session.ts";
import type { Revision } from "../system/git/revisions.ts";
import { alertLine } from "../team/remote/alerts.ts";
import type { Alert } from "../team/remote/state.ts";
import { count, lines, short, some } from "../text.ts";
import { command, f } from "./core/command.ts";
import { pagedLines } from "./parts/paged-text.ts";

export const loadCodeScanning = () => import("../delivery/remote/code-scanning.ts");
export const commitFlag = () => f.flag("file one P0 task for each open alert that never had one");

export function alertLines(alerts: readonly Alert[], limit?: number): string[] {
  return pagedLines(alerts, limit, (alert) => `  ${alertLine(alert)}`);
}

export function filedLine(noun: string, open: readonly Alert[], filed?: readonly string[]): string | false {
  if (open.length === 0) return false;
  if (!filed) return `\`teamwork ${noun} --commit\` files a task for each.`;
  return `${filed.length > 0 ? `Filed ${some(filed)}` : "Each has had its task"}. An alert stays open until it is fixed, or the security auditor runs \`teamwork ${noun} dismiss <id> --reason "<why>"\`.`;
}

async function revisionToScan(task: string | undefined, { team }: Session): Promise<Revision | undefined> {
  return (await import("../delivery/branches/worktree.ts")).workingCopyOf(team, task);
}

command({
  name: "scan",
  summary: "Run the secret scan and the configured scanners on the base, and show what this checkout adds to it",
  access: { effect: "runs", who: "anyone", from: "box" },
  args: ["task"],
  input: () => ({
    task: f.optional(f.task("compare this task's worktree")),
    brief: f.brief("scan this brief's branch"),
    commit: commitFlag(),
    limit: f.limit(),
  }),
  isCheck: true,
  about: async ({ task }, session) =>
    JSON.stringify([await tipAbout({}, session), (await revisionToScan(task, session))?.tree]),
  async run({ task: named, commit }, session) {
    const task = named ?? session.taskHere()?.id;
    // For a task only the added alerts matter, so the base's last scan will do. Otherwise scan the base again, since
    // the scanners' own rules may have changed.
    const { scan } = await import("../delivery/remote/scan.ts");
    const result = await scan(session, await revisionToScan(named, session), task === undefined);
    const filed = commit ? await (await loadCodeScanning()).fileAlertTasks(session) : undefined;
    return { passed: !result.added?.length && (task !== undefined || result.open.length === 0), ...result, filed };
  },
  exit: passOrFail,
  text: ({ base, scanners, open, added, fixed = [], filed }, { limit }) =>
    lines(
      `${count(open.length, "blocking alert")} open on the base at ${short(base)}; ran ${some(scanners, 10)}.`,
      alertLines(open, limit),
      filedLine("scan", open, filed),
      added && [`This checkout adds ${added.length}, and fixes ${fixed.length}.`, ...alertLines(added, limit)],
    ),
});

function dismiss(noun: string): void {
  command({
    name: `${noun} dismiss`,
    summary: "Dismiss an alert, with a reason (security auditor only)",
    access: { effect: "changes", who: "anyone", from: "box" },
    args: ["alert"],
    input: () => ({
      alert: f
        .text("its id, or its number on the host")
        .check(z.regex(/^([a-z][a-z\d-]*-[\da-f]+|\d+)$/, "expected an alert's id, such as host-12")),
      reason: f.text("why it need not be fixed"),
    }),
    async run({ alert, reason }, session) {
      const id = alert.replace(/^(?=\d+$)/, "host-");
      await (await loadCodeScanning()).dismiss(session, id, reason);
      return { dismissed: id };
    },
    text: ({ dismissed }) => `Dismissed ${dismissed}.`,
  });
}

dismiss("code-scanning");

dismiss("scan");
