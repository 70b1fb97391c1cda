import { join } from "node:path";
import { stepsOnBase } from "../../delivery/checks/setup.ts";
import { stopFacts } from "../../delivery/loop/verdict.ts";
import { Failure } from "../../failure.ts";
import { inline, page } from "../../project/markdown/syntax.ts";
import { agentFolder } from "../../project/paths.ts";
import type { Session } from "../../project/session.ts";
import { audit } from "../../records/audit/audit.ts";
import { exportTeam, requireRoomForExport } from "../../records/audit/export.ts";
import { replaceFile } from "../../system/files/write.ts";
import { tryGit } from "../../system/git/git.ts";
import { decisionsOf } from "../../team/disputes/decisions.ts";
import { costText, duration, endedRuns, tokensText, totalOf } from "../../team/lanes/usage.ts";
import type { Reason } from "../../team/loop/reason.ts";
import { type LoweredBar, loweredBars } from "../../team/report/lowered.ts";
import type { ProofFacts } from "../../team/report/proofs.ts";
import { settingFor } from "../../team/sandbox/access.ts";
import { refusalsSince } from "../../team/sandbox/rules.ts";
import { closedTasks } from "../../team/tasks/lookup.ts";
import { count, indent, printable, short, some } from "../../text.ts";

export interface Written {
  report: string;
  path: string;
}

const MOST_ROWS = 40;

function bullets(items: readonly string[], most = MOST_ROWS): string {
  const rest = items.length > most ? [`and ${items.length - most} more`] : [];
  return [...items.slice(0, most), ...rest].map((item) => `- ${item}`).join("\n") || "Nothing.";
}

