import { inline, markdownTable, page, quote } from "../../project/markdown/syntax.ts";
import { standingOf } from "../../team/checks/run.ts";
import { criterionStanding } from "../../team/criteria/rules.ts";
import { decisionsOf } from "../../team/disputes/decisions.ts";
import type { EventOf } from "../../team/events.ts";
import type { TeamState } from "../../team/state.ts";
import { closedTasks } from "../../team/tasks/lookup.ts";
import { STATUSES } from "../../team/tasks/task.ts";
import { short } from "../../text.ts";

/** The pages of an export. Each is a function of the ledger and the base's code, so exporting twice changes nothing. */

const WRITTEN_BY = "Written by `teamwork ledger export`";

/** Also of the manifest's page and of the ledger, for where the manifest that listed them is gone. */
export function isExportedPage(text: string): boolean {
  return text.slice(0, 2000).includes(WRITTEN_BY) || /^\{.*"type":"team\.created"/.test(text);
}

function generated(title: string, ...blocks: (string | false | undefined)[]): string {
  const notice = `${WRITTEN_BY}; see the [audit manifest](AuditManifest.md). Do not edit.`;
  return page(title, notice, ...blocks);
}

export function boardPage(state: TeamState): string {
  const tasks = state.tasks.all();
  const sections = STATUSES.map((status) => {
    const rows = tasks
      .filter((task) => task.status === status)
      .map(({ id, priority, title, role, owner = "", deps }) => [
        id,
        priority,
        inline(title),
        role,
        owner,
        deps.join(", "),
      ]);
    const header = ["Task", "Priority", "Title", "Role", "Owner", "Waits for"];
    return rows.length > 0 && `## ${status} (${rows.length})\n\n${markdownTable(header, rows, "")}`;
  });
  return generated("Board", tasks.length === 0 && "No task is open.", ...sections);
}

function verifiedHow(state: TeamState, { how, reviewedBy = [], runs = [], reason }: EventOf<"task.closed">): string {
  if (how === "dropped" || how === "forced") return `Not verified${reason ? `: ${inline(reason, 300)}` : ""}`;
  const checks = runs.flatMap((id) => {
    const run = state.past(id)[0]?.event;
    if (run?.type !== "run.recorded") return [];
    return `${id} ${inline(run.gate ? `gate ${run.gate}` : run.purpose)}: ${inline(run.command, 200)} (exit ${run.exit})`;
  });
  return [reviewedBy.length > 0 ? `Passed by ${reviewedBy.join(" and ")}` : "Exempt from review", ...checks].join("; ");
}

export function archivePage(state: TeamState): string {
  const rows = closedTasks(state).map(({ at, event }) => [
    event.task,
    inline(event.title),
    `${event.how} ${at.slice(0, 10)}`,
    event.owner ?? "",
    verifiedHow(state, event),
    event.mergeCommit ?? "",
  ]);
  const header = ["Task", "What", "Closed", "Who", "Verified how", "Commit"];
  return generated("Archive", markdownTable(header, rows, "No task is closed yet."));
}

export function decisionsPage(state: TeamState): string {
  const entries = decisionsOf(state).flatMap(({ id, kind, at, by, text, reason, task, topic, parties, signedBy }) => {
    const facts = [
      `A ${kind} recorded by ${by} on ${at.slice(0, 10)}${task ? `, about ${task}` : ""}.`,
      parties?.length && `Between ${parties.join(" and ")}.`,
      signedBy?.length && `Signed by ${signedBy.join(" and ")}.`,
    ];
    return [
      `## ${id}${topic ? `: ${inline(topic, 200)}` : ""}`,
      facts.filter(Boolean).join(" "),
      quote(text),
      reason && `Why: ${inline(reason)}`,
    ];
  });
  return generated("Decisions", entries.length === 0 && "No decision is recorded yet.", ...entries);
}

/** What the manifest says of the work, beside the head of the ledger. */
export function evidenceOf(state: TeamState, fingerprint: string | undefined) {
  return {
    gates: state.gates.list,
    criteria: Object.values(state.criteria.byId).map((criterion) => {
      const { id, text, check, proof, answer } = criterion;
      const standing = criterionStanding(criterion, fingerprint);
      return { id, text, check, standing, commit: proof?.commit, runs: proof?.runs, answer };
    }),
    tests: Object.values(state.testing.byId).map(({ id, layer, command, proof }) => {
      return { id, layer, command, standing: standingOf(proof, fingerprint), commit: proof?.commit, runs: proof?.runs };
    }),
    landings: closedTasks(state).flatMap(({ event: { task, owner, reviewedBy, mergeCommit, approval } }) =>
      mergeCommit ? { task, owner, reviewedBy, commit: mergeCommit, approval } : [],
    ),
    overrides: Object.values(state.overrides),
  };
}

interface ManifestSummary extends ReturnType<typeof evidenceOf> {
  team: string;
  base: string;
  ledgerId: string;
  records: number;
  head: string;
  gaps: string[];
  withLedger: boolean;
}

export function manifestPage(summary: ManifestSummary): string {
  const facts = [
    ["Team", inline(summary.team)],
    ["Base", inline(summary.base)],
    ["Ledger id", summary.ledgerId],
    ["Records", String(summary.records)],
    ["Head", summary.head],
    ["Landings", String(summary.landings.length)],
  ];
  const proofs = [
    ...summary.criteria.map((each) => ({
      ...each,
      what: each.text,
      command: each.answer ? "(the person's answer)" : each.check,
    })),
    ...summary.tests.map((each) => ({ ...each, what: `${each.layer} test` })),
  ].map(({ id, what, command = "", standing, commit = "" }) => [
    id,
    inline(what),
    inline(command),
    standing,
    short(commit),
  ]);
  const gates = summary.gates.map(({ name, command }) => [inline(name), inline(command)]);
  const overrides = summary.overrides.map(({ id, by, subject, reason }) => [id, by, inline(subject), inline(reason)]);
  return page(
    "Audit manifest",
    `${WRITTEN_BY} with the [board](Board.md), the [archive](Archive.md) and the [decisions](Decisions.md). [AuditManifest.json](AuditManifest.json) has the same for programs. Do not edit.`,
    markdownTable(["Fact", "Value"], facts, ""),
    ...summary.gaps.map((gap) => inline(gap)),
    summary.withLedger
      ? "To check [the ledger](Ledger.jsonl) from a clone, run `teamwork ledger verify --file docs/Team/Ledger.jsonl`."
      : "The ledger itself is not included; `teamwork ledger export --with-ledger` adds it.",
    "## Criteria and tests",
    markdownTable(["Id", "What", "Command", "Standing", "Commit"], proofs, "None."),
    "## Gates",
    markdownTable(["Gate", "Command"], gates, "None."),
    "## Overrides in force",
    markdownTable(["Id", "By", "Subject", "Reason"], overrides, "None."),
  );
}
