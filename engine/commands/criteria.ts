import { parseEvidence } from "../delivery/checks/evidence.ts";
import { checkedText, passOrFail, tipAbout } from "../delivery/checks/text.ts";
import {
  decideCriterion,
  decideRemoveCriterion,
  decideReopen,
  findCriterion,
  nextCriterionId,
  verifyCommand,
} from "../team/criteria/rules.ts";
import type { AtStart, Criterion } from "../team/criteria/state.ts";
import { VERIFY } from "../team/loop/reason.ts";
import { findRole } from "../team/roster/names.ts";
import type { Created, Turn } from "../team/turn.ts";
import { lines, oneLine, short, table } from "../text.ts";
import { command, f } from "./core/command.ts";
import { listCommand } from "./parts/list.ts";
import { checkWithScript } from "./parts/script.ts";

const loadProofs = () => import("../delivery/checks/proofs.ts");

function atStartText({ commit, failed, run }: AtStart, { holds }: Criterion): string {
  const where = `at ${short(commit)}, where its brief began (${run})`;
  if (holds)
    return failed ? `It FAILS ${where}, so it does not hold yet: add it again without --holds.` : `It holds ${where}.`;
  if (failed) return `It fails ${where}, as it should.`;
  return `It PASSES ALREADY ${where}. It counts only if the work adds tests that make it fail there. Otherwise give a check that fails today, or --holds if it is meant to hold throughout.`;
}

command({
  name: "criteria add",
  summary: "Add an acceptance criterion; only the CEO changes one",
  access: { effect: "runs", who: "anyone", from: "box" },
  onlyRecords: () => true,
  slow: ({ check }) => check !== undefined,
  isCheck: true,
  forcible: true,
  args: ["id", "text"],
  input: () => ({
    id: f.optional(f.criterionId("its id (default: the next)")),
    text: f.text("what must be true"),
    owner: f.optional(f.name("the role that must make it true (default developer)")),
    check: f.optional(f.shell("a command that fails before the work, and passes only when it is true")),
    script: f.script(),
    holds: f.flag("it is meant to hold before the work as well as after"),
    manual: f.flag("no command can check it; only the person's answer verifies it"),
    brief: f.brief("the brief that it answers (default: the latest)"),
  }),
  async run({ id: given, text, owner, check: typed, script: file, holds, manual, brief }, caller) {
    const session = caller.forLatestBrief();
    const check = typed === undefined ? undefined : await checkWithScript(session, typed, file);
    const rule = (turn: Turn): Created => {
      const id = given ?? nextCriterionId(turn.state);
      const terms = {
        text,
        owner: findRole(turn.state.roster, owner ?? turn.state.criteria.byId[id]?.owner ?? "developer"),
        check: check?.command,
        script: check?.script,
        holds,
        manual,
        brief,
      };
      return { id, events: decideCriterion(turn, id, terms) };
    };
    const [set] = rule(session.turn()).events.filter((event) => event.type === "criterion.set");
    const atStart =
      set && check && (await (await import("../delivery/bar/at-start.ts")).tryNewCheck(session, check, set.brief));
    const { id } = await session.decide(rule);
    const criterion = findCriterion(session.state, id);
    return {
      criterion,
      atStart,
      passesAlready: atStart && !atStart.failed,
      next: criterion.check ? VERIFY : verifyCommand(session.state.roster, criterion),
    };
  },
  text: ({ criterion, atStart, next }) =>
    lines(
      `${criterion.id} (${criterion.owner}): ${oneLine(criterion.text, 100)}`,
      atStart && atStartText(atStart, criterion),
      `Once the work has landed${criterion.check ? "" : `, ${criterion.manual ? "the person" : "another role"} runs`}: ${next}`,
    ),
});

command({
  name: "criteria verify",
  summary: "Run a criterion's check, and any evidence, on the base; not for its owner",
  access: { effect: "runs", who: "anyone", from: "box" },
  forcible: true,
  args: ["id"],
  input: () => ({
    id: f.criterionId("the criterion"),
    evidence: f.optional(f.shell("a command of your own that must pass too")),
    ...f.runFields(),
  }),
  isCheck: true,
  about: (_, session) => tipAbout({}, session),
  async run({ id, evidence, ...options }, session) {
    const own = evidence === undefined ? undefined : parseEvidence(evidence);
    const checked = await (await loadProofs()).verifyCriterion(session, id, own, options);
    return { ...checked, criterion: findCriterion(session.state, id) };
  },
  exit: passOrFail,
  text: checkedText,
});

listCommand("criteria", {
  name: "criteria list",
  summary: "List the criteria, each as passed, failed, stale or unproved",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({ brief: f.brief("only those that must pass on this brief's branch") }),
  run: async ({ brief }, session) => ({
    criteria: (await (await import("../delivery/loop/standings.ts")).standings(session, brief)).criteria,
  }),
  text: ({ criteria }) =>
    lines(table(criteria.map(({ id, status, owner, text }) => [id, status, owner, oneLine(text, 100)]))) ||
    "No criterion yet.",
});

const withReason = () => ({ id: f.criterionId("the criterion"), reason: f.optional(f.text("why")) });

command({
  name: "criteria reopen",
  summary: "Void a criterion's proof, so that it must be verified anew",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["id"],
  input: withReason,
  async run({ id, reason }, session) {
    await session.commit((turn) => decideReopen(turn, id, reason));
    return { criterion: findCriterion(session.state, id) };
  },
  text: ({ criterion }) => `${criterion.id} is unproved.`,
});

command({
  name: "criteria rm",
  summary: "Remove a criterion (CEO only)",
  access: { effect: "records", who: "anyone", from: "box" },
  forcible: true,
  args: ["id"],
  input: withReason,
  async run({ id, reason }, session) {
    await session.commit((turn) => decideRemoveCriterion(turn, id, reason));
    return { removed: id };
  },
  text: ({ removed }) => `Removed ${removed}.`,
});
