import { join } from "node:path";
import { upstreamRef } from "../../delivery/branches/names.ts";
import { planSetup } from "../../delivery/checks/setup.ts";
import { stopFacts } from "../../delivery/loop/verdict.ts";
import { escapeMarkup, inline, page, quote } from "../../project/markdown/syntax.ts";
import { agentFolder } from "../../project/paths.ts";
import type { Session } from "../../project/session.ts";
import { replaceFile } from "../../system/files/write.ts";
import { changesBetween } from "../../system/git/changes.ts";
import { tryGit } from "../../system/git/git.ts";
import { mergeBase } from "../../system/git/revisions.ts";
import type { BriefBranch } from "../../team/briefs/branches.ts";
import { heldPlans } from "../../team/briefs/plan.ts";
import { reportedUpTo } from "../../team/briefs/rules.ts";
import { basesInPlay, branchOn, briefsOn, isOn } from "../../team/briefs/scope.ts";
import { briefOfTask } from "../../team/briefs/state.ts";
import { decisionsOf } from "../../team/disputes/decisions.ts";
import { dayOneOf } from "../../team/gates/day-one.ts";
import type { LaneEnd } from "../../team/lanes/state.ts";
import { costText, duration, endedRuns, tokensText, totalOf } from "../../team/lanes/usage.ts";
import type { Reason } from "../../team/loop/reason.ts";
import { answerCommand } from "../../team/person/open-questions.ts";
import { optionLines } from "../../team/person/questions.ts";
import { USER } from "../../team/person/state.ts";
import { type LoweredBar, loweredBars } from "../../team/report/lowered.ts";
import type { ProofFacts } from "../../team/report/proofs.ts";
import { settingFor } from "../../team/sandbox/access.ts";
import { refusalsSince } from "../../team/sandbox/rules.ts";
import type { EndCause } from "../../team/supervisor/ending.ts";
import { closedTasks } from "../../team/tasks/lookup.ts";
import { ENGINE } from "../../team/turn.ts";
import { runAsking } from "../../team/workflows/lookup.ts";
import { count, indent, lines, oneLine, printable, short, shownWord, some } from "../../text.ts";
import { audit } from "../audit/audit.ts";

export interface Written {
  report: string;
  path: string;
}

const MOST_ROWS = 40;
const MOST_BRIEF_CHARS = 3000;
const MOST_SCRIPT_CHARS = 1500;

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

/** A message of the engine's, whose commands are in backticks. */
function prose(message: string, width?: number): string {
  const parts = oneLine(message, width).split(/`([^`]+)`/);
  return parts.map((part, at) => (at % 2 === 1 ? code(part) : escapeMarkup(part))).join("");
}

/** When the work that a report covers began. */
function beginning(session: Session): string {
  const since = reportedUpTo(session.turn(ENGINE));
  return since === 0 ? "" : (session.state.briefs.list.find(({ seq }) => seq > since)?.at ?? "");
}

function costOf({ state }: Session, counts: (run: LaneEnd & { at: string }) => boolean): string {
  const total = totalOf(endedRuns(state).filter(counts));
  return `${count(total.runs, "lane run")}, ${duration(total.ms)} of agent time. Tokens: ${tokensText(total)}. Cost: ${costText(total)}. \`teamwork usage\` has the detail.`;
}

/** Of a brief; or with none, the note of the last run that had no report to give. */
export function reportPath({ team }: Session, brief?: number): string {
  return join(team.paths.tree, agentFolder("ceo"), "Reports", brief === undefined ? "Note.md" : `Report${brief}.md`);
}

function save(session: Session, brief: number | undefined, report: string): Written {
  const path = reportPath(session, brief);
  replaceFile(path, report);
  return { report, path };
}

/** How to run the project, as far as its manifest or README says. */
async function howToRun({ team, base, state }: Session, where: string): Promise<string[]> {
  const show = (path: string) => tryGit(team.project.root, ["show", `refs/heads/${base.name}:${path}`]);
  const [manifest, readme] = await Promise.all([show("package.json"), show("README.md")]);
  return [
    `The work is on ${inline(base.name)}${where}${readme.ok ? "; README.md describes it" : ""}.`,
    ...(await planSetup(team, (await base.tip()).tree)).setup.map((step) => `Set up: ${code(step)}`),
    ...(/"start"\s*:/.test(manifest.stdout) && !state.origin.folder ? ["Start: `npm start`"] : []),
    ...state.gates.list.map(({ name, command }) => `Gate ${inline(name)}: ${code(command)}`),
  ];
}

