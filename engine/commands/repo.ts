import { requireChecksPassWithFiles } from "../delivery/checks/own-commit.ts";
import { commitOwnFiles } from "../project/own-files.ts";
import { requireMayCommitOnBase } from "../team/audit/export.ts";
import { some } from "../text.ts";
import { command } from "./core/command.ts";

command({
  name: "repo",
  summary: "Commit the team's own files on the base, if any changed and the gates pass with them",
  access: { effect: "runs", who: "anyone", from: "mcp" },
  async run(_, caller) {
    const session = caller.on(undefined);
    const admit = async (files: string[]): Promise<void> => {
      requireMayCommitOnBase(session.turn());
      await requireChecksPassWithFiles(session, files);
    };
    return {
      committed: await commitOwnFiles(
        session.team.project,
        session.settings,
        { type: "docs", summary: "update the team's files" },
        {
          admit,
        },
      ),
    };
  },
  text: ({ committed }) =>
    committed.length > 0 ? `Committed ${some(committed, 10)}.` : "None of the team's files has changed.",
});
