import type { Session } from "../../project/session.ts";
import { f } from "../core/command.ts";

/** What `task add`, its input file and `task set` all take. */
export function termFields() {
  return {
    priority: f.optional(f.priority("P0 is the most urgent (default P2)")),
    deps: f.optional(
      f.itemsAre(
        "tasks",
        f.list(
          f.title(""),
          "tasks or keys to wait for; add @review or @started to wait less",
          "dependencies on a task",
        ),
      ),
    ),
    body: f.optional(f.maybeEmpty("the goal in full")),
    area: f.optional(f.label("the part of the product")),
    bug: f.flag("it must first be reproduced by a failing test"),
    reviewers: f.optional(f.whole("how many reviewers must pass it", 1, 9)),
    paths: f.optional(f.list(f.glob(), "globs of the files that it may change")),
    accept: f.optional(f.repeated(f.text(""), "an acceptance point")),
    verify: f.optional(f.shellOrEmpty("a command that every self-check must pass")),
    forbid: f.optional(f.repeated(f.text(""), "something that it must not do; a glob is enforced")),
    noReview: f.flag("let it land on its self-check alone (CEO only)"),
  };
}

export function draftFields() {
  return {
    role: f.name("whose queue it goes in"),
    title: f.title("what is to be done, in one line"),
    ...termFields(),
    report: f.flag("it ends in a file that is kept with it, such as a plan or findings, and nothing lands"),
    brief: f.brief("the brief that it serves (default: the latest)"),
    key: f.optional(f.title("a name of your own; the same key twice adds one task")),
  };
}

/** Beyond so many in one call, each is tried at its task's first self-check. */
const MOST_TRIED = 20;

export async function requireSoundVerify(session: Session, tasks: readonly { verify?: string }[]): Promise<void> {
  for (const command of [...new Set(tasks.flatMap(({ verify }) => verify || []))].slice(0, MOST_TRIED))
    await (await import("../../delivery/checks/soundness.ts")).requireSound(session, { command });
}