function loweredLine({ message, command }: LoweredBar): string {
  return command ? `${inline(message)}: ${code(command)}` : inline(message).replace(/(?<![.!?…])$/, ".");
}

function proofLines({ id, text, summary, by, runs, script }: ProofFacts): string {
  const item = (name: string, shown: string): string => `\n  - ${name}: ${code(shown).replaceAll("\n", "\n  ")}`;
  const commands = runs.map(({ run, command }) => item(run, command));
  if (script) {
    const cut = script.contents.length > MOST_SCRIPT_CHARS ? "…" : "";
    const shown = script.contents.slice(0, MOST_SCRIPT_CHARS).trimEnd() + cut;
    commands.push(item(`${inline(script.path)}, which is not in the project`, shown));
  }
  return `${id} (${inline(text, 200)}): ${summary}${by ? `; run by ${by}` : ""}.${commands.join("")}`;
}

/** The checks of earlier briefs grow in number with each, and would hide what proves this one. */
function evidenceLines(proofs: readonly ProofFacts[]): string[] {
  const earlier = proofs.flatMap(({ id, regression }) => (regression ? id : []));
  const own = proofs.filter(({ regression }) => !regression).map(proofLines);
  return earlier.length > 0 ? [...own, `The checks of earlier work pass here too: ${some(earlier, MOST_ROWS)}.`] : own;
}

/** What sandboxes refused. With nothing to say, the section is left out. */
function refused({ state }: Session, since: string): string[] {
  const refusals = refusalsSince(state, since).map(({ access, met, allowed }) => {
    const answer =
      allowed === undefined
        ? `To allow it, run ${code(`teamwork answer ${shownWord(access.replace("<home>", "~"))} yes`)}, or add it to ${settingFor(access)} in Settings.json.`
        : `You said ${allowed ? "yes" : "no"}.`;
    return `${code(access.replace("<home>", "~"))}, met by ${some(met)}. ${answer}`;
  });
  return refusals.length > 0 ? ["## Refused by the sandbox", bullets(refusals)] : [];
}

/** The files that a brief's own branch changes, against what it would be merged into. */
async function changedFiles({ team, base }: Session, { from, wantsPull }: BriefBranch): Promise<string[]> {
  const { root } = team.project;
  const { commit } = await base.tip();
  const fork = await mergeBase(root, commit, wantsPull ? upstreamRef(team, from) : `refs/heads/${from}`);
  const changes = fork ? await changesBetween(root, fork, commit) : [];
  return changes.map(
    ({ path, kind, added, removed }) =>
      `${code(oneLine(path))} ${kind === "changed" ? "" : `${kind}, `}+${added} -${removed}`,
  );
}

/** What the reader on this machine is told, and a pull request's readers are not. */
interface Private {
  limits: readonly string[];
  faults: readonly string[];
}

async function sections(session: Session, own?: Private): Promise<string[]> {
  const { state, team, base } = session;
  const turn = session.turn(ENGINE);
  const [since, branch] = [beginning(session), branchOn(turn)];
  const { lowered, proofs } = await stopFacts(session, true, { base: base.name });
  const reverted = lowered.flatMap(({ kind, subject }) => (kind === "reverted" ? subject : []));
  const delivered = closedTasks(state).flatMap(({ seq, event }) => {
    const isProved = event.how === "landed" || event.how === "accepted";
    const isOurs = (briefOfTask(state.briefs, event, seq)?.base ?? session.settings.Base) === base.name;
    return seq > reportedUpTo(turn) && isProved && isOurs && !event.reverts && !reverted.includes(event.task)
      ? event
      : [];
  });
  const caveats = [
    ...decisionsOf(state)
      .filter(({ at, by }) => at >= since && by !== USER)
      .map(({ text }) => `Decided without you: ${inline(text, 200)}`),
    ...(own?.limits ?? []).map((limit) => inline(limit)),
    "What is proved is that the commands above pass; the agents chose those commands.",
  ];
  return [
    "## Look at this first",
    bullets(
      [...(own?.faults ?? []).map((fault) => `Audit fault: ${inline(fault, 200)}`), ...lowered.map(loweredLine)],
      Infinity,
    ),
    ...(own ? refused(session, since) : []),
    "## Delivered",
    bullets(
      delivered.map(
        ({ task, title, mergeCommit, owner, reviewedBy = [] }) =>
          `${task} ${inline(title, 100)} (${[mergeCommit && short(mergeCommit), `by ${owner}`, reviewedBy.length > 0 && `passed by ${reviewedBy.join(" and ")}`].filter(Boolean).join(", ")})`,
      ),
    ),
    ...(branch ? ["## Files changed", bullets(await changedFiles(session, branch))] : []),
    "## How to run it",
    bullets(await howToRun(session, own ? ` in ${inline(team.project.root)}` : "")),
    "## Evidence",
    bullets(evidenceLines(proofs), Infinity),
    "## Limits",
    bullets(caveats),
    ...(own ? ["## Cost", costOf(session, (run) => run.at >= since && isOn(turn, run))] : []),
  ];
}

