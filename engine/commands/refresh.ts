import { refresh as refreshCopies } from "../agents/install/install.ts";
import { badInput, Exit } from "../failure.ts";
import { lines } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";
import { changeLines, dryRun } from "./install.ts";

bareCommand({
  name: "refresh",
  summary: "Bring the installed copies up to date, never overwriting a file that you have edited",
  access: { effect: "changes", who: "person", from: "library" },
  input: () => ({
    check: f.flag("change nothing, and exit 1 if a copy differs from its source"),
    dryRun: dryRun(),
    dest: f.optional(f.text("the skill's folder (default: every copy in this project and your home folder)")),
    user: f.flag("only the copies in your home folder"),
    remote: f.optional(f.text("the remote that a git checkout is first fast-forwarded from (default origin)")),
    branch: f.optional(f.text("its branch (default: the checkout's own)")),
    mirror: f.flag("take the files from a clone of --repo that is kept for this"),
    repo: f.optional(f.text("the URL to mirror")),
  }),
  async runBare({ check = false, dryRun: dry = false, mirror = false, ...asked }, caller) {
    if (mirror !== (asked.repo !== undefined) || (mirror && asked.remote !== undefined)) {
      const message = "--mirror and --repo go together, and in place of --remote.";
      throw badInput(message, "Run `teamwork refresh --mirror --repo <url>`.");
    }
    const checkOnly = check || dry;
    const { behind = false, note, copies } = await refreshCopies(caller, { ...asked, checkOnly });
    const drift = behind || copies.some(({ changes }) => changes.length > 0);
    return { drift, check, dryRun: checkOnly, note, copies };
  },
  exit: ({ check, drift }) => (check && drift ? Exit.no : Exit.yes),
  text: ({ drift, dryRun: dry, note, copies }) =>
    lines(
      note,
      copies.flatMap((copy) =>
        copy.changes.length === 0
          ? `${copy.skill} matches its source.`
          : [`${dry ? "Would refresh" : "Refreshed"} ${copy.skill}:`, ...changeLines(copy)],
      ),
      drift && dry && "Run it without --check or --dry-run to apply this.",
      copies.some(({ changes }) => changes.some(({ action }) => action === "keep")) &&
        "To take the new version of something that was kept, delete yours and refresh.",
    ),
});
