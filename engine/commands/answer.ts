import * as z from "zod/mini";
import type { Session } from "../project/session.ts";
import { isUnderHost } from "../system/process/under-host.ts";
import { type Answered, decideAnswer, whoAnswers } from "../team/person/answers.ts";
import { USER } from "../team/person/state.ts";
import type { Turn } from "../team/turn.ts";
import { runAsking } from "../team/workflows/lookup.ts";
import { lines, oneLine } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";
import { isAgent, withSession } from "./core/execute.ts";
import { storedAccess } from "./parts/access.ts";

interface Given {
  id: string;
  text: string;
  correct?: boolean;
}

/** Records the answer, and moves on the workflow run that waited for it. */
async function answerAndResume(session: Session, { id: named, text, correct }: Given, inPerson: boolean) {
  const { questionOfRun, requireUsable } = await import("../team/workflows/control.ts");
  const isOwnId = /^([QD]-\d{4,9}|T-\d{4,9}(\.\d+)?|AC-.+|B-\d+)$/.test(named);
  const id = named.includes(":") ? storedAccess(named) : isOwnId ? named : questionOfRun(session.state, named);
  const rule = (turn: Turn): Answered => {
    const answered = decideAnswer(turn, id, text, correct);
    requireUsable(turn.state, answered.answer);
    return answered;
  };
  const root = runAsking(session.state, id)?.run.root;
  const { answer: given } = await session.decide(rule, inPerson ? USER : undefined);
  if (root === undefined) return { answer: given };
  const [{ continueRun }, { reportOf }] = await Promise.all([
    import("../automation/workflows/drive.ts"),
    import("../automation/workflows/report.ts"),
  ]);
  // An agent host would cut a long command off, so there the run goes on in the background.
  await continueRun(session, root, isUnderHost(session.caller.env) ? "background" : "here");
  return { answer: given, run: reportOf(session, root) };
}

const answer = bareCommand({
  name: "answer",
  summary: "Record the person's answer; the CEO may relay one, and no other lane may give one",
  access: { effect: "changes", who: "person", from: "mcp" },
  onBoard: ["id", "text", "correct"],
  args: ["id", "text"],
  input: () => ({
    id: f.about(
      z
        .string()
        .check(z.regex(/^([A-Za-z\d][\w.-]{0,63}|[a-z]+:.{1,1000})$/, "expected an id such as Q-0001, AC-1 or W-0001")),
      "a question, a manual criterion, a brief as B-1, a workflow run, a task that waits for approval or was handed back, or what a sandbox refused, such as domain:example.com",
    ),
    text: f.text(
      "the answer, or an option's number; a workflow's choice may go on with a colon and why; for a criterion it starts with yes or no",
    ),
    correct: f.flag("replace an answer that was given already; those who acted on it are told"),
  }),
  runBare(input, caller): ReturnType<typeof answerAndResume> {
    const { by, inPerson } = whoAnswers(caller.by, isAgent(caller), isUnderHost(caller.env));
    return withSession(answer, input, { ...caller, by }, (session) => answerAndResume(session, input, inPerson));
  },
  text: ({ answer: { id, text, relayed, passed }, run }) =>
    lines(
      `Recorded the answer to ${id}${relayed ? ", as relayed by the CEO" : ""}: ${oneLine(text, 200)}`,
      passed !== undefined && `${id} is ${passed ? "verified" : "not met"}.`,
      run && `${run.runId} is ${run.status} in ${run.finalState}.${run.next ? ` Next: ${run.next}` : ""}`,
    ),
});
