import { parseEvidence } from "../delivery/checks/evidence.ts";
import type { Checked } from "../delivery/checks/proofs.ts";
import { checkedText, passOrFail, runLine, tipAbout } from "../delivery/checks/text.ts";
import { badInput, nothingToDo } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { isSupervised } from "../project/supervision.ts";
import { detail } from "../project/text/tasks.ts";
import { VERIFY } from "../team/loop/reason.ts";
import { gapsOf, matrixOf, WHOLE_PROJECT } from "../team/tests/matrix.ts";
import { decideRemoveTest, decideRequire, decideTest, findTest } from "../team/tests/rules.ts";
import { standInsDue } from "../team/tests/stand-ins.ts";
import type { Turn } from "../team/turn.ts";
import { commandLine, lines, some, table } from "../text.ts";
import { command, f } from "./core/command.ts";
import { proveLast } from "./parts/last-proofs.ts";
import { listCommand } from "./parts/list.ts";
import { checkWithScript } from "./parts/script.ts";

command({
  name: "tests require",
  summary: "Declare an area and the layers that it must pass (architect or CEO)",
  access: { effect: "records", who: "anyone", from: "box" },
  forcible: true,
  input: () => ({
    area: f.label("the part of the product"),
    layers: f.optional(f.list(f.layer(""), "the layers (default: unit, integration and acceptance, where staffed)")),
    reason: f.text("why these layers"),
  }),
  async run({ area, layers, reason }, session) {
    await session.commit((turn) => decideRequire(turn, area, layers && [...new Set(layers)], reason));
    return { area, layers: session.state.testing.required.find((each) => each.area === area)?.layers ?? [] };
  },
  text: ({ area, layers }) => `The area ${area} requires ${layers.join(", ") || "no layer"}.`,
});

command({
  name: "tests add",
  summary: "Register a test command in a layer; a reviewer's acceptance test of a brief runs at once",
  access: { effect: "runs", who: "anyone", from: "box" },
  onlyRecords: () => true,
  slow: ({ layer }) => layer === "acceptance",
  isCheck: true,
  args: ["title"],
  input: () => ({
    layer: f.layer("its layer"),
    area: f.optional(f.list(f.label(""), `the areas that it covers (default ${WHOLE_PROJECT})`)),
    command: f.shell("what to run, from the top of the checkout"),
    script: f.script(),
    brief: f.brief("the brief that it is for (default: the first that waits for acceptance, or else the latest)"),
    title: f.optional(f.title("what it shows")),
  }),
  async run({ layer, area, command: typed, script, brief, title }, caller) {
    const session = caller.forLatestBrief();
    const check = await checkWithScript(session, typed, script);
    const rule = (turn: Turn) =>
      decideTest(turn, { layer, areas: area?.length ? area : [WHOLE_PROJECT], ...check, brief, title });
    rule(session.turn());
    await (await import("../delivery/checks/soundness.ts")).requireSound(session, check, { brief });
    const { id } = await session.decide(rule);
    const runsNow = findTest(session.state, id).brief !== undefined && !session.caller.runsNothing;
    const checked = runsNow
      ? await (await import("../delivery/checks/proofs.ts")).runTest(session, id, {}, {})
      : undefined;
    const test = findTest(session.state, id);
    const isLast = checked?.passed && session.caller.madeBy && !isSupervised(session.team.paths);
    const notes = isLast ? await proveLast(session, test.brief) : undefined;
    return { test, checked, notes, next: checked ? undefined : VERIFY };
  },
  exit: ({ checked }) => passOrFail(checked ?? { passed: true }),
  text: ({ test, checked, notes, next }) =>
    lines(
      `${test.id} ${test.layer} (${test.areas.join(", ")}): ${commandLine(test.command, 100)}`,
      checked && checkedText(checked),
      checked &&
        (checked.passed
          ? `Brief ${test.brief} is accepted.`
          : "A bug task is open for it, and the brief is tried again once that lands."),
      notes,
      next && `Once the work has landed, this runs it: ${next}`,
    ),
});

async function testsStanding(session: Session, brief: number | undefined) {
  return (await (await import("../delivery/loop/standings.ts")).standings(session, brief)).tests;
}

type OneTest = Checked & { test: object };
type EveryTest = { passed: boolean; checked: Checked[] };

