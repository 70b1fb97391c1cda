import type { Proof } from "../../team/checks/run.ts";
import { reviewQueue } from "../../team/review/claims.ts";
import { openFindings } from "../../team/tasks/task.ts";
import { gapsOf, matrixOf } from "../../team/tests/matrix.ts";
import { short } from "../../text.ts";
import { inline, markdownTable, page, quote } from "./syntax.ts";
import { onEvents, type View } from "./view.ts";

/** Whether a result is still fresh depends on git, which can change without a record. */
const FRESHNESS = "A result holds only while the base has the same code; `teamwork loop` names those that are stale.";

function lastResult(proof: Proof | undefined): string {
  return proof ? `${proof.passed ? "passed" : "failed"} at ${short(proof.commit)}, by ${proof.by}` : "not run";
}

export const criteriaView: View = {
  path: "Criteria.md",
  touchedBy: onEvents("brief.", "criterion."),
  render: ({ state: { briefs, criteria } }) =>
    page(
      "Criteria",
      ...briefs.list.flatMap(({ number, text }) => [`## Brief ${number}`, quote(text)]),
      "## What must be true",
      markdownTable(
        ["Id", "Brief", "Criterion", "Owner", "Check", "Last result"],
        Object.values(criteria.byId).map(({ id, brief, text, owner, check = "", proof, answer }) => [
          id,
          String(brief),
          inline(text),
          owner,
          inline(check),
          answer ? `the person said ${answer.passed ? "yes" : "no"}` : lastResult(proof),
        ]),
        "No criterion yet; `teamwork criteria add` adds one.",
      ),
      FRESHNESS,
    ),
};

export const testsView: View = {
  path: "Tests.md",
  touchedBy: onEvents("test.", "gate"),
  render: ({ state: { testing, gates } }) =>
    page(
      "Tests",
      markdownTable(
        ["Id", "Layer", "Areas", "Command", "Last result"],
        Object.values(testing.byId).map(({ id, layer, areas, command, proof }) => [
          id,
          layer,
          inline(areas.join(", ")),
          inline(command),
          lastResult(proof),
        ]),
        "No test yet; `teamwork tests add` adds one.",
      ),
      FRESHNESS,
      "## Gates",
      markdownTable(
        ["Gate", "Command"],
        gates.list.map(({ name, command }) => [inline(name), inline(command)]),
        `None. ${inline(gates.waiver ?? "")}`.trim(),
      ),
    ),
};

export const testPlanView: View = {
  path: "TestPlan.md",
  touchedBy: onEvents("test.", "layers.", "instance."),
  render: ({ state }) =>
    page(
      "Test plan",
      markdownTable(
        ["Area", "Required layer", "Tests"],
        matrixOf(state).map(({ area, layer, tests }) => [
          inline(area),
          layer,
          tests.map(({ id }) => id).join(", ") || "none",
        ]),
        "No layer is required.",
      ),
      "## Gaps",
      gapsOf(state)
        .map(({ area, layer }) => `- No ${layer} test${area ? ` for ${inline(area)}` : ""}`)
        .join("\n") || "None.",
    ),
};

export const reviewsView: View = {
  path: "Reviews.md",
  touchedBy: (event) =>
    /^(review\.|landing\.waiting|task\.(submitted|returned|approved|checking|blocked|changed|closed))/.test(
      event.type,
    ) ||
    (event.type === "task.claimed" && event.reason !== undefined),
  render: ({ state }) => {
    const submitted = state.tasks.filter((task) => task.round !== undefined);
    return page(
      "Reviews",
      "## Waiting for a verdict",
      markdownTable(
        ["Task", "Pull request", "Title", "Author", "Round", "Claimed by"],
        reviewQueue(submitted).map(({ id, pr = "", title, owner = "", round, claim }) => [
          id,
          pr,
          inline(title),
          owner,
          String(round),
          claim?.by ?? "",
        ]),
        "Nothing.",
      ),
      "## Approved, waiting to land",
      markdownTable(
        ["Task", "Pull request", "Title", "In the way"],
        submitted
          .filter((task) => task.approval)
          .map(({ id, pr = "", title, reason = "" }) => [id, pr, inline(title), inline(reason, 300)]),
        "Nothing.",
      ),
      "## Open findings",
      markdownTable(
        ["Task", "Finding", "Severity", "By", "Text"],
        submitted.flatMap((task) =>
          openFindings(task).map(({ id, severity, by, text }) => [
            task.id,
            inline(id),
            severity,
            by,
            inline(text, 500),
          ]),
        ),
        "None.",
      ),
    );
  },
};
