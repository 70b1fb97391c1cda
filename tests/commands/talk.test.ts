import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { team } from "../support/project.ts";

const as = (lane) => ({ env: { TEAMWORK_AGENT: lane } });
const texts = ({ messages }) => messages.map(({ text }) => text);

/** The words of the first command in a hint or a fix, with each blank filled in. */
function wordsOf(hint) {
  const [, command] = /teamwork ([^`]*)/.exec(hint);
  return command.match(/"[^"]*"|\S+/g).map((word) => word.replace(/^"<.*>"$/, "yes, agreed"));
}

test("messages arrive whole and masked, a delayed one outlives the caches, and an ack marks what it shows", async () => {
  const project = await team();
  project.write("note.txt", "# Plan\n- write to a@example.com\n");
  await project.ok("send", "developer", "--file", "note.txt");
  await project.ok("send", "--all", "Stand-up", as("tester-1"));
  await project.ok("send", "developer-1", "Much later", "--delay", "3600");
  const { sent } = await project.ok("send", "developer-1", "Soon", "--delay", "1");
  expect((await project.exits(2, "send", "develper-1", "Lost")).error.code).toBe("unknown-name");
  expect((await project.refused("inbox", "developer-1", "--ack", as("developer-2"))).code).toBe("not-you");
  const view = project.read(project.tree("Agents/Developer1/Inbox.md"));
  expect(view).toContain("tester-1: Stand-up");
  expect(view).not.toContain("Much later");

  rmSync(project.tree("Runtime"), { recursive: true });
  await sleep(Math.max(0, Date.parse(sent.dueAt) - Date.now()));
  const first = await project.ok("inbox", "developer-1", "--ack", "--limit", "1");
  expect(texts(first)).toEqual(["# Plan\n- write to [e-mail]"]);
  expect(texts(await project.ok("inbox", "--ack", as("developer-1")))).toEqual(["Stand-up", "Soon"]);
  expect(await project.ok("inbox", "developer-1")).toMatchObject({ total: 0, delayed: 1 });
});

test("loop says WAIT while only the person can act, and STOP once they have", async () => {
  const project = await team({ agents: "ceo" });
  await project.ok("gates", "add", "test", "--command", "test -e .git");
  await project.ok("criteria", "add", "It looks right", "--owner", "ceo", "--manual");
  await project.ok("tests", "require", "--layers", "goal", "--area", "project", "--reason", "It is all there is");
  const { test: goal } = await project.ok(
    "tests",
    "add",
    "--layer",
    "goal",
    "--area",
    "project",
    "--command",
    "test -e .git",
  );
  await project.ok("tests", "run", goal.id);
  await project.ok("verify");
  const { question } = await project.ok(
    "ask",
    "Which colour?",
    "--option",
    "Red",
    "--option",
    "Blue",
    "--recommend",
    "Red",
  );

  const { verdict, reasons } = await project.exits(4, "loop");
  expect([verdict, ...reasons.map(({ subject }) => subject)]).toEqual(["WAIT", question.id, "AC-1"]);
  expect((await project.refused("criteria", "verify", "AC-1", "--evidence", "test -e .git")).code).toBe(
    "manual-criterion",
  );
  expect((await project.ok("answer", question.id, "2", as("ceo"))).answer).toMatchObject({
    text: "Blue",
    relayed: true,
  });
  await project.ok(...wordsOf(reasons[1].fix));
  expect(project.records().at(-1)).toMatchObject({ by: "user", events: [{ passed: true, relayed: false }, {}] });
  expect((await project.ok("loop")).verdict).toBe("STOP");
});

test("under a host, an answer is the person's own only where it says so", async () => {
  const project = await team();
  const { worktree } = await project.begin();
  const env = { CLAUDECODE: "1" };
  for (const text of ["Which colour?", "Which size?"]) await project.ok("ask", text);
  expect((await project.refused("answer", "Q-0001", "Red", { env, cwd: worktree })).code).toBe("not-the-person");
  expect((await project.ok("answer", "Q-0001", "Red", { env })).answer.relayed).toBe(true);
  expect((await project.ok("answer", "Q-0002", "Big", "--by", "user", { env })).answer.relayed).toBe(false);
});

test("a name without its text is not taken for the text", async () => {
  const project = await team();
  await project.exits(2, "send", "developer-1", "--all");
  const { hint } = (await project.exits(2, "redline", "record", "developer-2")).error;
  expect((await project.ok(...wordsOf(hint))).redline).toMatchObject({ id: "RL-0001", lane: "developer-2" });
});

test("a ruling is signed by its words, although the record masks them", async () => {
  const project = await team();
  await project.ok("dispute", "open", "Scope", "--by", "tester-1", "--against", "developer-1", "--evidence", "Brief");
  await project.ok("dispute", "escalate", "D-0001");
  const words = ["D-0001", "--decision", "Mail sam@shop.example.com first"];
  await project.ok("dispute", "propose", ...words);
  await project.ok("dispute", "sign", ...words, "--by", "reviewer-1");
  expect((await project.ok("dispute", "resolve", ...words)).dispute.ruling.text).toBe("Mail [e-mail] first");
});

test("a lane escalates instead of asking or answering, and waits at a red line", async () => {
  const project = await team();
  const lane = () => as("developer-1");
  const { question } = await project.ok("ask", "Which colour?");
  expect((await project.refused("answer", question.id, "Red", "--by", "developer-1")).code).toBe("not-the-person");
  expect((await project.refused("answer", question.id, "Red", "--by", "user", lane())).code).toBe("not-the-person");
  const { hint } = await project.refused("ask", "May I?", lane());
  expect(await project.ok(...wordsOf(hint), lane())).toEqual({ from: "developer-1", to: "ceo" });

  await project.ok("redline", "record", "It drops the live table", lane());
  expect(project.read(project.tree("Disputes.md"))).toContain("It drops the live table");
  const stopped = await project.refused("task", "next", "developer-1");
  await project.ok(...wordsOf(stopped.hint));
  expect((await project.exits(3, "task", "next", "developer-1")).error.code).toBe("nothing-ready");
});

test("failed work is contested with the hint as written, and lands after the tribunal's ruling", async () => {
  const project = await team();
  const task = await project.submit({ "a.txt": "a\n" });
  await project.ok("review", task.id, "--by", "reviewer-1", "--result", "fail", "--findings", "Too short");
  const { error } = await project.selfcheck(task, { exit: 1 });
  const { id } = (await project.ok(...wordsOf(error.hint))).dispute;
  await project.ok("dispute", "round", id, "--by", "reviewer-1", "--evidence", "See the brief");
  let { dispute } = await project.ok("dispute", "escalate", id, "--by", "developer-1");
  expect(dispute.tribunal).toEqual(["ceo", "reviewer-2"]);
  expect(project.read(project.tree("Disputes.md"))).toContain("reviewer-1: See the brief");
  while (dispute.status !== "resolved") ({ dispute } = await project.ok(...wordsOf(dispute.moves[0].command)));

  await project.ok("decision", "add", "Keep files short");
  expect((await project.ok("decision", "list")).decisions.map(({ text }) => text)).toEqual([
    "yes, agreed",
    "Keep files short",
  ]);
  expect((await project.ok("dispute", "list", "--all")).disputes).toMatchObject([{ id, status: "resolved" }]);
  await project.selfcheck(task);
  expect((await project.pass(task, { by: "reviewer-2" })).task.status).toBe("done");
});