/** A command exactly as it stands, in a fence longer than any run of backticks that it holds. */
function code(command: string): string {
  const text = printable(command);
  const isBlock = text.includes("\n");
  const fence = "`".repeat(Math.max(isBlock ? 3 : 1, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
  if (isBlock) return `\n${indent(`${fence}sh\n${text}\n${fence}`)}`;
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `\`${text}\``;
}

/** When the work that a report covers began. */
function beginning({ state: { briefs } }: Session): string {
  return briefs.reportedUpTo === 0 ? "" : (briefs.list.find(({ seq }) => seq > briefs.reportedUpTo)?.at ?? "");
}

function costOf({ state }: Session, since: string): string {
  const total = totalOf(endedRuns(state).filter(({ at }) => at >= since));
  return `${count(total.runs, "lane run")}, ${duration(total.ms)} of agent time. Tokens: ${tokensText(total)}. Cost: ${costText(total)}. \`teamwork usage\` has the detail.`;
}

function save({ team }: Session, name: string, report: string): Written {
  const path = join(team.paths.tree, agentFolder("ceo"), "Reports", name);
  replaceFile(path, report);
  return { report, path };
}

/** How to run the project, as far as its manifest or README says. */
async function howToRun({ team, base, state }: Session): Promise<string[]> {
  const show = (path: string) => tryGit(team.project.root, ["show", `refs/heads/${base.name}:${path}`]);
  const [manifest, readme] = await Promise.all([show("package.json"), show("README.md")]);
  return [
    `The work is on ${inline(base.name)} in ${inline(team.project.root)}${readme.ok ? "; README.md describes it" : ""}.`,
    ...(await stepsOnBase(team)).map((step) => `Set up: ${code(step)}`),
    ...(/"start"\s*:/.test(manifest.stdout) ? ["Start: `npm start`"] : []),
    ...state.gates.list.map(({ name, command }) => `Gate ${inline(name)}: ${code(command)}`),
  ];
}

function loweredLine({ message, command }: LoweredBar): string {
  return `${inline(message)}${command ? `: ${code(command)}` : "."}`;
}

function proofLines({ id, text, summary, by, runs }: ProofFacts): string {
  const commands = runs.map(({ run, command }) => `\n  - ${run}: ${code(command).replaceAll("\n", "\n  ")}`);
  return `${id} (${inline(text, 200)}): ${summary}${by ? `; run by ${by}` : ""}.${commands.join("")}`;
}

/** What sandboxes refused. With nothing to say, the section is left out. */
function refused({ state }: Session, since: string): string[] {
  const refusals = refusalsSince(state, since).map(({ access, met, allowed }) => {
    const answer =
      allowed === undefined
        ? `To allow it, add it to ${settingFor(access)} in Settings.json.`
        : `You said ${allowed ? "yes" : "no"}.`;
    return `${code(access.replace("<home>", "~"))}, met by ${some(met)}. ${answer}`;
  });
  return refusals.length > 0 ? ["## Refused by the sandbox", bullets(refusals)] : [];
}

/** Exports and audits the team's records, and says what was delivered since the work began. */
export async function stopReport(session: Session, limits: readonly string[], exports: boolean): Promise<Written> {
  const { state } = session;
  const since = beginning(session);
  const exporting = exports && requireRoomForExport(session.team).then(() => exportTeam(session, { commit: true }));
  const exported = await Promise.resolve(exporting).then(
    () => (exports ? ["The team's records are in docs/Team, in a commit of their own."] : []),
    (error) =>
      error instanceof Failure
        ? [`The export in docs/Team is not committed: ${inline(error.message)}`]
        : Promise.reject(error),
  );
  const { faults } = await audit(session);
  const { lowered, proofs } = await stopFacts(session, true);
  const reverted = lowered.flatMap(({ kind, subject }) => (kind === "reverted" ? subject : []));
  const delivered = closedTasks(state).flatMap(({ seq, event }) => {
    const isProved = event.how === "landed" || event.how === "accepted";
    return seq > state.briefs.reportedUpTo && isProved && !reverted.includes(event.task) ? event : [];
  });
  const caveats = [
    ...exported,
    ...decisionsOf(state)
      .filter(({ at }) => at >= since)
      .map(({ text }) => `Decided without you: ${inline(text, 200)}`),
    ...limits.map((limit) => inline(limit)),
    "What is proved is that the commands above pass; the agents chose those commands.",
  ];
  const report = page(
    `STOP: ${inline(state.briefs.list.at(-1)?.text ?? state.origin.name, 100)}`,
    "## Look at this first",
    bullets(
      [...faults.map(({ message }) => `Audit fault: ${inline(message, 200)}`), ...lowered.map(loweredLine)],
      Infinity,
    ),
    ...refused(session, since),
    "## Delivered",
    bullets(
      delivered.map(
        ({ task, title, mergeCommit, owner, reviewedBy = [] }) =>
          `${task} ${inline(title, 100)} (${[mergeCommit && short(mergeCommit), `by ${owner}`, reviewedBy.length > 0 && `passed by ${reviewedBy.join(" and ")}`].filter(Boolean).join(", ")})`,
      ),
    ),
    "## How to run it",
    bullets(await howToRun(session)),
    "## Evidence",
    bullets(proofs.map(proofLines), Infinity),
    "## Limits",
    bullets(caveats),
    "## Cost",
    costOf(session, since),
  );
  return save(session, `Report${state.briefs.list.length}.md`, report);
}

/** For whoever comes back to a run that could not finish. */
export function pauseNote(session: Session, why: string, reasons: readonly Reason[]): Written {
  const since = beginning(session);
  const lowered = loweredBars(session.state).map(loweredLine);
  const note = page(
    "Not finished",
    `${inline(why)} All work is kept; \`teamwork run\` carries on, and counts its caps afresh.`,
    "## What is left",
    bullets(reasons.map(({ message, fix }) => `${inline(message, 400)}\n  ${code(fix)}`)),
    ...(lowered.length > 0 ? ["## What has lowered the bar so far", bullets(lowered, Infinity)] : []),
    ...refused(session, since),
    "## Cost so far",
    costOf(session, since),
  );
  return save(session, "Note.md", note);
}
