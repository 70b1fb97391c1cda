import { join } from "node:path";
import { stepsOnBase } from "../../delivery/checks/setup.ts";
import { Failure } from "../../failure.ts";
import { EMPTY } from "../../ledger/record.ts";
import { inline, markdownTable, page } from "../../project/markdown/syntax.ts";
import { agentFolder } from "../../project/paths.ts";
import type { Session } from "../../project/session.ts";
import { audit } from "../../records/audit/audit.ts";
import { exportTeam, requireRoomForExport } from "../../records/audit/export.ts";
import { replaceFile } from "../../system/files/write.ts";
import { tryGit } from "../../system/git/git.ts";
import { decisionsOf } from "../../team/disputes/decisions.ts";
import { costText, duration, endedRuns, tokensText, totalOf } from "../../team/lanes/usage.ts";
import type { Reason } from "../../team/loop/reason.ts";
import { unverifiedIn } from "../../team/review/unverified.ts";
import { settingFor } from "../../team/sandbox/access.ts";
import { refusalsSince } from "../../team/sandbox/rules.ts";
import { closedTasks } from "../../team/tasks/lookup.ts";
import { count, short, some } from "../../text.ts";

export interface Written {
  report: string;
  path: string;
}

const MOST_ROWS = 40;

function bullets(items: readonly string[], ifEmpty = "Nothing."): string {
  const rest = items.length > MOST_ROWS ? [`and ${items.length - MOST_ROWS} more`] : [];
  return [...items.slice(0, MOST_ROWS), ...rest].map((item) => `- ${item}`).join("\n") || ifEmpty;
}

/** A command, in a fence longer than any run of backticks that it holds, so that it can be copied as it stands. */
function code(command: string): string {
  const line = command
    .split("\n")
    .map((part) => part.trim())
    .join(" ");
  const fence = "`".repeat(1 + Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)));
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `\`${line}\``;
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
  const criteria = Object.values(state.criteria.byId);
  return [
    `The work is on ${inline(base.name)} in ${inline(team.project.root)}${readme.ok ? "; README.md describes it" : ""}.`,
    ...(await stepsOnBase(team)).map((step) => `Set up: ${code(step)}`),
    ...(/"start"\s*:/.test(manifest.stdout) ? ["Start: `npm start`"] : []),
    ...state.gates.list.map(({ name, command }) => `Gate ${inline(name)}: ${code(command)}`),
    ...criteria.flatMap(({ id, check, evidence }) =>
      (check ?? evidence) ? `See ${id} for yourself: ${code(check ?? evidence ?? "")}` : [],
    ),
  ];
}

/** Each change to a criterion, a test or a gate. With nobody watching, a CEO could otherwise reach STOP by asking for less. */
async function barChanges({ team }: Session, since: string): Promise<string[]> {
  const changes: string[] = [];
  const criteria = new Map<string, string>();
  for await (const { records } of team.store.read(EMPTY)) {
    for (const { at, by, events } of records) {
      for (const event of events) {
        const told = (what: string, why?: string): unknown =>
          at >= since && changes.push(`${by} ${what}${why ? ` (${inline(why, 120)})` : ""}`);
        if (event.type === "test.removed") told(`removed ${event.test}`, event.reason);
        if (event.type === "setup.replaced")
          told(`replaced the set-up${event.was.length > 0 ? `, which was: ${event.was.map(code).join(", ")}` : ""}`);
        if (event.type === "alert.dismissed") told(`dismissed the alert ${inline(event.alert)}`, event.reason);
        if (event.type !== "criterion.set" && event.type !== "criterion.removed") continue;
        const before = criteria.get(event.criterion);
        if (event.type === "criterion.removed") told(`removed ${event.criterion}, which was: ${before}`, event.reason);
        else {
          if (before) told(`changed ${event.criterion}, which was: ${before}`);
          criteria.set(event.criterion, `${inline(event.text, 120)}${event.check ? ` ${code(event.check)}` : ""}`);
        }
      }
    }
  }
  return changes;
}

