import * as z from "zod/mini";
import { cannotAnswer } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { hideHome } from "../system/files/home.ts";
import { isUnderHost } from "../system/process/under-host.ts";
import { decideEscalation, isOnlyAName } from "../team/messages/address.ts";
import { type Answered, decideAnswer } from "../team/person/answers.ts";
import { answerCommand, type OpenQuestion, openQuestions } from "../team/person/open-questions.ts";
import { decideAsk, decideWithdraw, findQuestion } from "../team/person/questions.ts";
import { decideCloseRedLine, decideRedLine } from "../team/person/redlines.ts";
import { type RedLine, USER } from "../team/person/state.ts";
import { closeCommand } from "../team/person/stops.ts";
import { findInstance } from "../team/roster/names.ts";
import { ACCESS_FORMS, parseAccess } from "../team/sandbox/access.ts";
import { decideAskAccess } from "../team/sandbox/rules.ts";
import { findOpenTask } from "../team/tasks/lookup.ts";
import type { Turn } from "../team/turn.ts";
import { indent, lines, oneLine } from "../text.ts";
import { bareCommand, command } from "./core/command.ts";
import { withSession } from "./core/execute.ts";
import * as f from "./core/fields.ts";

const ask = command({
  name: "ask",
  summary:
    "Put a question to the person (CEO only), or ask for what the sandbox refuses; `ask list` shows those that are open",
  effect: "writes",
  args: ["text"],
  input: () => ({
    text: f.text("the question; with --allow, why it is needed"),
    option: f.optional(f.repeated(f.title(""), "an answer to offer")),
    recommend: f.optional(f.title("the answer that you would choose")),
    task: f.optional(f.task("the task that is blocked until the answer")),
    allow: f.optional(f.title(`any lane: what sandboxes should be given, as ${ACCESS_FORMS}`)),
  }),
  async run({ text, option: options, recommend, task, allow }, session) {
    const access =
      allow === undefined ? undefined : hideHome(parseAccess(allow).replace(/^read:~(?=\/)/, "read:<home>"));
    const { id } = await session.decide((turn) =>
      access === undefined
        ? decideAsk(turn, { text, options, recommend, task })
        : decideAskAccess(
            turn,
            access,
            text,
            turn.state.lanes.running[turn.by]?.task ?? (task && findOpenTask(turn.state, task).id),
          ),
    );
    const { state } = session;
    return { question: findQuestion(state, id), blocked: task && state.tasks.get(task)?.status === "blocked" };
  },
  text: ({ question, blocked }, { allow }) =>
    lines(
      `Asked ${question.id}.${blocked ? ` ${question.task} is blocked until the answer.` : ""}`,
      allow === undefined
        ? `The person answers with: ${answerCommand(question)}`
        : "Commit what you have, and end your run. It goes on in a new one once the person has answered.",
    ),
});

function questionText({ id, kind, text, task, options = [], recommend, early, command }: OpenQuestion): string {
  const offered = kind === "criterion" ? [] : options;
  const heading = kind === "criterion" ? `: is this true?${early ? " (Work is still open.)" : ""}` : ":";
  return lines(
    `${id}${task ? ` about ${task}` : ""}${heading}`,
    indent(text),
    offered.map((each, at) => `  ${at + 1}. ${oneLine(each)}`),
    recommend && `  Recommended: ${oneLine(recommend)}`,
    `  ${command}`,
  );
}

const askList = command({
  name: "ask list",
  summary: "Show all that waits for the person's answer",
  effect: "reads",
  input: () => ({ limit: f.limit() }),
  run({ limit }, { state }) {
    const questions = openQuestions(state);
    return { questions: f.paged(questions, limit), total: questions.length };
  },
  text: ({ questions, total }) =>
    lines(
      questions.map(questionText),
      total > questions.length && `${total - questions.length} more; --limit 0 prints all.`,
    ) || "Nothing waits for the person.",
});

const askWithdraw = command({
  name: "ask withdraw",
  summary: "Take back a question that no longer needs an answer (CEO only)",
  effect: "writes",
  args: ["id"],
  input: () => ({ id: f.id("Q", "the question"), reason: f.optional(f.text("why")) }),
  async run({ id, reason }, session) {
    await session.commit((turn) => decideWithdraw(turn, id, reason));
    return { withdrawn: id };
  },
  text: ({ withdrawn }) => `Withdrew ${withdrawn}.`,
});

const escalate = command({
  name: "escalate",
  summary: "Raise something with your manager",
  effect: "writes",
  args: ["text"],
  input: () => ({ text: f.text("what you need"), task: f.optional(f.task("the task that it is about")) }),
  async run({ text, task }, session) {
    const { to } = await session.decide((turn) => decideEscalation(turn, text, task));
    return { from: session.by, to };
  },
  text: ({ from, to }) => `Escalated to ${to}. A reply will come to: teamwork inbox ${from}`,
});

/** The person is no instance, so their record is written past the session's actor. */
async function answerInPerson(session: Session, rule: (turn: Turn) => Answered): Promise<Answered> {
  const { commit } = await import("../project/commit.ts");
  let answered: Answered | undefined;
  await session.settle();
  await commit(session.team, { by: USER }, (turn) => {
    answered = rule(turn);
    return answered.events;
  });
  session.wrote = true;
  return answered as Answered;
}