/** Audits the team's records, and says what was delivered on the session's base since its work began. */
export async function draftReport(
  session: Session,
  limits: readonly string[],
): Promise<{ brief: number; report: string }> {
  const { state } = session;
  const brief = briefsOn(session.turn(ENGINE)).at(-1) ?? state.briefs.list.at(-1);
  const faults = (await audit(session)).faults.map(({ message }) => message);
  const report = page(
    `STOP: ${inline(brief?.text ?? state.origin.name, 100)}`,
    ...(await sections(session, { limits, faults })),
  );
  return { brief: brief?.number ?? 0, report };
}

export async function stopReport(session: Session, limits: readonly string[]): Promise<Written> {
  const { brief, report } = await draftReport(session, limits);
  return save(session, brief, report);
}

export async function pullDescription(session: Session): Promise<string> {
  const asked = briefsOn(session.turn(ENGINE)).map(({ text }) => quote(text.slice(0, MOST_BRIEF_CHARS)));
  const parts = ["_Written by agents (teamwork), for this brief:_", ...asked, ...(await sections(session))];
  return `${parts.join("\n\n")}\n`;
}

/** For whoever comes back to a run that has no report to give. */
export function endNote(
  session: Session,
  { kind, why, isClosed }: EndCause,
  reasons: readonly Pick<Reason, "message" | "fix">[],
): Written {
  if (isClosed) return save(session, undefined, page("Closed", prose(why)));
  const { state } = session;
  const each = basesInPlay(session).map((base) => session.on(base));
  const [since = ""] = each.map(beginning).sort();
  const lowered = [...new Set(each.flatMap((own) => loweredBars(own.turn(ENGINE))).map(loweredLine))];
  const plans = heldPlans(state).flatMap(({ plan }) => state.questions[plan?.question ?? ""] ?? []);
  const strangers = Object.values(state.questions).filter(({ quoted }) => quoted !== undefined);
  const firsts = each.flatMap((own) => state.questions[dayOneOf(own.turn(ENGINE))?.question ?? ""] ?? []);
  // Until it is answered, nothing else is anyone's to do.
  const others = firsts.length === each.length ? [] : reasons;
  const asked = Object.values(state.questions).filter(({ id }) => runAsking(state, id));
  const whole = [...firsts, ...plans, ...asked];
  const left = [
    ...strangers.map((question) => ({ message: question.text, fix: answerCommand(question) })),
    // A plan is shown whole, and every task of it would only say that it waits.
    ...others.filter(({ fix }) => !whole.some((plan) => fix === answerCommand(plan))),
  ];
  const note = page(
    kind === "stop" ? "Done" : "Not finished",
    `${prose(why)}${kind === "stop" ? "" : " All work is kept; `teamwork run` carries on, and counts its caps afresh."}`,
    ...firsts.flatMap((first) => [
      "## Before the work begins",
      printable(first.text),
      bullets((first.options ?? []).map((option) => code(`teamwork answer ${first.id} ${shownWord(option)}`))),
    ]),
    ...plans.flatMap((plan) => ["## The plan", printable(plan.text), code(answerCommand(plan))]),
    ...asked.flatMap((question) => [
      "## A workflow asks",
      indent(printable(lines(question.text, optionLines(question.options ?? [], question.recommend))), "    "),
      code(answerCommand(question)),
    ]),
    ...((whole.length > 0 || kind === "stop") && left.length === 0
      ? []
      : ["## What is left", bullets(left.map(({ message, fix }) => `${prose(message, 400)}\n  ${code(fix)}`))]),
    ...(lowered.length > 0 ? ["## What has lowered the bar so far", bullets(lowered, Infinity)] : []),
    ...refused(session, since),
    "## Cost so far",
    costOf(session, ({ at }) => at >= since),
  );
  return save(session, undefined, note);
}
