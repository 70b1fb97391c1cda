import { runLine, tipAbout } from "../delivery/checks/text.ts";
import { count, lines, short } from "../text.ts";
import { command, f } from "./core/command.ts";

command({
  name: "ship",
  summary:
    "Push the base once its gates, links and secret scan pass, and read it back (the release engineer, else the CEO)",
  access: { effect: "runs", who: "person", from: "mcp" },
  input: () => ({
    brief: f.brief("push this brief's branch, in place of the team's base"),
    dryRun: f.flag("run every check, and push nothing"),
    tag: f.optional(f.title("also tag that commit and push the tag (CEO only)")),
  }),
  about: (_, session) => tipAbout({}, session),
  run: async (input, session) => (await import("../delivery/remote/ship.ts")).ship(session, input),
  text: ({ remote, base, commit, commits, pushed, tag, runs, links }, { dryRun }) => {
    const what = `${base} at ${short(commit)}`;
    const sent = `${count(commits, "commit")} to ${remote}`;
    return lines(
      runs.map(runLine),
      `  ${count(links, "link")} checked; no secret found`,
      pushed
        ? `Shipped ${what}: pushed ${sent}, and read it back.`
        : commits > 0
          ? `${what} is fit to ship. It would push ${sent}.`
          : `${remote} already has ${what}.`,
      tag && (dryRun ? `It would tag that ${tag}.` : `Tagged ${tag}, and read it back.`),
    );
  },
});
