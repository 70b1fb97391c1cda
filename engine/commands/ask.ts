import { isLane } from "../project/supervision.ts";
import { moreRows } from "../project/text/tasks.ts";
import { answerCommand, type OpenQuestion, openQuestions } from "../team/person/open-questions.ts";
import { decideAsk, decideWithdraw, findQuestion, optionLines } from "../team/person/questions.ts";
import { ACCESS_FORMS } from "../team/sandbox/access.ts";
import { decideAskAccess } from "../team/sandbox/rules.ts";
import { findOpenTask } from "../team/tasks/lookup.ts";
import { indent, lines, oneLine } from "../text.ts";
import { command, f } from "./core/command.ts";
import { storedAccess } from "./parts/access.ts";

command({
  name: "ask",
  summary:
    "Put a question to the person (CEO only), or ask for what the sandbox refuses; `ask list` shows those that are open",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["text"],
  input: () => ({
    text: f.text("the question; with --allow, why it is needed"),
    option: f.optional(f.repeated(f.title(""), "an answer to offer")),
    recommend: f.optional(f.title("the answer that you would choose")),
    task: f.optional(f.task("the task that is blocked until the answer")),
    allow: f.optional(f.list(f.title(""), `any lane: what sandboxes should be given, as ${ACCESS_FORMS}`)),
  }),
  async run({ text, option: options, recommend, task, allow }, session) {
    const wanted = allow?.map(storedAccess);
    const { id } = await session.decide((turn) => {
      if (!wanted?.length) return decideAsk(turn, { text, options, recommend, task });
      const waiting = turn.state.lanes.running[turn.by]?.task ?? (task && findOpenTask(turn.state, task).id);
      return decideAskAccess(turn, wanted, text, waiting);
    });
    const { state } = session;
    return { question: findQuestion(state, id), blocked: task && state.tasks.get(task)?.status === "blocked" };
  },
  text: ({ question, blocked }, { allow }) =>
    lines(
      `Asked ${question.id}.${blocked ? ` ${question.task} is blocked until the answer.` : ""}`,
      !allow?.length
        ? `The person answers with: ${answerCommand(question)}`
        : "Commit what you have, and end your run. It goes on in a new one once the person has answered.",
    ),
});

function questionText({ id, kind, text, quoted, task, options = [], recommend, early, command }: OpenQuestion): string {
  const offered = kind === "criterion" ? [] : options;
  const heading = kind === "criterion" ? `: is this true?${early ? " (Work is still open.)" : ""}` : ":";
  return lines(
    `${id}${task ? ` about ${task}` : ""}${heading}`,
    indent(text),
    quoted && indent(quoted, "  | "),
    optionLines(offered),
    recommend && `  Recommended: ${oneLine(recommend)}`,
    `  ${command}`,
  );
}

command({
  name: "ask list",
  summary: "Show all that waits for the person's answer",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({ limit: f.limit() }),
  run({ limit }, session) {
    const { caller } = session;
    const isAgent = isLane(caller.env) || Boolean(caller.env.TEAMWORK_AGENT);
    const questions = openQuestions(session).map((each) => (isAgent ? { ...each, quoted: undefined } : each));
    return { questions: f.paged(questions, limit), total: questions.length };
  },
  text: ({ questions, total }) =>
    lines(questions.map(questionText), moreRows(questions.length, total)) || "Nothing waits for the person.",
});

command({
  name: "ask withdraw",
  summary: "Take back a question that no longer needs an answer (CEO only)",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["id"],
  input: () => ({ id: f.id("Q", "the question"), reason: f.optional(f.text("why")) }),
  async run({ id, reason }, session) {
    await session.commit((turn) => decideWithdraw(turn, id, reason));
    return { withdrawn: id };
  },
  text: ({ withdrawn }) => `Withdrew ${withdrawn}.`,
});
