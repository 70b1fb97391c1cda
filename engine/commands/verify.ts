import { checkedText, passOrFail, tipAbout } from "../delivery/checks/text.ts";
import type { Verified } from "../delivery/loop/verify.ts";
import type { Session } from "../project/session.ts";
import { isLane } from "../project/supervision.ts";
import { basesInPlay } from "../team/briefs/scope.ts";
import { lines } from "../text.ts";
import { command, f } from "./core/command.ts";
import { verdictOf, verdictText } from "./parts/verdict.ts";

/** A lane sees to its own brief's. */
function basesOf(session: Session, brief: number | undefined): Session[] {
  return brief !== undefined || isLane(session.caller.env)
    ? [session]
    : basesInPlay(session).map((base) => session.on(base));
}

command({
  name: "verify",
  summary:
    "Run each gate, criterion, test and scanner that is unproved or stale on the base, then say what `loop` says",
  access: { effect: "runs", who: "anyone", from: "box" },
  input: () => ({ brief: f.brief("only on this brief's branch (default: on all)"), timeout: f.timeout() }),
  isCheck: true,
  about: async ({ brief }, session) =>
    JSON.stringify(await Promise.all(basesOf(session, brief).map((own) => tipAbout({}, own)))),
  async run({ brief, timeout }, session) {
    await (await import("../delivery/briefs/close.ts")).recordMerges(session);
    const { verifyBase } = await import("../delivery/loop/verify.ts");
    const all: Verified[] = [];
    for (const own of basesOf(session, brief)) all.push(await verifyBase(own, { timeout }));
    const checked = all.flatMap((each) => each.checked);
    const notes = all.flatMap((each) => each.notes);
    return { passed: checked.every(({ passed }) => passed), checked, notes, ...(await verdictOf(session, brief)) };
  },
  exit: passOrFail,
  text: (result) =>
    lines(lines(result.notes, result.checked.map(checkedText)) || "Nothing was left to run.", verdictText(result)),
});