/** Records the answer, and moves on the workflow run that waited for it. */
async function answerAndResume(session: Session, named: string, text: string, inPerson: boolean) {
  const { questionOfRun, requireUsable, runAsking } = await import("../team/workflows/control.ts");
  const id = /^([QD]-\d{4,9}|AC-.+)$/.test(named) ? named : questionOfRun(session.state, named);
  const rule = (turn: Turn): Answered => {
    const answered = decideAnswer(turn, id, text);
    requireUsable(turn.state, answered.answer, text);
    return answered;
  };
  const root = runAsking(session.state, id)?.run.root;
  const { answer: given } = await (inPerson ? answerInPerson(session, rule) : session.decide(rule));
  if (root === undefined) return { answer: given };
  const [{ continueRun }, { reportOf }] = await Promise.all([
    import("../automation/workflows/drive.ts"),
    import("../automation/workflows/report.ts"),
  ]);
  // A host would cut a long command off.
  await continueRun(session, root, isUnderHost(session.caller.env) ? "background" : "here");
  return { answer: given, run: reportOf(session, root) };
}

const answer = bareCommand({
  name: "answer",
  summary: "Record the person's answer; the CEO may relay one, and no other lane may give one",
  effect: "writes",
  args: ["id", "text"],
  input: () => ({
    id: f.about(
      z.string().check(z.regex(/^[A-Za-z\d][\w.-]{0,63}$/, "expected an id such as Q-0001, AC-1 or W-0001")),
      "a question, a manual criterion, or a workflow run that waits for an answer",
    ),
    text: f.text("the answer, or an option's number; for a criterion it starts with yes or no"),
  }),
  runBare(input, caller): ReturnType<typeof answerAndResume> {
    const named = caller.by?.toLowerCase() === USER;
    const by = named ? undefined : caller.by;
    // What a host runs is an agent's doing, whether or not the agent names itself.
    const inPerson = !caller.env.TEAMWORK_AGENT && by === undefined && (named || !isUnderHost(caller.env));
    return withSession(answer, input, { ...caller, by }, (session) =>
      answerAndResume(session, input.id, input.text, inPerson),
    );
  },
  text: ({ answer: { id, text, relayed, passed }, run }) =>
    lines(
      `Recorded the answer to ${id}${relayed ? ", as relayed by the CEO" : ""}: ${oneLine(text, 200)}`,
      passed !== undefined && `${id} is ${passed ? "verified" : "not met"}.`,
      run && `${run.runId} is ${run.status} in ${run.finalState}.${run.next ? ` Next: ${run.next}` : ""}`,
    ),
});

function redLineText(line: RedLine): string {
  const { id, lane, task, text } = line;
  return `${id} stops ${lane}${task ? ` at ${task}` : ""}: ${oneLine(text, 300)}\n  The CEO closes it: ${closeCommand(line)}`;
}

const record = command({
  name: "redline record",
  summary: "Stop a lane at an unsafe, illegal or irreversible step, until the CEO closes the line",
  effect: "writes",
  args: ["agent", "text"],
  input: () => ({
    agent: f.optional(f.text("the lane to stop (default: you)")),
    text: f.optional(f.text("the step, and what is wrong with it")),
    reason: f.optional(f.text("the same as --text")),
    task: f.optional(f.task("the task that stops too (default: the one that the lane is working on)")),
  }),
  async run({ agent, text, reason, task }, session) {
    // A single bare word is the text.
    const given = [text, reason].filter(Boolean).join("\n");
    const [named, step] = given ? [agent, given] : [undefined, agent];
    if (!step || (!given && isOnlyAName(step))) {
      const hint = `Run \`teamwork redline record ${step ? `${step} ` : ""}"<the step>"\`.`;
      throw cannotAnswer("bad-input", "<text> is required.", hint);
    }
    const { id } = await session.decide((turn) =>
      decideRedLine(turn, named ? findInstance(turn.state.roster, named) : turn.by, step, task),
    );
    return { redline: session.state.redlines[id] as RedLine };
  },
  text: ({ redline }) => redLineText(redline),
});

const close = command({
  name: "redline close",
  summary: "Let a stopped lane go on (CEO only)",
  effect: "writes",
  args: ["id", "reason"],
  input: () => ({
    id: f.optional(f.title("the red line, or its lane (default: the only one)")),
    reason: f.optional(f.text("what was decided; the lane is told")),
  }),
  async run({ id, reason }, session) {
    return { closed: (await session.decide((turn) => decideCloseRedLine(turn, id, reason))).line };
  },
  text: ({ closed }) => `Closed ${closed.id}, which stopped ${closed.lane}.`,
});

const list = command({
  name: "redline list",
  summary: "List the red lines that stand",
  effect: "reads",
  run: (_, { state }) => ({ redlines: Object.values(state.redlines) }),
  text: ({ redlines }) => lines(redlines.map(redLineText)) || "No red line stands.",
});

export const commands = [ask, askList, askWithdraw, escalate, answer, record, close, list];
