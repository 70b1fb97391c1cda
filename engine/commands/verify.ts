import type { Checked } from "../delivery/checks/proofs.ts";
import { checkedText, passOrFail, tipAbout } from "../delivery/checks/text.ts";
import type { Session } from "../project/session.ts";
import { isLane } from "../project/supervision.ts";
import { basesInPlay } from "../team/briefs/scope.ts";
import { lines } from "../text.ts";
import { command, f } from "./core/command.ts";
import { loadProofs } from "./criteria.ts";

/** A lane sees to its own brief's. */
function basesOf(session: Session, brief: number | undefined): Session[] {
  return brief !== undefined || isLane(session.caller.env)
    ? [session]
    : basesInPlay(session).map((base) => session.on(base));
}

command({
  name: "verify",
  summary: "Run the gates and every stale criterion and test on the base, in a checkout set up from nothing",
  access: { effect: "runs", who: "anyone", from: "box" },
  input: () => ({ brief: f.brief("only on this brief's branch (default: on all)"), timeout: f.timeout() }),
  isCheck: true,
  about: async ({ brief }, session) =>
    JSON.stringify(await Promise.all(basesOf(session, brief).map((own) => tipAbout({}, own)))),
  async run({ brief, timeout }, session) {
    await (await import("../delivery/briefs/close.ts")).recordMerges(session);
    const all: { checked: Checked[]; notes: string[] }[] = [];
    for (const own of basesOf(session, brief)) all.push(await (await loadProofs()).refreshStale(own, { timeout }));
    const checked = all.flatMap((each) => each.checked);
    return { passed: checked.every(({ passed }) => passed), checked, notes: all.flatMap(({ notes }) => notes) };
  },
  exit: passOrFail,
  text: ({ checked, notes }) =>
    lines(notes, checked.map(checkedText)) ||
    "Nothing is stale, so nothing was run. `teamwork loop` names what has never been run.",
});