/** What runs say that they could not check, and what sandboxes refused. A section with nothing to say is left out. */
function unchecked({ state }: Session, since: string): string[] {
  const remarks = unverifiedIn(state, { since }).map(({ task, by, text }) => `${task}, ${by}: ${inline(text, 500)}`);
  const refusals = refusalsSince(state, since).map(({ access, met, allowed }) => {
    const answer =
      allowed === undefined
        ? `To allow it, add it to ${settingFor(access)} in Settings.json.`
        : `You said ${allowed ? "yes" : "no"}.`;
    return `${code(access.replace("<home>", "~"))}, met by ${some(met)}. ${answer}`;
  });
  const section = (title: string, items: string[]): string[] => (items.length > 0 ? [title, bullets(items)] : []);
  return [...section("## Not verified", remarks), ...section("## Refused by the sandbox", refusals)];
}

/** Exports and audits the team's records, and says what was delivered for the briefs from `since` on. */
export async function stopReport(
  session: Session,
  since: string,
  limits: readonly string[],
  exports: boolean,
): Promise<Written> {
  const { state } = session;
  const exporting = exports && requireRoomForExport(session.team).then(() => exportTeam(session, { commit: true }));
  const exported = await Promise.resolve(exporting).then(
    () => (exports ? ["The team's records are in docs/Team, in a commit of their own."] : []),
    (error) =>
      error instanceof Failure
        ? [`The export in docs/Team is not committed: ${inline(error.message)}`]
        : Promise.reject(error),
  );
  const { faults } = await audit(session);
  const closed = closedTasks(state).flatMap(({ at, event }) => (at >= since && event.how !== "imported" ? event : []));
  const proved = closed.filter(({ how }) => how === "landed" || how === "accepted");
  const evidence = [
    ...Object.values(state.criteria.byId).map(({ id, text, proof }) => [
      id,
      inline(text, 80),
      proof?.by ?? "the person",
      proof ? short(proof.commit) : "",
      proof?.runs.join(" ") ?? "",
    ]),
    ...Object.values(state.testing.byId).map(({ id, layer, command, proof }) => [
      id,
      `${layer}: ${inline(command, 70)}`,
      proof?.by ?? "",
      short(proof?.commit ?? ""),
      proof?.runs.join(" ") ?? "",
    ]),
  ];
  const caveats = [
    ...faults.map(({ message }) => `Audit fault: ${inline(message, 200)}`),
    ...exported,
    ...(await barChanges(session, since)),
    ...closed
      .filter((each) => !proved.includes(each))
      .map(({ task, how, title, reason = "" }) => `${task} was ${how}: ${inline(title, 80)} (${inline(reason, 120)})`),
    ...proved
      .filter(({ reviewedBy = [] }) => reviewedBy.length === 0)
      .map(({ task }) => `${task} landed without review.`),
    ...(state.gates.waiver ? [`There is no gate: ${inline(state.gates.waiver, 200)}`] : []),
    ...decisionsOf(state)
      .filter(({ at }) => at >= since)
      .map(({ text }) => `Decided without you: ${inline(text, 200)}`),
    ...limits.map((limit) => inline(limit)),
    "What is proved is that the commands above pass; the agents chose those commands.",
  ];
  const report = page(
    `STOP: ${inline(state.criteria.briefs.at(-1)?.text ?? state.origin.name, 100)}`,
    "## Delivered",
    bullets(
      proved.map(
        ({ task, title, mergeCommit, owner, reviewedBy = [] }) =>
          `${task} ${inline(title, 100)} (${[mergeCommit && short(mergeCommit), `by ${owner}`, reviewedBy.length > 0 && `passed by ${reviewedBy.join(" and ")}`].filter(Boolean).join(", ")})`,
      ),
    ),
    ...unchecked(session, since),
    "## How to run it",
    bullets(await howToRun(session)),
    "## Evidence",
    markdownTable(["Id", "What passes", "Verified by", "At", "Runs"], evidence, ""),
    "## Limits",
    bullets(caveats),
    "## Cost",
    costOf(session, since),
  );
  return save(session, `Report${state.criteria.briefs.length}.md`, report);
}

/** For whoever comes back to a run that could not finish. */
export function pauseNote(session: Session, why: string, reasons: readonly Reason[], since: string): Written {
  const note = page(
    "Not finished",
    `${inline(why)} All work is kept; \`teamwork run\` carries on, and counts its caps afresh.`,
    "## What is left",
    bullets(reasons.map(({ message, fix }) => `${inline(message, 400)}\n  ${code(fix)}`)),
    ...unchecked(session, since),
    "## Cost so far",
    costOf(session, since),
  );
  return save(session, "Note.md", note);
}
