import { localTime } from "../../local-time.ts";
import { hasPassed } from "../../team/checks/run.ts";
import type { TeamEvent } from "../../team/events.ts";
import { duration } from "../../team/lanes/usage.ts";
import { purposeOf } from "../../team/lanes/work.ts";
import { keptFilesText } from "../../team/report/kept-files.ts";
import { endingText } from "../../team/workflows/supervised.ts";
import { oneLine, short, some } from "../../text.ts";

/** What a person following a run wants to hear of an event, if anything. */
export function headline(event: TeamEvent, by: string): string | undefined {
  switch (event.type) {
    case "lane.started": {
      const purpose = purposeOf(event);
      const words = { fix: "what holds off STOP", acceptance: "trying the result as a user would" }[String(purpose)];
      return `${event.instance} starts: ${[words ?? purpose, event.task].filter(Boolean).join(" ")}`;
    }
    case "lane.ended": {
      const { instance, ending, message, ms } = event;
      if (event.yield === "delivered") return undefined;
      const came = { advanced: "committed, and did not submit", nothing: "got nowhere", excused: `ended (${ending})` }[
        event.yield
      ];
      return `${instance} ${came}${ending === "lost" ? "" : ` after ${duration(ms)}`}${message ? `: ${message}` : ""}`;
    }
    case "brief.added":
      return `Brief ${event.brief}${event.issue ? `, from issue ${event.issue},` : ""} is taken${event.base ? ` on ${event.base}` : ""}: ${event.text}`;
    case "brief.changed":
      return `The issue of brief ${event.brief} was edited: ${event.text}`;
    case "brief.closed":
      return `Brief ${event.brief} is ${event.how}${event.how === "merged" ? ` into ${event.into}` : ""}${event.reason ? `: ${event.reason}` : ""}`;
    case "issue.passed":
      return `Issue ${event.issue} is not taken. ${event.reason}`;
    case "branch.updated":
      return `${event.base} takes in ${short(event.from)}`;
    case "pull.described":
      return `${event.base} at ${short(event.commit)} is on its pull request: ${event.url}`;
    case "thread.answered":
      return `A thread on pull request ${event.pull} is answered`;
    case "landing.reverted":
      return `${event.task} is reverted`;
    case "cap.raised":
      return `The cap on runs grows with the plan, to ${event.maxRuns}`;
    case "instance.joined":
      return `${event.instance} joins the team`;
    case "criterion.set":
      return `${by} sets ${event.criterion}: ${event.text}`;
    case "task.added":
      return `${by} adds ${event.task}: ${event.title}`;
    case "run.recorded":
      return hasPassed(event) || ["start", "bar"].includes(event.purpose) || /^guard/.test(event.step?.slot ?? "")
        ? undefined
        : `${event.run} fails${event.task ? ` on ${event.task}` : ""}: ${event.command}${event.claimed ? ` (claimed: ${event.claimed})` : ""}`;
    case "task.submitted":
      return `${by} submits ${event.task}${event.bar?.lowerings[0] ? `, which lowers the bar: ${event.bar.lowerings[0].check}: ${event.bar.lowerings[0].why}` : ""}`;
    case "bar.accepted":
      return `${by} accepts that ${event.task} changes ${some(event.accepted.map(({ path }) => path))}`;
    case "files.kept":
      return `${event.task}: ${keptFilesText(event)}`;
    case "review.ruled":
      return `${by} ${event.result === "pass" ? "passes" : "fails"} ${event.task}${event.findings[0] ? `: ${event.findings[0].text}` : ""}`;
    case "review.commented":
      return `The person comments on ${event.task}: ${event.findings[0]?.text}`;
    case "landing.allowed":
      return `The person approves ${event.task}`;
    case "team.paused":
      return "The team is paused: runs that are under way finish, and none starts";
    case "team.resumed":
      return "The team goes on";
    case "question.corrected":
      return `The answer to ${event.question} is corrected: ${event.text}`;
    case "task.returned":
      if (event.cause === "selfcheck") return `${event.task} failed its self-check`;
      return event.cause === "review" ? undefined : `${event.task} goes back: ${event.detail.split("\n")[0]}`;
    case "task.blocked":
      return `${event.task} is blocked: ${event.reason}`;
    case "landing.waiting":
      return `${event.task} waits to land: ${event.reason}`;
    case "task.closed":
      return event.mergeCommit
        ? `${event.task} lands as ${short(event.mergeCommit)}`
        : `${event.task} is ${event.status}`;
    case "criterion.checked":
      if (event.proof.passed && event.proof.atStart?.failed === false)
        return `${event.criterion} passed before the work too`;
      return `${event.criterion} ${event.proof.passed ? "is verified" : "fails"}`;
    case "test.checked":
      return `${event.test} ${event.proof.passed ? "passes" : "fails"}`;
    case "lanes.collided":
      return `${event.tasks.join(" and ")} both change ${some(event.paths)}`;
    case "provider.paused":
      return `${event.provider} is ${event.outage ? "unavailable" : "rate-limited"}, and paused until ${event.until}${event.outage ? `: ${event.outage}` : ""}`;
    case "access.refused":
      return `The sandbox refused ${event.access} to ${event.instance ?? "a check"}`;
    case "gate.set":
      return `${by} sets the gate ${event.gate}: ${event.command}`;
    case "supervisor.ended":
      return event.outcome === "wait" ? event.note : undefined;
    case "provider.resumed":
      return `${event.provider} is resumed`;
    case "question.asked":
      return `${event.question} asks you: ${event.text}`;
    case "question.answered":
      return `${event.question} is answered: ${event.text}`;
    case "workflow.ended":
      return event.runId === event.root ? endingText(event) : undefined;
    case "redline.recorded":
      return `${event.lane} stops at a red line: ${event.text}`;
    default:
      return undefined;
  }
}

export function stamped(text: string, at = new Date().toISOString()): string {
  return `${localTime(at).slice(11)} ${oneLine(text, 200)}`;
}