command({
  name: "tests run",
  summary: "Run a test's recorded command on the base; for its layer's owner",
  access: { effect: "runs", who: "anyone", from: "box" },
  forcible: true,
  args: ["id"],
  input: () => ({
    id: f.optional(f.id("TS", "the test (default with --task: every test)")),
    task: f.optional(f.task("try it on this task's branch, which does not count toward STOP")),
    result: f.optional(f.text("the result that you expect; kept only as a claim")),
    evidence: f.optional(f.text("what you saw; kept only as a claim")),
    ...f.runFields(),
  }),
  isCheck: true,
  about: tipAbout,
  async run({ id, task, result, evidence, ...options }, session): Promise<OneTest | EveryTest> {
    const { runTest, tryTestOnTask } = await import("../delivery/checks/proofs.ts");
    const claim = {
      rev: evidence && parseEvidence(evidence).rev,
      claimed: [result, evidence].filter(Boolean).join(": ") || undefined,
    };
    if (id === undefined) {
      if (task === undefined) throw badInput("No test was named.", "Run `teamwork tests list` for the ids.");
      const checked: Checked[] = [];
      for (const { id: each } of (await (await import("../delivery/loop/facts.ts")).checksOfBase(session)).tests)
        checked.push(await tryTestOnTask(session, each, task, claim, options));
      if (checked.length > 0) return { passed: checked.every(({ passed }) => passed), checked };
      const hint = 'Run `teamwork tests add --layer <layer> --area <area> --command "<command>"`.';
      throw nothingToDo("no-tests", "There is no test to run.", hint);
    }
    const checked = await (task === undefined
      ? runTest(session, id, claim, options)
      : tryTestOnTask(session, id, task, claim, options));
    return { ...checked, test: findTest(session.state, id) };
  },
  exit: passOrFail,
  text: (result) => lines(("checked" in result ? result.checked : [result]).map(checkedText)),
});

listCommand("tests", {
  name: "tests list",
  summary: "List the tests, each as passed, failed, stale or unproved",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({ brief: f.brief("only those that must pass on this brief's branch") }),
  run: async ({ brief }, session) => ({ tests: await testsStanding(session, brief) }),
  text: ({ tests }) =>
    lines(
      table(
        tests.map(({ id, status, layer, areas, command: line }) => [
          id,
          status,
          layer,
          areas.join(","),
          commandLine(line, 80),
        ]),
      ),
    ) || "No test yet.",
});

command({
  name: "tests plan",
  summary: "Show the matrix of areas and layers, and its gaps",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({ brief: f.brief("on this brief's branch") }),
  async run({ brief }, session) {
    const tests = await testsStanding(session, brief);
    const matrix = matrixOf(session.state, tests).map((cell) => ({
      ...cell,
      tests: cell.tests.map(({ id, status }) => ({ id, status })),
    }));
    const standIns = standInsDue(session.turn());
    return { matrix, standIns, gaps: gapsOf(session.state, [...tests, ...standIns]) };
  },
  text: ({ matrix, standIns, gaps }) =>
    lines(
      table(
        matrix.map(({ area, layer, tests }) => [
          area,
          layer,
          tests.map(({ id, status }) => `${id} ${status}`).join(", ") || "NO TEST",
        ]),
      ),
      standIns.map(
        ({ layer, from }) => `The check of ${from} stands as the ${layer} test, once \`${VERIFY}\` has run it.`,
      ),
      gaps.length > 0
        ? `Gaps: ${gaps.map(({ area, layer }) => (area ? `${area}/${layer}` : `${layer} (a staffed role's own layer)`)).join(", ")}`
        : "No gaps.",
    ),
});

command({
  name: "tests rm",
  summary: "Remove a test (architect or CEO)",
  access: { effect: "records", who: "anyone", from: "box" },
  forcible: true,
  args: ["id"],
  input: () => ({ id: f.id("TS", "the test"), reason: f.optional(f.text("why")) }),
  async run({ id, reason }, session) {
    await session.commit((turn) => decideRemoveTest(turn, id, reason));
    return { removed: id };
  },
  text: ({ removed }) => `Removed ${removed}.`,
});

command({
  name: "tests repro",
  summary: "See one command fail before a bug's fix, with the new tests copied back, and pass after it",
  access: { effect: "runs", who: "anyone", from: "box" },
  args: ["task"],
  ownTask: true,
  input: () => ({
    task: f.ownTask(),
    preRev: f.optional(f.text("a revision with the bug (default: where the branch began)")),
    preEvidence: f.shell("the command"),
    postRev: f.optional(f.text("the fixed revision (default: the branch's tip)")),
    postEvidence: f.optional(f.shell("the same command")),
    tests: f.optional(f.list(f.glob(), "further files to copy back, where their names do not mark them as tests")),
    timeout: f.timeout(),
  }),
  isCheck: true,
  about: tipAbout,
  async run({ preEvidence, postEvidence, ...request }, session) {
    const post = postEvidence === undefined ? undefined : parseEvidence(postEvidence);
    const { reproduce } = await import("../delivery/checks/repro.ts");
    const seen = await reproduce(session, { ...request, pre: parseEvidence(preEvidence), post });
    return { ...seen, task: detail(session, request.task) };
  },
  text: ({ task, runs, copied }) =>
    lines(
      `${task.id} is reproduced: the command failed before the fix and passed after it.`,
      copied.length > 0 && `Copied back: ${some(copied)}`,
      runs.map(runLine),
      `Next: ${task.next}`,
    ),
});
